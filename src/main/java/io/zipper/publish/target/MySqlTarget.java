package io.zipper.publish.target;

import static io.zipper.sql.SqlText.commas;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.zipper.local.DuckDbDialect;
import io.zipper.problem.Code;
import io.zipper.problem.Problem;
import io.zipper.publish.target.CopyShape.CopyColumn;
import io.zipper.sql.Field;
import io.zipper.sql.Relation;
import io.zipper.table.ColumnType;
import java.io.BufferedInputStream;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Statement;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.StringJoiner;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.apache.commons.io.input.BoundedInputStream;
import org.springframework.jdbc.core.StatementCallback;
import org.springframework.util.function.SingletonSupplier;

/**
 * MySQL and MariaDB. No transaction holds a change of columns there, so a whole copy is built
 * beside the old one and swapped in.
 */
final class MySqlTarget extends Target {
  // Under the smallest default of max_allowed_packet, at three bytes a character.
  private static final int STATEMENT_CHARS = 1 << 20;

  // An index entry has 3,072 bytes, and a character takes four.
  private static final int INDEXED_CHARS = 700;
  private static final int LONGEST_PREFIX = 191;

  /** The collations that tell 'abc' from 'ABC' and from 'abc '. MySQL 5.7 has neither. */
  private final Supplier<Optional<String>> exactCollation =
      SingletonSupplier.of(() ->
          jdbc()
              .query(
                  "SHOW COLLATION WHERE Collation IN ('utf8mb4_nopad_bin', 'utf8mb4_0900_bin')",
                  (row, _) -> row.getString(1))
              .stream()
              .max(Comparator.naturalOrder()));

  private final Supplier<Connection> connector;

  /** The connector gives further connections, which end with the first. */
  MySqlTarget(Connection connection, CopyName name, Supplier<Connection> connector) {
    super(connection, name, "SELECT database()");
    this.connector = connector;
  }

  @Override
  String quote(String identifier) {
    return "`" + identifier.replace("`", "``") + "`";
  }

  @Override
  String type(CopyColumn column) {
    ColumnType type = column.type();
    if (column.field().equals(CopyShape.VERSION_ID)) {
      return "char(36) CHARACTER SET ascii NOT NULL PRIMARY KEY";
    }
    return switch (type.kind()) {
      case STRING -> column.place() > 0 && exactCollation.get().isEmpty() ? "longblob" : "longtext";
      case BOOLEAN, INT, BIGINT, DOUBLE, DECIMAL, DATE -> type.toString();
      case TIMESTAMP -> "datetime(6)";
      case BINARY -> "longblob";
    };
  }

  /** In strict mode, a value that does not fit is an error. */
  @Override
  void begin() {
    execute(
        "SET sql_mode = 'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION', time_zone = '+00:00', lock_wait_timeout = %1$d, innodb_lock_wait_timeout = %1$d"
            .formatted(LOCK_WAIT_SECONDS));
  }

  @Override
  void lock() {
    execute("SET wait_timeout = " + ABANDONED_SECONDS);
    String key = "zipper_" + name().tag() + "_" + schema().hashCode();
    if (!Boolean.TRUE.equals(
        jdbc().queryForObject("SELECT GET_LOCK(?, ?)", Boolean.class, key, LOCK_WAIT_SECONDS))) {
      throw Code.PUBLISH_FAILED.because("Another connection of Zipper is still writing it.");
    }
  }

  @Override
  Optional<Described> describe(String table) {
    String where = " WHERE table_schema = ? AND table_name = ?";
    SequencedMap<String, String> columns = new LinkedHashMap<>();
    jdbc()
        .query(
            "SELECT column_name, column_type FROM information_schema.columns"
                + where
                + " ORDER BY ordinal_position",
            (row, _) -> columns.put(row.getString(1), row.getString(2)),
            schema(),
            table);
    return jdbc()
        .query(
            "SELECT table_type = 'VIEW', coalesce(table_comment, ''), concat(create_time) FROM"
                + " information_schema.tables"
                + where,
            (row, _) ->
                new Described(
                    row.getBoolean(1), row.getString(2), String.valueOf(row.getString(3)), columns),
            schema(),
            table)
        .stream()
        .findFirst();
  }

  @Override
  void createBookmarks(String table, String comment) {
    execute(
        "CREATE TABLE IF NOT EXISTS %s (name varchar(64) PRIMARY KEY, bookmark longtext NOT NULL) %s"
            .formatted(qualified(table), options(comment)));
  }

  private String options(String comment) {
    return "ENGINE InnoDB ROW_FORMAT DYNAMIC CHARACTER SET utf8mb4 COLLATE %s COMMENT '%s'"
        .formatted(exactCollation.get().orElse("utf8mb4_bin"), comment);
  }

  /**
   * A line of literals for each row. LOAD DATA is mostly turned off, and would alter a value that
   * does not fit. InnoDB takes rows fastest in the order of its primary key.
   */
  @Override
  String export(Relation rows, String file) {
    return "COPY (SELECT concat('(', concat_ws(',', %s), ')') FROM (%s)) TO %s (%s)"
        .formatted(
            commas(rows.fields(), field -> "coalesce(" + literal(field) + ", 'NULL')"),
            rows.orderBy(List.of(CopyShape.VERSION_ID)).query(),
            file,
            DuckDbDialect.PLAIN_LINES);
  }

  private static String literal(Field field) {
    String text = "CAST(" + field + " AS VARCHAR)";
    return switch (field.type().kind()) {
      case BOOLEAN, INT, BIGINT, DECIMAL -> text;
      case DOUBLE, DATE, TIMESTAMP -> "'''' || " + text + " || ''''";
      case BINARY -> "'x''' || hex(" + field + ") || ''''";
      case STRING ->
          "'''' || replace(replace(replace(replace(%s, '\\', '\\\\'), '''', ''''''), chr(10), '\\n'), chr(13), '\\r') || ''''"
              .formatted(field);
    };
  }

  @Override
  void upsert(CopyShape shape, Path rows) {
    insert(
        copy(),
        shape,
        new Lines(rows, 0, Long.MAX_VALUE),
        " ON DUPLICATE KEY UPDATE "
            + commas(
                shape.columns(), column -> "%1$s = VALUES(%1$s)".formatted(quote(column.name()))));
  }

  /**
   * The lines of a file between two offsets, each of which is the start of a line or past the end.
   */
  private record Lines(Path file, long from, long to) {
    BufferedReader open() throws IOException {
      InputStream in = Files.newInputStream(file);
      in.skipNBytes(from);
      return new BufferedReader(
          new InputStreamReader(
              BoundedInputStream.builder().setInputStream(in).setMaxCount(to - from).get(), UTF_8));
    }
  }

  /**
   * The server parses a connection's statements on one core, which takes it longer than storing
   * their rows.
   */
  private void insertByHalves(String table, CopyShape shape, Path rows) {
    long middle = middleOf(rows);
    Connection connection = connector.get();
    MySqlTarget second = new MySqlTarget(connection, name(), connector);
    CompletableFuture<Void> laterHalf =
        CompletableFuture.runAsync(
            () -> {
              second.begin();
              second.insert(table, shape, new Lines(rows, middle, Long.MAX_VALUE), "");
              second.execute("COMMIT");
            },
            task -> Thread.ofPlatform().daemon().start(task));
    insert(table, shape, new Lines(rows, 0, middle), "");
    execute("COMMIT");
    // The server ends a connection that is silent, and its lock with it.
    while (!laterHalf
        .handle((_, _) -> true)
        .completeOnTimeout(false, ABANDONED_SECONDS / 4, TimeUnit.SECONDS)
        .join()) {
      execute("DO 0");
    }
    try {
      laterHalf.join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : e;
    }
  }

  private static long middleOf(Path lines) {
    try (InputStream in = new BufferedInputStream(Files.newInputStream(lines))) {
      long offset = Files.size(lines) / 2;
      in.skipNBytes(offset);
      for (int read = 0; read != '\n' && (read = in.read()) >= 0; ) {
        offset++;
      }
      return offset;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void insert(String table, CopyShape shape, Lines rows, String end) {
    String start = "INSERT INTO %s (%s) VALUES ".formatted(table, names(shape.columns()));
    jdbc()
        .execute(
            (StatementCallback<Statement>)
                statement -> {
                  statement.setEscapeProcessing(false);
                  try (BufferedReader lines = rows.open()) {
                    for (String line = lines.readLine(); line != null; ) {
                      StringJoiner insert = new StringJoiner(",", start, end);
                      do {
                        insert.add(line);
                        line = lines.readLine();
                      } while (line != null && insert.length() + line.length() < STATEMENT_CHARS);
                      statement.execute(insert.toString());
                    }
                    return statement;
                  } catch (IOException e) {
                    throw new UncheckedIOException(e);
                  }
                });
  }

  @Override
  void dropColumns(List<CopyColumn> columns) {
    if (!columns.isEmpty()) {
      execute(
          "ALTER TABLE "
              + copy()
              + " "
              + commas(columns, column -> "DROP COLUMN " + quote(column.name())));
    }
  }

  @Override
  void renameColumn(CopyColumn old, CopyColumn renamed) {
    execute(
        "ALTER TABLE %s CHANGE %s %s".formatted(copy(), quote(old.name()), declaration(renamed)));
  }

  @Override
  void rebuild(CopyShape shape, Path rows, String comment) {
    checkUnreferenced();
    String built = qualified("zipper_new_" + name().tag());
    String old = qualified("zipper_old_" + name().tag());
    execute("DROP TABLE IF EXISTS " + built + ", " + old);
    execute(
        "CREATE TABLE %s (%s) %s"
            .formatted(built, commas(shape.columns(), this::declaration), options(comment)));
    insertByHalves(built, shape, rows);
    String prefix = "(" + Math.min(LONGEST_PREFIX, INDEXED_CHARS / shape.indexed().size()) + ")";
    execute(
        "CREATE INDEX by_key ON %s (%s)"
            .formatted(
                built,
                commas(
                    shape.indexed(),
                    column ->
                        quote(column.name()) + (type(column).startsWith("long") ? prefix : ""))));
    String aside = describe(name().table()).isPresent() ? copy() + " TO " + old + ", " : "";
    execute("RENAME TABLE " + aside + built + " TO " + copy());
    createView();
    execute("DROP TABLE IF EXISTS " + old);
  }

  /** A foreign key would follow the old table when that is renamed. */
  private void checkUnreferenced() {
    List<String> referring =
        jdbc()
            .query(
                "SELECT table_name FROM information_schema.referential_constraints WHERE"
                    + " unique_constraint_schema = ? AND referenced_table_name = ?",
                (row, _) -> row.getString(1),
                schema(),
                name().table());
    if (!referring.isEmpty() && describe(name().table()).isPresent()) {
      throw Code.PUBLISH_FAILED.because(
          "It must be rebuilt, and %s has a foreign key to it. Drop that until the copy has caught up."
              .formatted(Problem.quote(referring.getFirst())));
    }
  }

  @Override
  int fetchSize() {
    return Integer.MIN_VALUE;
  }
}
