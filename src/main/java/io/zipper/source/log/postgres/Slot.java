package io.zipper.source.log.postgres;

import static io.zipper.sql.SqlText.commas;

import io.zipper.source.log.SourceLog;
import io.zipper.source.log.SourceQueries;
import io.zipper.source.log.SourceQueries.Answer;
import io.zipper.sql.Cancellation;
import io.zipper.table.Definition;
import io.zipper.table.LogPosition;
import io.zipper.table.StoredJson;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import org.postgresql.PGConnection;

/**
 * The replication slot and the publication that PostgreSQL keeps for Zipper, which have one name.
 */
final class Slot implements SourceLog.Retention {
  private final String name;
  private final SourceQueries queries;
  private final PostgresCatalog catalog;
  private volatile long confirmed;

  Slot(String name, SourceQueries queries, PostgresCatalog catalog) {
    this.name = name;
    this.queries = queries;
    this.catalog = catalog;
  }

  long confirmed() {
    return confirmed;
  }

  Optional<Answer> find() {
    return queries
        .rows(
            "SELECT wal_status, confirmed_flush_lsn - '0/0' AS confirmed, active_pid FROM"
                + " pg_replication_slots WHERE slot_name = ? AND database = current_database()",
            name)
        .stream()
        .findFirst();
  }

  boolean hasPublication() {
    return !queries.rows("SELECT 1 FROM pg_publication WHERE pubname = ?", name).isEmpty();
  }

  /** Refuses a table that could not be added, and adds nothing. */
  synchronized void checkAddable(Definition definition) {
    if (find().isEmpty()
        && queries
            .one(
                "SELECT count(*) >= CAST(current_setting('max_replication_slots') AS int) AS taken"
                    + " FROM pg_replication_slots")
            .is("taken")) {
      throw queries.cannotFollow(
          "all its replication slots are taken",
          "Drop one that is unused, or raise max_replication_slots with ALTER SYSTEM and restart"
              + " it.");
    }
    publish(definition, "ROLLBACK");
  }

  private void publish(Definition definition, String ending) {
    List<String> tables =
        catalog.quotedTables(definition).stream()
            .filter(table -> !catalog.isPublished(table))
            .toList();
    if (tables.isEmpty()) {
      return;
    }
    String statement =
        (hasPublication()
                ? "ALTER PUBLICATION %s ADD TABLE %s"
                : "CREATE PUBLICATION %s FOR TABLE %s WITH (publish_via_partition_root = true)")
            .formatted(name, String.join(", ", tables));
    try (SourceQueries own = queries.another()) {
      SourceQueries.granted(
          () -> own.rows("BEGIN; " + statement + "; " + ending),
          () ->
              queries.cannotFollow(
                  "the account may not publish the table",
                  "Run, as a superuser or the table's owner: " + statement + ";"));
    }
  }

  /** The publication comes first, since the log cannot be read from before it. */
  @Override
  public synchronized void add(Definition definition, Cancellation cancellation) {
    if (!hasPublication()
        || find().filter(slot -> slot.text("wal_status").equals("lost")).isPresent()) {
      dropSlot();
    }
    publish(definition, "COMMIT");
    if (find().isEmpty()) {
      // It waits for every transaction that has written, and stops none.
      try (Connection own = queries.connect(Map.of())) {
        cancellation.during(
            () -> own.unwrap(PGConnection.class).cancelQuery(),
            () ->
                SourceQueries.rows(
                    own, "SELECT pg_create_logical_replication_slot(?, 'pgoutput')", name));
      } catch (SQLException e) {
        throw queries.explain(e);
      }
    }
  }

  /**
   * A table that has lost its replica identity goes too, since it cannot be updated while it is
   * published.
   */
  @Override
  public void keepOnly(List<Definition> definitions) {
    List<Answer> others =
        queries.rows(
            """
            SELECT CAST(CAST(prrelid AS regclass) AS text) AS name
            FROM pg_publication_rel r JOIN pg_publication p ON p.oid = r.prpubid
            WHERE pubname = ? AND pg_has_role(pubowner, 'USAGE') AND (
              NOT EXISTS (SELECT FROM json_array_elements_text(CAST(? AS json)) kept WHERE to_regclass(kept) = prrelid)
              OR EXISTS (
                SELECT FROM pg_class c
                WHERE c.oid IN (SELECT prrelid UNION SELECT inhrelid FROM pg_inherits WHERE inhparent = prrelid)
                  AND relkind = 'r' AND relreplident <> 'f' AND pg_get_replica_identity_index(c.oid) IS NULL))\
            """,
            name,
            StoredJson.MAPPER.writeValueAsString(
                definitions.stream().map(catalog::quotedTables).flatMap(List::stream).toList()));
    if (!others.isEmpty()) {
      queries.rows(
          "ALTER PUBLICATION %s DROP TABLE %s"
              .formatted(name, commas(others, table -> table.text("name"))));
    }
  }

  @Override
  public void confirm(LogPosition position) {
    confirmed = position.offset();
  }

  @Override
  public synchronized void drop() {
    dropSlot();
    if (!queries
        .rows(
            "SELECT 1 FROM pg_publication WHERE pubname = ? AND pg_has_role(pubowner, 'USAGE')",
            name)
        .isEmpty()) {
      queries.rows("DROP PUBLICATION " + name);
    }
  }

  private void dropSlot() {
    confirmed = 0;
    if (awaitIdle()) {
      queries.rows("SELECT pg_drop_replication_slot(?)", name);
    }
  }

  /** Says whether the slot exists, once a reader that has just hung up has let go of it. */
  boolean awaitIdle() {
    Optional<Answer> slot = find();
    for (int tries = 0;
        tries < 100 && slot.filter(found -> found.number("active_pid") != 0).isPresent();
        tries++) {
      LockSupport.parkNanos(Duration.ofMillis(tries).toNanos());
      slot = find();
    }
    return slot.isPresent();
  }
}
