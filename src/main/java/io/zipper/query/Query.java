package io.zipper.query;

import io.zipper.problem.Problem;
import io.zipper.sql.Field;
import io.zipper.sql.Session;
import io.zipper.table.ColumnType;
import io.zipper.warehouse.Reading;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An answer that has not been computed yet.
 *
 * @param session the engine that can read the relation
 * @param fields those of the relation that the cells use
 * @param order fields that are never NULL, and together tell each row from the others
 * @param cells the columns of a flat format
 * @param json a row as JSON
 * @param whenEmpty the refusal if there are no rows at all
 * @param warnings why the answer may not be what the caller thinks
 */
public record Query(
    Session session,
    String relation,
    List<Field> fields,
    List<Field> order,
    List<Cell> cells,
    String json,
    @Nullable Problem whenEmpty,
    List<String> warnings) {

  Query(Session session, String relation, List<Field> fields, List<Field> order, List<Cell> cells) {
    this(session, relation, fields, order, cells, Cell.object(cells), null, List.of());
  }

  /** The answer about a table that has had no load. */
  static Query nothing(Reading reading) {
    Field none = new Field("none", ColumnType.INT);
    List<Cell> cells =
        reading.table().definition().key().stream().map(key -> Cell.of(key, none)).toList();
    return new Query(
        reading.local(), "(SELECT 0 AS none WHERE FALSE)", List.of(none), List.of(none), cells);
  }

  Query orElse(Problem refusal) {
    return new Query(session, relation, fields, order, cells, json, refusal, warnings);
  }

  Query warning(List<String> others) {
    return new Query(session, relation, fields, order, cells, json, whenEmpty, others);
  }

  /** A relation on the local engine with the rows that meet the condition, in order. */
  String rows(Reading reading, String condition, String limit) {
    String rows = " FROM " + relation + " q WHERE " + condition;
    String sorted = " ORDER BY " + Field.list(order) + limit;
    if (!session.equals(reading.local())) {
      List<Field> all = Field.concat(fields, order).stream().distinct().toList();
      // A cluster sorts only to pick a page. A whole result is sorted here, which takes one pass.
      rows =
          " FROM "
              + reading.toLocal(
                  "SELECT " + Field.list(all) + rows + (limit.isEmpty() ? "" : sorted), all);
    }
    return "(" + rows + sorted + ")";
  }
}
