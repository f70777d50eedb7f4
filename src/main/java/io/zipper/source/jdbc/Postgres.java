package io.zipper.source.jdbc;

import io.zipper.problem.Code;
import io.zipper.source.TypeNames;
import io.zipper.table.ColumnType;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.ZoneOffset;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** PostgreSQL. As with MySQL, values stay the text that the server sent. */
final class Postgres implements Vendor {
  /** What a NUMERIC without a precision is stored as. Each value is checked against it. */
  private static final ColumnType ANY_NUMERIC = ColumnType.decimal(ColumnType.MAX_PRECISION, 18);

  private static final long MOST_ROWS = 2_000;
  private static final long FETCH_BYTES = 16 << 20;

  @Override
  public Map<String, String> requiredSettings() {
    return Map.of("binaryTransfer", "false", "ApplicationName", "Zipper");
  }

  @Override
  public Map<String, String> defaultSettings() {
    return Map.of("connectTimeout", "10", "socketTimeout", "20", "tcpKeepAlive", "true");
  }

  @Override
  public void begin(Connection connection, ZoneOffset offset) throws SQLException {
    connection.setAutoCommit(false);
    connection.setReadOnly(true);
    connection.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
    try (Statement statement = connection.createStatement()) {
      statement.execute(
          "SET TIME ZONE INTERVAL '" + offset.getId().replace("Z", "+00:00") + "' HOUR TO MINUTE");
    }
  }

  /** The driver runs whatever follows a semicolon, which could end the read-only transaction. */
  @Override
  public void checkQuery(String query) {
    if (query.strip().replaceFirst(";$", "").contains(";")) {
      throw Code.SOURCE_QUERY_FAILED.because(
          "The query has a semicolon, and must be one statement. For one in a text, use chr(59).");
    }
  }

  @Override
  public String quote(String name) {
    return '"' + name.replace("\"", "\"\"") + '"';
  }

  @Override
  public int fetchSize() {
    return 2;
  }

  /**
   * Fetches more rows at a time while they stay narrow. The driver's own adaptive fetch fails when
   * wide rows follow narrow ones.
   */
  @Override
  public Cursor cursor(ResultSet result) {
    return new Cursor() {
      private long rows;
      private long rowBytes;
      private long widest = 1;

      @Override
      public boolean next() throws SQLException {
        widest = Math.max(widest, rowBytes);
        rowBytes = 0;
        result.setFetchSize(
            Math.toIntExact(
                Math.max(1, Math.min(Math.min(++rows, MOST_ROWS), FETCH_BYTES / widest))));
        return result.next();
      }

      @Override
      public byte @Nullable [] get(int index) throws SQLException {
        byte[] value = result.getBytes(index + 1);
        rowBytes += value == null ? 0 : value.length;
        return value;
      }
    };
  }

  @Override
  public Transfer transfer(ResultSetMetaData result, int index, String field) throws SQLException {
    String name = result.getColumnLabel(index);
    String typeName = result.getColumnTypeName(index);
    Optional<ColumnType> type =
        TypeNames.find(typeName, result.getPrecision(index), result.getScale(index));
    return switch (typeName) {
      case "float4" -> Vendor.direct(name, field, ColumnType.DOUBLE, Cell.AS_IS, null);
      case "numeric" -> Vendor.checked(name, field, type.orElse(ANY_NUMERIC), null);
      // These may hold infinity or a year BC, so each value is checked.
      case "date", "timestamp" -> Vendor.checked(name, field, type.orElseThrow(), null);
      // Its text carries an offset, by which the check moves it to the table's zone.
      case "timestamptz" -> {
        Transfer text = Vendor.checked(name, field, ColumnType.TIMESTAMP, null);
        yield new Transfer(text.column(), text.spooled(), text.cell(), true);
      }
      default -> Vendor.direct(name, field, type.orElse(ColumnType.STRING), Cell.AS_IS, null);
    };
  }
}
