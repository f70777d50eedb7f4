package io.zipper.source.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.zipper.source.SourceType;
import io.zipper.sql.Field;
import io.zipper.stage.RawColumn;
import io.zipper.table.ColumnType;
import io.zipper.table.SourceColumn;
import io.zipper.table.SourceName;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.ZoneOffset;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What differs between the databases that Zipper pulls from. */
interface Vendor {

  /**
   * How one column travels: the cells that are spooled for it, and how they are read back.
   *
   * @param spooled the field as which DuckDB parses the cells
   * @param cell turns the driver's bytes into a cell; it may give NULL
   * @param isInstant the source shows it in the session's offset, and not as wall time
   */
  record Transfer(RawColumn column, Field spooled, Cell cell, boolean isInstant) {
    Transfer asInstant(boolean instant) {
      return new Transfer(column, spooled, cell, instant);
    }
  }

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

  /**
   * What a database's catalog says of a table, and a result's metadata does not.
   *
   * @param name after its database or schema
   * @param columns by name, with no type
   * @param invisible the columns that a star leaves out
   */
  record Catalog(String name, Map<String, SourceColumn> columns, List<String> invisible) {
    Transfer completing(Transfer transfer) {
      RawColumn column = transfer.column();
      SourceColumn known = columns.get(column.name());
      SourceColumn typed = column.source();
      if (known == null || typed == null) {
        return transfer;
      }
      SourceColumn source =
          new SourceColumn(
              typed.type(),
              known.nullable(),
              Boolean.TRUE.equals(known.nullable()) ? known.defaultValue() : null,
              null);
      return new Transfer(
          new RawColumn(
              column.name(),
              column.expression(),
              column.type(),
              column.offered(),
              column.needed(),
              source),
          transfer.spooled(),
          transfer.cell(),
          transfer.isInstant());
    }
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

  /** Starts one read-only, consistent view. */
  void begin(Connection connection) throws SQLException;

  /**
   * Readies the view for a pull whose instants show at that offset.
   *
   * @param everyRow a read fails if the account could see only some of a table's rows
   */
  void startPull(Statement statement, ZoneOffset offset, boolean everyRow) throws SQLException;

  /** Leaves the view fit for another pull, after one has failed. */
  void abandonPull(Statement statement) throws SQLException;

  Inventory inventory(Connection connection) throws SQLException;

  /** Those of all tables in these schemas. */
  Map<SourceName, Outline> outlines(Connection connection, Set<String> schemas) throws SQLException;

  /** Whether the view shows the tables that it has touched as they were when it began. */
  default boolean isViewWhole(Statement statement) throws SQLException {
    return true;
  }

  Catalog catalog(Statement statement, String quotedTable) throws SQLException;

  /** The expression that reads all of a column's value. */
  default String select(RawColumn column) {
    return quote(column.name());
  }

  /** A value of a key column as a literal, from its text, if its type has a sure one. */
  default Optional<String> literal(RawColumn column, String text) {
    ColumnType type = column.type();
    if (type.isInteger() || type.is(ColumnType.Kind.DECIMAL)) {
      return Optional.of(new BigDecimal(text).toPlainString());
    }
    if (type.equals(ColumnType.BINARY)) {
      return Optional.of(bytes(HexFormat.of().formatHex(Base64.getDecoder().decode(text))));
    }
    // What a backslash or a quote means depends on the server's settings.
    boolean isPlain =
        (column.isText() || type.equals(ColumnType.DATE)) && text.matches("[^\\\\'\\p{Cntrl}]*");
    return isPlain ? Optional.of("'" + text + "'") : Optional.empty();
  }

  /** A literal with these bytes. */
  String bytes(String hex);

  /** Refuses a query that could do more than read, where the driver's settings cannot. */
  default void checkQuery(String query) {}

  String quote(String name);

  /** The fetch size at which the driver streams. */
  int fetchSize();

  Cursor cursor(ResultSet result) throws SQLException;

  SourceType typeOf(ResultSetMetaData result, int index) throws SQLException;

  /** How a column travels, if it is spooled into the named field. */
  Transfer transfer(String name, SourceType type, String field);

  /** A transfer whose cells DuckDB parses as the type itself. */
  static Transfer direct(String name, String field, SourceType source, Cell cell) {
    ColumnType type = source.columnType();
    boolean binary = type.equals(ColumnType.BINARY);
    return new Transfer(
        new RawColumn(
            name,
            binary ? "unhex(" + field + ")" : field,
            type,
            type,
            type,
            SourceColumn.ofType(source.declaration())),
        new Field(field, binary ? ColumnType.STRING : type),
        binary ? Cell.HEX : cell,
        false);
  }

  /** A transfer of text, of which each value is checked against the type. */
  static Transfer checked(String name, String field, SourceType source) {
    ColumnType type = source.is("null") ? null : source.columnType();
    return new Transfer(
        new RawColumn(
            name, field, ColumnType.STRING, type, type, SourceColumn.ofType(source.declaration())),
        new Field(field, ColumnType.STRING),
        Cell.AS_IS,
        false);
  }
}
