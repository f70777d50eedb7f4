package io.zipper.publish.target;

import static io.zipper.sql.SqlText.commas;

import io.zipper.problem.Code;
import io.zipper.publish.target.CopyShape.CopyColumn;
import io.zipper.sql.Relation;
import java.nio.file.Path;
import java.sql.Connection;
import java.util.List;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.UUID;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;

/** A connection to the database that holds a copy, and what is alike in all such databases. */
abstract sealed class Target permits MySqlTarget, PostgresTarget {
  /** How long a statement waits for a lock. Readers queue behind a change of columns meanwhile. */
  static final int LOCK_WAIT_SECONDS = 15;

  /** How long the server keeps the locks of a service that has vanished. */
  static final int ABANDONED_SECONDS = 60;

  private final JdbcTemplate jdbc;
  private final CopyName name;
  private final String schema;

  /**
   * A table or view, as the catalog has it.
   *
   * @param identity differs once it has been dropped and created again
   * @param columns their types by their names
   */
  record Described(
      boolean isView, String comment, String identity, SequencedMap<String, String> columns) {}

  Target(Connection connection, CopyName name, String ownSchemaQuery) {
    this.jdbc = new JdbcTemplate(new SingleConnectionDataSource(connection, true));
    this.name = name;
    this.schema =
        Optional.ofNullable(name.schema())
            .or(() -> Optional.ofNullable(jdbc.queryForObject(ownSchemaQuery, String.class)))
            .orElseThrow(() ->
                Code.PUBLISH_FAILED.because(
                    "The connection has no database or schema of its own. Name one in its URL, or"
                        + " in 'publish.table'."));
  }

  final JdbcTemplate jdbc() {
    return jdbc;
  }

  final CopyName name() {
    return name;
  }

  final String schema() {
    return schema;
  }

  final String qualified(String table) {
    return quote(schema) + "." + quote(table);
  }

  final String copy() {
    return qualified(name.table());
  }

  final String view() {
    return qualified(name.view());
  }

  final String names(List<CopyColumn> columns) {
    return commas(columns, column -> quote(column.name()));
  }

  final String declaration(CopyColumn column) {
    return quote(column.name()) + " " + type(column);
  }

  final void execute(String sql) {
    jdbc.execute(sql);
  }

  /** The condition that a row has one of these ids. */
  static String isAnyOf(List<String> versionIds) {
    return "version_id IN (" + commas(versionIds, id -> "'" + UUID.fromString(id) + "'") + ")";
  }

  final void createView() {
    execute(
        "CREATE OR REPLACE VIEW %s AS SELECT * FROM %s WHERE is_current".formatted(view(), copy()));
  }

  abstract String quote(String identifier);

  abstract String type(CopyColumn column);

  /** Makes the settings on which exact values and bounded waits depend. */
  abstract void begin();

  /** Keeps other services from writing the copy, at least until the commit. */
  abstract void lock();

  abstract Optional<Described> describe(String table);

  abstract void createBookmarks(String table, String comment);

  /**
   * The local engine's statement that writes rows as {@link #upsert} and {@link #rebuild} take
   * them.
   */
  abstract String export(Relation rows, String file);

  /**
   * A version that stays is updated, and never deleted and inserted, since a user's foreign key may
   * point at it.
   */
  abstract void upsert(CopyShape shape, Path rows);

  /** Comes before any change of columns. */
  void keepReadersOut() {}

  abstract void dropColumns(List<CopyColumn> columns);

  abstract void renameColumn(CopyColumn old, CopyColumn renamed);

  /**
   * Gives the copy these rows in place of all that it has, and its view their columns. Readers see
   * the old ones until then.
   */
  abstract void rebuild(CopyShape shape, Path rows, String comment);

  /** The fetch size at which the driver streams. */
  abstract int fetchSize();
}
