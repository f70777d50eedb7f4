package io.zipper.source.log.postgres;

import static java.util.stream.Collectors.toSet;

import io.zipper.local.Scratch;
import io.zipper.source.jdbc.Databases;
import io.zipper.source.log.SourceLog;
import io.zipper.source.log.SourceQueries;
import io.zipper.source.log.SourceQueries.Answer;
import io.zipper.source.log.Subscribers;
import io.zipper.sql.Cancellation;
import io.zipper.table.Definition;
import io.zipper.table.LogPosition;
import io.zipper.table.LoggedTable;
import io.zipper.table.SourceName;
import java.lang.annotation.Retention;
import java.nio.ByteBuffer;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.postgresql.PGConnection;
import org.postgresql.replication.LogSequenceNumber;
import org.postgresql.replication.PGReplicationStream;

/** The write-ahead log of a PostgreSQL database, as its own plug-in pgoutput decodes it. */
public final class PostgresLog implements SourceLog {
  private static final Duration PAUSE = Duration.ofMillis(20);
  private static final Duration BETWEEN_REPORTS = Duration.ofSeconds(1);
  private static final int OLDEST_VERSION = 130_000;
  private static final Map<String, String> REPLICATION =
      Map.of(
          "replication", "database", "preferQueryMode", "simple", "assumeMinServerVersion", "13");

  /** A promoted standby has a timeline of its own, on which the same offsets mean other things. */
  private static final String END =
      """
      SELECT CAST(extract(epoch FROM statement_timestamp()) * 1000000 AS bigint) AS micros,
        system_identifier || '/' || left(pg_walfile_name(pg_current_wal_lsn()), 8) AS log,
        pg_current_wal_insert_lsn() - '0/0' AS inserted, pg_current_wal_flush_lsn() - '0/0' AS flushed
      FROM pg_control_system()\
      """;

  private static final String WRITERS =
      """
      SELECT DISTINCT virtualtransaction FROM pg_locks
      WHERE locktype = 'relation' AND mode = 'RowExclusiveLock' AND granted
        AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
        AND relation IN (SELECT to_regclass(?) UNION SELECT relid FROM pg_partition_tree(to_regclass(?)))\
      """;

  private final String name;
  private final SourceQueries queries;
  private final SourceQueries catalogQueries;
  private final PostgresCatalog catalog;
  private final Slot slot;
  private final Supplier<Scratch> scratches;

  /** The name is that of Zipper's slot and publication. */
  public PostgresLog(String name, SourceQueries queries, Supplier<Scratch> scratches) {
    this.name = name;
    this.queries = queries;
    this.catalogQueries = queries.another();
    this.catalog = new PostgresCatalog(catalogQueries, name);
    this.slot = new Slot(name, catalogQueries, catalog);
    this.scratches = scratches;
  }

  @Override
  public void check(Definition definition) {
    Answer server =
        queries.one(
            "SELECT current_setting('server_version_num') AS version, current_setting('wal_level')"
                + " AS level, pg_is_in_recovery() AS standby, current_user AS account");
    if (server.number("version") < OLDEST_VERSION || server.is("standby")) {
      throw queries.cannotFollow(
          "it is a standby, or older than PostgreSQL 13",
          "Follow a primary of that version or later, or pull instead.");
    }
    if (!server.text("level").equals("logical")) {
      throw queries.cannotFollow(
          "wal_level is " + server.text("level"),
          "Run: ALTER SYSTEM SET wal_level = logical; and restart it.");
    }
    SourceQueries.granted(
        () -> {
          Databases.hangUp(queries.connect(REPLICATION));
          return true;
        },
        () ->
            queries.cannotFollow(
                "the account may not replicate",
                "Run: ALTER ROLE %s REPLICATION;"
                    .formatted(queries.quote(server.text("account")))));
    describe(definition);
    slot.checkAddable(definition);
  }

  @Override
  public List<LoggedTable> describe(Definition definition) {
    return catalog.quotedTables(definition).stream()
        .map(table -> catalog.describe(table, definition))
        .toList();
  }

  /**
   * A commit need not wait for the disk, and only what is flushed can be read. So where some is
   * not, a commit of Zipper's own flushes it.
   */
  @Override
  public End end(boolean exact) {
    Answer now = queries.one(END);
    long lsn = now.number("flushed");
    if (exact && now.number("inserted") > lsn) {
      lsn =
          queries
              .one(
                  "SELECT set_config('synchronous_commit', 'local', true),"
                      + " pg_logical_emit_message(true, 'zipper', '') - '0/0' AS lsn")
              .number("lsn");
    }
    return new End(
        LogPosition.ofLsn(now.text("log"), lsn),
        Instant.EPOCH.plus(now.number("micros"), ChronoUnit.MICROS));
  }

  /**
   * A transaction keeps its locks until its rows show. One that wrote a table before it was
   * published is not in the log, so the position is taken after those.
   */
  @Override
  public LogPosition settle(List<SourceName> tables, Cancellation cancellation) {
    awaitWriters(tables, cancellation);
    LogPosition end = end(true).position();
    awaitWriters(tables, cancellation);
    return end;
  }

  private void awaitWriters(List<SourceName> tables, Cancellation cancellation) {
    Set<String> waiting = new HashSet<>(writersOf(tables));
    while (!waiting.isEmpty()) {
      cancellation.pause(PAUSE.multipliedBy(5));
      waiting.retainAll(writersOf(tables));
    }
  }

  private Set<String> writersOf(List<SourceName> tables) {
    return tables.stream()
        .map(queries::quote)
        .flatMap(table -> catalogQueries.rows(WRITERS, table, table).stream())
        .map(writer -> writer.text("virtualtransaction"))
        .collect(toSet());
  }

  @Override
  public boolean covers(LogPosition position, LogPosition other) {
    return position.log().equals(other.log()) && position.offset() >= other.offset();
  }

  @Override
  public Optional<String> whyExpired(LogPosition position) {
    Optional<Answer> found =
        slot.find()
            .filter(kept ->
                !kept.text("wal_status").equals("lost") && !kept.text("confirmed").isEmpty());
    if (found.isEmpty() || !slot.hasPublication()) {
      return Optional.of("the source has lost the slot or the publication " + name);
    }
    if (!covers(end(true).position(), position)) {
      return Optional.of("the source is now another server, or was restored");
    }
    return Optional.of("that part of the source's log has expired")
        .filter(_ -> found.get().number("confirmed") > position.offset());
  }

  @Override
  public void read(LogPosition from, Subscribers subscribers, Cancellation cancellation) {
    slot.awaitIdle();
    Connection connection = queries.connect(REPLICATION);
    try {
      cancellation.during(
          () -> Databases.hangUp(connection),
          () -> {
            relay(open(connection, from), from, subscribers, cancellation);
            throw new SQLException("the server ended its log", "08006");
          });
    } catch (SQLException e) {
      // Whatever the server says, the next attempt finds out anew.
      throw queries.explain(new SQLException(e.getMessage(), "08006"));
    } finally {
      Databases.hangUp(connection);
    }
  }

  private PGReplicationStream open(Connection connection, LogPosition from) throws SQLException {
    SourceQueries.rows(connection, "SET TIME ZONE 'UTC'");
    return connection
        .unwrap(PGConnection.class)
        .getReplicationAPI()
        .replicationStream()
        .logical()
        .withSlotName(name)
        .withStartPosition(LogSequenceNumber.valueOf(from.offset()))
        .withSlotOption("proto_version", 1)
        .withSlotOption("publication_names", name)
        // Or the driver would confirm what has not been committed here.
        .withAutomaticFlush(false)
        .start();
  }

  private void relay(
      PGReplicationStream stream,
      LogPosition from,
      Subscribers subscribers,
      Cancellation cancellation)
      throws SQLException {
    Reports reports = new Reports(stream);
    try (PgOutput output =
        new PgOutput(from, subscribers, catalog, scratches, reports::sendIfDue)) {
      while (!stream.isClosed()) {
        boolean isBehind = subscribers.areBehind();
        ByteBuffer message = isBehind ? null : stream.readPending();
        if (message == null) {
          output.pass(stream.getLastReceiveLSN().asLong());
          cancellation.pause(PAUSE);
        } else {
          output.accept(message);
        }
        reports.sendIfDue();
      }
    }
  }

  /** Each confirms a position, keeps the server from hanging up, and asks it how far it has got. */
  private final class Reports {
    private final PGReplicationStream stream;
    private long sent = System.nanoTime();

    Reports(PGReplicationStream stream) {
      this.stream = stream;
    }

    void sendIfDue() {
      LogSequenceNumber confirmed = LogSequenceNumber.valueOf(slot.confirmed());
      if (System.nanoTime() - sent > BETWEEN_REPORTS.toNanos()
          || !confirmed.equals(stream.getLastFlushedLSN())) {
        stream.setFlushedLSN(confirmed);
        stream.setAppliedLSN(confirmed);
        sent = System.nanoTime();
        try {
          stream.forceUpdateStatus();
        } catch (SQLException e) {
          throw queries.explain(new SQLException(e.getMessage(), "08006"));
        }
      }
    }
  }

  @Override
  public Optional<Retention> retention() {
    return Optional.of(slot);
  }

  @Override
  public String catalogVersion(boolean withNewTables) {
    return PostgresCatalog.version(queries, name, withNewTables);
  }

  @Override
  public void close() {
    queries.close();
    catalogQueries.close();
  }
}
