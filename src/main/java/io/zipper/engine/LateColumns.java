package io.zipper.engine;

import static io.zipper.sql.Sql.anyOf;

import io.zipper.sql.Field;
import io.zipper.table.BusinessDate;
import io.zipper.table.Column;
import io.zipper.table.Table;
import io.zipper.warehouse.Layout;
import io.zipper.warehouse.Reading;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The columns that a table gained after some of a pull's dates. A source shows them in every row,
 * with values that they did not have then.
 */
public final class LateColumns {
  private final Scope scope;
  private final Layout layout;
  private final List<Column> columns;

  public LateColumns(Reading warehouse, Table table, BusinessDate from) {
    this.scope = new Scope(warehouse, table);
    this.layout = scope.layout();
    this.columns =
        table.columns().stream()
            .filter(column -> table.gainedLater(column) && column.earliest().isAfter(from))
            .toList();
  }

  public List<Column> columns() {
    return columns;
  }

  /**
   * The batch with each of the columns NULL before it joined.
   *
   * @param present the date that a live source shows. A row that falls before a column joined on it
   *     is repeated there, with that column.
   */
  public StagedBatch maskedIn(StagedBatch batch, @Nullable BusinessDate present) {
    if (columns.isEmpty()) {
      return batch;
    }
    String rows =
        "SELECT %s FROM %s b"
            .formatted(Field.select(layout.batch(), "b", masks("dt")), batch.rows());
    if (present != null && columns.stream().anyMatch(column -> column.earliest().equals(present))) {
      Map<Field, String> repeated = masks(scope.date(present));
      repeated.put(layout.dt(), scope.date(present));
      rows +=
          " UNION ALL SELECT %s FROM (SELECT b.*, max(dt) OVER (PARTITION BY %s) AS last_dt FROM %s b WHERE live) b WHERE dt = last_dt AND dt < %s AND %s"
              .formatted(
                  Field.select(layout.batch(), "b", repeated),
                  scope.keys(),
                  batch.rows(),
                  scope.date(present),
                  Step.PUTS
                      + " AND "
                      + anyOf(columns, column -> Field.of(column) + " IS NOT NULL"));
    }
    return batch.recounted(scope.session(), scope.session().materialize("masked", rows));
  }

  /** Each column's value on the date that an expression gives. */
  Map<Field, String> masks(String date) {
    Map<Field, String> masks = new HashMap<>();
    columns.forEach(
        column ->
            masks.put(
                Field.of(column),
                "CASE WHEN %s >= %s THEN %s END"
                    .formatted(date, scope.date(column.earliest()), Field.of(column))));
    return masks;
  }
}
