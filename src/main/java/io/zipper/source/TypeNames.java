package io.zipper.source;

import io.zipper.sql.Dialect;
import io.zipper.stage.RawColumn;
import io.zipper.table.ColumnType;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.time.ZoneId;
import java.util.Locale;
import java.util.Optional;

/** Zipper's type for a type as DuckDB, Hive, Spark or PostgreSQL names it. */
public final class TypeNames {
  private TypeNames() {}

  /** The type that holds all its values, or nothing if only its text can. */
  public static Optional<ColumnType> find(String name, int precision, int scale) {
    String base = name.toLowerCase(Locale.ROOT).replaceFirst("\\([\\d, ]*\\)$", "");
    return switch (base) {
      case "varchar", "string", "text" -> Optional.of(ColumnType.STRING);
      case "boolean", "bool" -> Optional.of(ColumnType.BOOLEAN);
      case "tinyint",
          "smallint",
          "int",
          "integer",
          "utinyint",
          "usmallint",
          "int2",
          "int4",
          "smallserial",
          "serial" ->
          Optional.of(ColumnType.INT);
      case "bigint", "uinteger", "int8", "bigserial", "oid" -> Optional.of(ColumnType.BIGINT);
      case "ubigint" -> Optional.of(ColumnType.decimal(20, 0));
      case "double", "float8" -> Optional.of(ColumnType.DOUBLE);
      case "decimal", "numeric" -> ColumnType.find("decimal(" + precision + "," + scale + ")");
      case "date" -> Optional.of(ColumnType.DATE);
      case "timestamp", "timestamp_s", "timestamp_ms" -> Optional.of(ColumnType.TIMESTAMP);
      case "blob", "binary", "bytea" -> Optional.of(ColumnType.BINARY);
      default -> Optional.empty();
    };
  }

  /** A column of a query's result, as the engine that ran the query can read it. */
  public static RawColumn column(
      ResultSetMetaData result, int index, String name, String value, Dialect sql, ZoneId zone)
      throws SQLException {
    String typeName = result.getColumnTypeName(index).toLowerCase(Locale.ROOT);
    Optional<ColumnType> type = find(typeName, result.getPrecision(index), result.getScale(index));
    if (type.isPresent()) {
      return RawColumn.typed(name, sql.cast(value, type.get()), type.get());
    }
    String text = sql.cast(value, ColumnType.STRING);
    return switch (typeName) {
      // Through text, so that 3.14 stays 3.14.
      case "float" -> RawColumn.typed(name, sql.cast(text, ColumnType.DOUBLE), ColumnType.DOUBLE);
      case "timestamp with time zone" ->
          RawColumn.typed(
              name, sql.toWall(sql.cast(value, ColumnType.TIMESTAMP), zone), ColumnType.TIMESTAMP);
      // As text, so that a value with nanoseconds is refused and not cut.
      case "timestamp_ns" ->
          new RawColumn(
              name, text, ColumnType.STRING, ColumnType.TIMESTAMP, ColumnType.TIMESTAMP, null);
      case "\"null\"", "void" -> new RawColumn(name, text, ColumnType.STRING, null, null, null);
      default -> RawColumn.text(name, text);
    };
  }
}
