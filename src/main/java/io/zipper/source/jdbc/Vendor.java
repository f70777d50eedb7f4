package io.zipper.source.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.zipper.stage.RawColumn;
import io.zipper.table.ColumnType;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.time.ZoneOffset;
import java.util.HexFormat;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What differs between the databases that Zipper pulls from. */
interface Vendor {

  /**
   * How one column travels: the cells that are spooled for it, and how they are read back.
   *
   * @param spooled the type as which DuckDB parses the cells
   * @param cell turns the driver's bytes into a cell; it may give NULL
   * @param isInstant the source shows it in the session's offset, and not as wall time
   */
  record Transfer(RawColumn column, ColumnType spooled, Cell cell, boolean isInstant) {}

  /** Turns a value that is not NULL into the text that is spooled. */
  interface Cell {
    Cell AS_IS = bytes -> bytes;
    Cell HEX = bytes -> HexFormat.of().formatHex(bytes).getBytes(UTF_8);

    byte @Nullable [] from(byte[] bytes);
  }

  /** The rows of a result, each value as the bytes that the server sent. */
  interface Cursor {
    boolean next() throws SQLException;

    byte @Nullable [] get(int index) throws SQLException;
  }

  static Optional<Vendor> of(String url) {
    if (url.startsWith("jdbc:mysql:")) {
      return Optional.of(new MySql());
    }
    return url.startsWith("jdbc:postgresql:") ? Optional.of(new Postgres()) : Optional.empty();
  }

  /** Driver settings that no URL may undo, since right values or safety depend on them. */
  Map<String, String> requiredSettings();

  /** Driver settings that apply unless the URL has its own. */
  Map<String, String> defaultSettings();

  /** Starts one read-only, consistent view, whose instants show at that offset. */
  void begin(Connection connection, ZoneOffset offset) throws SQLException;

  /** Refuses a query that could do more than read, where the driver's settings cannot. */
  default void checkQuery(String query) {}

  String quote(String name);

  /** The fetch size at which the driver streams. */
  int fetchSize();

  Cursor cursor(ResultSet result) throws SQLException;

  /** How a column travels, if it is spooled into the named field. */
  Transfer transfer(ResultSetMetaData result, int index, String field) throws SQLException;

  /** A transfer whose cells DuckDB parses as the type itself. */
  static Transfer direct(
      String name, String field, ColumnType type, Cell cell, @Nullable String sourceType) {
    boolean binary = type.equals(ColumnType.BINARY);
    return new Transfer(
        new RawColumn(name, binary ? "unhex(" + field + ")" : field, type, type, type, sourceType),
        binary ? ColumnType.STRING : type,
        binary ? Cell.HEX : cell,
        false);
  }

  /** A transfer of text, of which each value is checked against the type. */
  static Transfer checked(
      String name, String field, @Nullable ColumnType type, @Nullable String sourceType) {
    return new Transfer(
        new RawColumn(name, field, ColumnType.STRING, type, type, sourceType),
        ColumnType.STRING,
        Cell.AS_IS,
        false);
  }
}
