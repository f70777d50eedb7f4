package io.zipper.source.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.mysql.cj.exceptions.CJException;
import com.mysql.cj.jdbc.exceptions.SQLExceptionsMapping;
import com.mysql.cj.jdbc.result.ResultSetInternalMethods;
import com.mysql.cj.protocol.ResultsetRows;
import com.mysql.cj.result.Row;
import io.zipper.source.Floats;
import io.zipper.source.SourceType;
import io.zipper.stage.RawColumn;
import io.zipper.table.SourceColumn;
import io.zipper.table.SourceName;
import java.math.BigInteger;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * MySQL and MariaDB. Values stay the text that the server sent, so no Java type or zone touches
 * them.
 */
final class MySql implements Vendor {
  private static final int DATETIME_LENGTH = "2024-03-01 13:00:00.".length();
  private static final int TIME_LENGTH = "-838:59:59.".length();
  private static final byte[] ZERO_DATE = "0000-00-00".getBytes(UTF_8);

  @Override
  public Map<String, String> requiredSettings() {
    return Map.of(
        "tinyInt1isBit", "false",
        "yearIsDateType", "false",
        "characterEncoding", "UTF-8",
        "characterSetResults", "UTF-8",
        "useCursorFetch", "false",
        "useServerPrepStmts", "false",
        "allowMultiQueries", "false",
        "allowLoadLocalInfile", "false",
        "connectionTimeZone", "UTC",
        "autoReconnect", "false");
  }

  @Override
  public Map<String, String> defaultSettings() {
    return Map.of("connectTimeout", "10000", "socketTimeout", "20000");
  }

  @Override
  public void startPull(Statement statement, ZoneOffset offset, boolean everyRow)
      throws SQLException {
    // An offset and not a name, since most servers have no zone tables loaded.
    statement.execute("SET time_zone = '" + offset.getId().replace("Z", "+00:00") + "'");
  }

  @Override
  public void abandonPull(Statement statement) throws SQLException {
    // It reads the rest of a result that was left.
    statement.getMoreResults();
  }

  @Override
  public Inventory inventory(Connection connection) throws SQLException {
    return Inventory.read(
        connection,
        """
        SELECT table_schema, table_name, table_type = 'VIEW', database() FROM information_schema.tables
        WHERE table_schema NOT IN ('mysql', 'sys', 'information_schema', 'performance_schema') AND table_type <> 'SEQUENCE'\
        """);
  }

  @Override
  public Map<SourceName, Outline> outlines(Connection connection, Set<String> schemas)
      throws SQLException {
    Map<SourceName, Outline> outlines = new HashMap<>();
    for (String schema : schemas) {
      // With one schema in the condition, the server opens no other's tables.
      String within =
          " WHERE table_schema = _utf8mb4 "
              + bytes(HexFormat.of().formatHex(schema.getBytes(UTF_8)));
      outlines.putAll(
          Outline.read(
              connection,
              """
              SELECT table_schema, table_name, column_name, is_nullable = 'YES', data_type IN ('date', 'datetime', 'timestamp'),
                lower(extra) LIKE '%on update%' AND lower(column_default) LIKE 'current_timestamp%'
              FROM information_schema.columns\
              """
                  + within
                  + " ORDER BY ordinal_position",
              "SELECT table_schema, table_name, if(index_name = 'PRIMARY', '', index_name),"
                  + " column_name FROM information_schema.statistics"
                  + within
                  + " AND non_unique = 0 ORDER BY seq_in_index"));
    }
    return outlines;
  }

  @Override
  public void begin(Connection connection) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute("SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY");
      statement.execute("START TRANSACTION WITH CONSISTENT SNAPSHOT");
    }
  }

  @Override
  public String quote(String name) {
    return "`" + name.replace("`", "``") + "`";
  }

  @Override
  public String bytes(String hex) {
    return "x'" + hex + "'";
  }

  @Override
  public Catalog catalog(Statement statement, String quotedTable) throws SQLException {
    Map<String, SourceColumn> columns = new HashMap<>();
    List<String> invisible = new ArrayList<>();
    try (ResultSet column = statement.executeQuery("SHOW COLUMNS FROM " + quotedTable)) {
      while (column.next()) {
        String name = column.getString("Field");
        String extra = String.valueOf(column.getString("Extra"));
        String literal = column.getString("Default");
        boolean computed =
            extra.contains("DEFAULT_GENERATED")
                || (literal != null && literal.matches("(?i)current_timestamp.*|\\w+\\(.*\\)"));
        columns.put(
            name,
            new SourceColumn(
                "",
                column.getString("Null").equals("YES"),
                computed ? SourceColumn.COMPUTED : literal,
                null));
        if (extra.contains("INVISIBLE")) {
          invisible.add(name);
        }
      }
    }
    String name = quotedTable.replace("`", "");
    return new Catalog(
        name.contains(".") ? name : statement.getConnection().getCatalog() + "." + name,
        columns,
        invisible);
  }

  /** The server prints a FLOAT with six digits, and a double with all. */
  @Override
  public String select(RawColumn column) {
    boolean isFloat =
        column.source() != null && SourceType.parse(column.source().type()).is("float");
    return quote(column.name()) + (isFloat ? " * 1e0" : "");
  }

  @Override
  public int fetchSize() {
    return Integer.MIN_VALUE;
  }

  /**
   * Goes to the driver's own rows: the JDBC getters take a lock and make three checks for each
   * value.
   */
  @Override
  public Cursor cursor(ResultSet result) throws SQLException {
    ResultsetRows rows = result.unwrap(ResultSetInternalMethods.class).getRows();
    return new Cursor() {
      private @Nullable Row row;

      @Override
      public boolean next() throws SQLException {
        try {
          row = rows.next();
        } catch (CJException e) {
          throw SQLExceptionsMapping.translateException(e);
        }
        return row != null;
      }

      @Override
      public byte @Nullable [] get(int index) {
        return requireNonNull(row).getBytes(index);
      }
    };
  }

  @Override
  public SourceType typeOf(ResultSetMetaData result, int index) throws SQLException {
    return SourceType.parse(declaration(result, index));
  }

  @Override
  public Transfer transfer(String name, SourceType type, String field) {
    return switch (type.base()) {
      case "null" -> Vendor.checked(name, field, type);
      case "bit" ->
          Vendor.direct(
              name, field, type, bits -> new BigInteger(1, bits).toString().getBytes(UTF_8));
      case "float" ->
          Vendor.direct(
              name, field, type, text -> Floats.ofFloat(new String(text, UTF_8)).getBytes(UTF_8));
      case "json" -> Vendor.direct(name, field, type, MySql::withUnitSeparatorEscaped);
      case "date", "datetime", "timestamp" ->
          Vendor.direct(name, field, type, MySql::unlessZeroDate).asInstant(type.is("timestamp"));
      default ->
          type.isWideDecimal()
              ? Vendor.checked(name, field, type)
              : Vendor.direct(name, field, type, Cell.AS_IS);
    };
  }

  /**
   * The column's type as a CREATE TABLE would spell it, with the sizes that matter to its values.
   */
  private static String declaration(ResultSetMetaData result, int index) throws SQLException {
    String name = result.getColumnTypeName(index).toLowerCase(Locale.ROOT);
    int length = result.getColumnDisplaySize(index);
    int scale = result.getScale(index);
    return switch (name) {
      case "decimal", "decimal unsigned" ->
          "decimal(" + result.getPrecision(index) + "," + scale + ")";
      case "datetime", "timestamp" -> name + "(" + Math.max(0, length - DATETIME_LENGTH) + ")";
      case "time" -> name + "(" + Math.max(0, length - TIME_LENGTH) + ")";
      case "bit" -> "bit(" + result.getPrecision(index) + ")";
      case "float", "float unsigned" ->
          scale > 0 && scale <= 30 ? "float(" + length + "," + scale + ")" : "float";
      default -> name;
    };
  }

  /** MySQL 5.7 alone leaves this one control character bare, which is not JSON. */
  private static byte[] withUnitSeparatorEscaped(byte[] json) {
    for (byte b : json) {
      if (b == 0x1F) {
        return new String(json, UTF_8).replace("\u001f", "\\u001f").getBytes(UTF_8);
      }
    }
    return json;
  }

  private static byte @Nullable [] unlessZeroDate(byte[] text) {
    return text.length >= ZERO_DATE.length
            && Arrays.equals(text, 0, ZERO_DATE.length, ZERO_DATE, 0, ZERO_DATE.length)
        ? null
        : text;
  }
}
