package io.zipper.stage;

import static io.zipper.sql.Sql.fill;

import io.zipper.sql.Dialect;
import io.zipper.sql.Field;
import io.zipper.table.Column;
import io.zipper.table.ColumnType;
import io.zipper.table.Definition;
import io.zipper.table.Table;
import io.zipper.warehouse.Layout;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The two fields that order a key's rows: its change time, then its sequence. */
public final class RowOrder {
  private RowOrder() {}

  /** The first of these timestamps that is not NULL. */
  static String changedAt(Dialect sql, List<String> times) {
    return switch (times.size()) {
      case 0 -> sql.nullOf(ColumnType.TIMESTAMP);
      case 1 -> times.get(0);
      default -> "coalesce(" + String.join(", ", times) + ")";
    };
  }

  /** The value as text that sorts as it does: 9 before 10, and -2 before -1. */
  static String sequence(Dialect sql, String value, ColumnType type) {
    String text = sql.text(value, type);
    String padded =
        "concat(lpad(regexp_extract(%s, %s, 0), 38, '0'), regexp_extract(%s, %s, 0))"
            .formatted(text, sql.string("\\d+"), text, sql.string("\\.\\d*[1-9]"));
    return fill(
        """
        CASE WHEN {positive} THEN {padded}
          WHEN {negative} THEN concat('-', translate({padded}, '0123456789', '9876543210'), '~') ELSE {text} END\
        """,
        "positive",
        sql.matches(text, "\\d{1,38}(\\.\\d+)?"),
        "negative",
        sql.matches(text, "-\\d{1,38}(\\.\\d+)?"),
        "padded",
        padded,
        "text",
        text);
  }

  /**
   * Expressions over a stored row for the fields that a new definition takes from other columns.
   * Left as they were, they would let an older row win. A column that is not stored gives NULL.
   */
  public static Map<Field, String> restamping(Table stored, Table next, Dialect sql) {
    Definition definition = next.definition();
    Map<Field, String> fields = new HashMap<>();
    if (!definition.timesRowsAs(stored.definition())) {
      List<Column> columns =
          definition.changedAt().stream().flatMap(name -> next.column(name).stream()).toList();
      fields.put(
          Layout.CHANGED_AT,
          changedAt(sql, columns.stream().map(column -> time(sql, definition, column)).toList()));
    }
    Optional<String> sequence =
        Optional.ofNullable(definition.sequence()).map(definition::identity);
    if (!sequence.equals(
        Optional.ofNullable(stored.definition().sequence()).map(definition::identity))) {
      fields.put(
          Layout.SEQ,
          sequence
              .flatMap(next::column)
              .map(column -> sequence(sql, Field.of(column).name(), column.type()))
              .orElse(sql.nullOf(ColumnType.STRING)));
    }
    return fields;
  }

  private static String time(Dialect sql, Definition definition, Column column) {
    String value = Field.of(column).name();
    ZoneId zone = definition.zone();
    return definition
        .format(column.name())
        .filter(format -> format.writes(ColumnType.TIMESTAMP) && !column.type().isTemporal())
        .map(
            format ->
                sql.convert(
                    Spelling.of(format, zone).plain(sql, sql.text(value, column.type())),
                    ColumnType.STRING,
                    ColumnType.TIMESTAMP,
                    zone))
        .orElseGet(() -> sql.convert(value, column.type(), ColumnType.TIMESTAMP, zone));
  }
}
