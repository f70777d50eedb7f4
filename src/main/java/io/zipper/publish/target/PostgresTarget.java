package io.zipper.publish.target;

import static io.zipper.sql.SqlText.commas;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.zipper.problem.Code;
import io.zipper.problem.Problem;
import io.zipper.publish.target.CopyShape.CopyColumn;
import io.zipper.sql.Relation;
import io.zipper.table.ColumnType;
import io.zipper.table.Publish;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedMap;
import org.postgresql.PGConnection;
import org.springframework.jdbc.core.ConnectionCallback;

/**
 * PostgreSQL. A copy is changed in place and in one transaction, so the grants and views on it
 * stay.
 */
final class PostgresTarget extends Target {
  private static final int LONGEST_NAME_BYTES = 63;
  private static final String STAGED = "pg_temp.zipper_staged";

  PostgresTarget(Connection connection, CopyName name) {
    super(connection, name, "SELECT current_schema()");
  }

  @Override
  String quote(String identifier) {
    if (identifier.getBytes(UTF_8).length > LONGEST_NAME_BYTES) {
      throw Code.PUBLISH_FAILED.because(
          "PostgreSQL would cut the name %s after %d bytes. Give the column a shorter one under 'renamed'."
              .formatted(Problem.quote(identifier), LONGEST_NAME_BYTES));
    }
    return '"' + identifier.replace("\"", "\"\"") + '"';
  }

  /** As the catalog spells it. */
  @Override
  String type(CopyColumn column) {
    ColumnType type = column.type();
    return switch (type.kind()) {
      case STRING -> column.field().equals(CopyShape.VERSION_ID) ? "uuid" : "text";
      case BOOLEAN, BIGINT, DATE -> type.toString();
      case INT -> "integer";
      case DOUBLE -> "double precision";
      case DECIMAL -> "numeric(%d,%d)".formatted(type.precision(), type.scale());
      case TIMESTAMP -> "timestamp without time zone";
      case BINARY -> "bytea";
    };
  }

  /**
   * Each lasts for the transaction, so that a pooler hands none on. A search by ids is never worth
   * a scan.
   */
  @Override
  void begin() {
    execute(
        """
        SET TRANSACTION ISOLATION LEVEL READ COMMITTED; SET LOCAL statement_timeout = 0;
        SET LOCAL lock_timeout = '%ds'; SET LOCAL idle_in_transaction_session_timeout = '%ds';
        SET LOCAL tcp_keepalives_idle = 30; SET LOCAL tcp_keepalives_interval = 5;
        SET LOCAL enable_seqscan = off; SET LOCAL jit = off\
        """
            .formatted(LOCK_WAIT_SECONDS, ABANDONED_SECONDS));
  }

  @Override
  void lock() {
    lock(name().table());
  }

  private void lock(String table) {
    jdbc()
        .queryForList(
            "SELECT pg_advisory_xact_lock(hashtextextended(?, 0))", "zipper " + qualified(table));
  }

  @Override
  Optional<Described> describe(String table) {
    SequencedMap<String, String> columns = new LinkedHashMap<>();
    return jdbc()
        .query(
            """
            SELECT c.relkind = 'v', coalesce(obj_description(c.oid, 'pg_class'), ''), c.oid, a.attname,
              format_type(a.atttypid, a.atttypmod)
            FROM pg_class c LEFT JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped
            WHERE c.oid = to_regclass(?) ORDER BY a.attnum\
            """,
            (row, _) -> {
              columns.put(row.getString(4), row.getString(5));
              return new Described(row.getBoolean(1), row.getString(2), row.getString(3), columns);
            },
            qualified(table))
        .stream()
        .findFirst();
  }

  @Override
  void createBookmarks(String table, String comment) {
    // IF NOT EXISTS fails when two copies begin at once.
    lock(table);
    execute(
        "CREATE TABLE IF NOT EXISTS "
            + qualified(table)
            + " (name text PRIMARY KEY, bookmark text NOT NULL)");
    execute("COMMENT ON TABLE %s IS '%s'".formatted(qualified(table), comment));
  }

  @Override
  String export(Relation rows, String file) {
    String values =
        commas(
            rows.fields(),
            field ->
                field.type().equals(ColumnType.BINARY)
                    ? "'\\x' || hex(" + field + ")"
                    : field.name());
    return "COPY (SELECT %s FROM (%s)) TO %s (FORMAT csv, HEADER false)"
        .formatted(values, rows.query(), file);
  }

  @Override
  void upsert(CopyShape shape, Path rows) {
    stage(shape, rows);
    upsertStaged(shape);
  }

  private void stage(CopyShape shape, Path rows) {
    execute(
        "CREATE TABLE %s (%s) ON COMMIT DROP"
            .formatted(STAGED, commas(shape.columns(), this::declaration)));
    copyIn(STAGED, shape, rows);
  }

  private void upsertStaged(CopyShape shape) {
    execute(
        "INSERT INTO %1$s AS held (%2$s) SELECT %2$s FROM %3$s ON CONFLICT (version_id) DO UPDATE SET %4$s WHERE record_image_ne(held.*, excluded.*)"
            .formatted(
                copy(),
                names(shape.columns()),
                STAGED,
                commas(
                    shape.columns(),
                    column -> "%1$s = excluded.%1$s".formatted(quote(column.name())))));
  }

  /** Into a table that this transaction has made. */
  private void copyIn(String table, CopyShape shape, Path rows) {
    jdbc()
        .execute(
            (ConnectionCallback<Long>)
                connection -> {
                  try (InputStream in = Files.newInputStream(rows)) {
                    return connection
                        .unwrap(PGConnection.class)
                        .getCopyAPI()
                        .copyIn(
                            "COPY %s (%s) FROM STDIN (FORMAT csv, FREEZE)"
                                .formatted(table, names(shape.columns())),
                            in);
                  } catch (IOException e) {
                    throw new UncheckedIOException(e);
                  }
                });
  }

  /** The view first, since its readers lock the two in this order. */
  @Override
  void keepReadersOut() {
    if (describe(name().view()).isPresent()) {
      execute("LOCK TABLE " + view());
    }
  }

  @Override
  void dropColumns(List<CopyColumn> columns) {
    alterUnderView(columns.stream().map(column -> "DROP COLUMN " + quote(column.name())).toList());
  }

  /** Makes changes that the view would be in the way of. */
  private void alterUnderView(List<String> changes) {
    if (!changes.isEmpty()) {
      List<String> readers =
          jdbc()
              .query(
                  """
                  SELECT CASE a.grantee WHEN 0 THEN 'PUBLIC' ELSE CAST(CAST(a.grantee AS regrole) AS text) END
                  FROM pg_class c, aclexplode(c.relacl) a WHERE c.oid = to_regclass(?) AND a.privilege_type = 'SELECT'\
                  """,
                  (row, _) -> row.getString(1),
                  view());
      execute("DROP VIEW IF EXISTS " + view());
      execute("ALTER TABLE " + copy() + " " + String.join(", ", changes));
      createView();
      readers.forEach(reader -> execute("GRANT SELECT ON " + view() + " TO " + reader));
    }
  }

  @Override
  void renameColumn(CopyColumn old, CopyColumn renamed) {

    for (String table : List.of(view(), copy())) {
      execute(
          "ALTER TABLE IF EXISTS %s RENAME COLUMN %s TO %s"
              .formatted(table, quote(old.name()), quote(renamed.name())));
    }
  }

  @Override
  void rebuild(CopyShape shape, Path rows, String comment) {
    execute("SET LOCAL enable_seqscan = on");
    Optional<Described> old = describe(name().table());
    if (old.isPresent()) {
      stage(shape, rows);
      conform(old.get(), shape);
      execute(
          "DELETE FROM %s held WHERE NOT EXISTS (SELECT FROM %s s WHERE s.version_id = held.version_id)"
              .formatted(copy(), STAGED));
      addPrimaryKeyIfMissing();
      upsertStaged(shape);
    } else {
      // The spare room lets a version be closed on its own page, with no new index entries.
      execute(
          "CREATE TABLE %s (%s) WITH (fillfactor = 90)"
              .formatted(copy(), commas(shape.columns(), this::declaration)));
      copyIn(copy(), shape, rows);
      addPrimaryKeyIfMissing();
    }
    if (describe(name().view()).isEmpty()) {
      createView();
    }
    if (!hasIndexOn(shape.indexed().stream().map(CopyColumn::name).toList())) {
      execute("CREATE INDEX ON %s (%s)".formatted(copy(), names(shape.indexed())));
    }
    execute("COMMENT ON TABLE %s IS '%s'".formatted(copy(), comment));
    execute("ANALYZE " + copy());
  }

  private void addPrimaryKeyIfMissing() {
    if (!hasIndexOn(List.of(Publish.VERSION_ID))) {
      execute("ALTER TABLE " + copy() + " ADD PRIMARY KEY (version_id)");
    }
  }

  /** Gives the table the shape's columns. One whose type changes is left blank. */
  private void conform(Described table, CopyShape shape) {
    Map<String, CopyColumn> missing = new LinkedHashMap<>();
    shape.columns().forEach(column -> missing.put(column.name(), column));
    List<String> changes = new ArrayList<>();
    table
        .columns()
        .forEach((column, type) -> {
          CopyColumn wanted = missing.remove(column);
          if (wanted == null) {
            changes.add("DROP COLUMN " + quote(column));
          } else if (!type(wanted).equals(type)) {
            changes.add(
                "ALTER COLUMN %s TYPE %s USING NULL".formatted(quote(column), type(wanted)));
          }
        });
    if (!changes.isEmpty() || !missing.isEmpty()) {
      keepReadersOut();
      alterUnderView(changes);
      missing
          .values()
          .forEach(
              column -> execute("ALTER TABLE " + copy() + " ADD COLUMN " + declaration(column)));
      createView();
    }
  }

  private boolean hasIndexOn(List<String> columns) {
    return !jdbc()
        .queryForList(
            """
            SELECT 1 FROM pg_index WHERE indrelid = to_regclass(?) AND CAST(? AS text[]) = ARRAY(
              SELECT CAST(attname AS text) FROM unnest(indkey) WITH ORDINALITY k(number, place)
              JOIN pg_attribute ON attrelid = indrelid AND attnum = number ORDER BY place)\
            """,
            copy(),
            columns.toArray(String[]::new))
        .isEmpty();
  }

  @Override
  int fetchSize() {
    return 200;
  }
}
