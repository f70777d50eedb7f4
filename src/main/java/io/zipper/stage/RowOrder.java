package io.zipper.stage;

import static io.zipper.history.Layout.CHANGED_AT;
import static io.zipper.history.Layout.SEQ;
import static io.zipper.sql.Sql.function;
import static io.zipper.sql.Sql.integer;
import static io.zipper.sql.Sql.nullOf;
import static io.zipper.sql.Sql.string;
import static io.zipper.sql.Sql.when;

import io.zipper.sql.Assignment;
import io.zipper.sql.Expr;
import io.zipper.sql.Field;
import io.zipper.table.Column;
import io.zipper.table.ColumnType;
import io.zipper.table.Definition;
import io.zipper.table.Table;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Makes the two fields by which {@link Precedence} orders a key's rows, from a row's columns. */
public final class RowOrder {

  private RowOrder() {}

  /** The first of these timestamps that is not NULL. */
  static Expr changedAt(List<Expr> times) {
    return times.stream().reduce(Expr::orElse).orElse(nullOf(ColumnType.TIMESTAMP));
  }

  /** The value as text that sorts as it does: 9 before 10, and -2 before -1. */
  static Expr sequence(Expr value) {
    Expr text = value.text();
    Expr whole =
        call(
            "lpad",
            call("regexp_extract", text, string("\\d+"), integer(0)),
            integer(38),
            string("0"));
    Expr padded =
        call("concat", whole, call("regexp_extract", text, string("\\.\\d*[1-9]"), integer(0)));
    Expr inverted = call("translate", padded, string("0123456789"), string("9876543210"));
    return when(matches(text, "\\d{1,38}(\\.\\d+)?"), padded)
        .when(
            matches(text, "-\\d{1,38}(\\.\\d+)?"),
            call("concat", string("-"), inverted, string("~")))
        .otherwise(text);
  }

  private static Expr call(String name, Expr... arguments) {
    return function(name, ColumnType.STRING, List.of(arguments));
  }

  private static Expr matches(Expr text, String regex) {
    return text.map(ColumnType.BOOLEAN, (sql, value) -> sql.matches(value, regex));
  }

  /**
   * The fields of a stored row that a new definition takes from other columns. Left as they were,
   * they would let an older row win. A column that is not stored gives NULL.
   */
  public static List<Assignment> restamping(Table stored, Table next) {
    Definition definition = next.definition();
    List<Assignment> fields = new ArrayList<>();
    if (!definition.timesRowsAs(stored.definition())) {
      Stream<Column> columns =
          definition.changedAt().stream().flatMap(name -> next.column(name).stream());
      fields.add(
          changedAt(columns.map(column -> time(definition, column)).toList()).as(CHANGED_AT));
    }
    Optional<String> sequence =
        Optional.ofNullable(definition.sequence()).map(definition::identity);
    if (!sequence.equals(
        Optional.ofNullable(stored.definition().sequence()).map(definition::identity))) {
      fields.add(
          sequence
              .flatMap(next::column)
              .map(column -> sequence(Field.of(column)))
              .orElse(nullOf(SEQ.type()))
              .as(SEQ));
    }
    return fields;
  }

  private static Expr time(Definition definition, Column column) {
    ZoneId zone = definition.zone();
    Expr value =
        definition
            .format(column.name())
            .filter(format -> format.writes(ColumnType.TIMESTAMP) && !column.type().isTemporal())
            .map(format ->
                Field.of(column).text().map(ColumnType.STRING, Spelling.of(format, zone)::plain))
            .orElse(Field.of(column));
    return value.convert(ColumnType.TIMESTAMP, zone);
  }
}
