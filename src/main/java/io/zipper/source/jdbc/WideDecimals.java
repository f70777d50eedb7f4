package io.zipper.source.jdbc;

import static java.util.Objects.requireNonNull;

import io.zipper.source.SourceType;
import io.zipper.sql.Session;
import io.zipper.stage.RawColumn;
import io.zipper.table.ColumnType;
import io.zipper.table.SourceColumn;

/**
 * Types the decimals whose source allows more digits than a stored one can have, by their values.
 */
final class WideDecimals {
  private WideDecimals() {}

  static RawColumn sized(RawColumn column, Session local, String rows) {
    SourceColumn source = column.source();
    if (source == null || !SourceType.parse(source.type()).isWideDecimal()) {
      return column;
    }
    String query =
        "SELECT max(strlen(ltrim(split_part(v, '.', 1), '-0'))), max(strlen(rtrim(split_part(v, '.', 2), '0'))) FROM (SELECT %s AS v FROM %s raw_rows)"
            .formatted(column.expression(), rows);
    return local.one(query, row -> sized(column, row.getInt(1), row.getInt(2)));
  }

  private static RawColumn sized(RawColumn column, int whole, int decimals) {
    int room = ColumnType.MAX_PRECISION - whole;
    if (decimals > room) {
      return column.offering(ColumnType.STRING, null);
    }
    int scale = Math.min(room, Math.max(decimals, requireNonNull(column.offered()).scale()));
    return column.offering(
        ColumnType.decimal(ColumnType.MAX_PRECISION, scale),
        ColumnType.decimal(Math.max(1, whole + decimals), decimals));
  }
}
