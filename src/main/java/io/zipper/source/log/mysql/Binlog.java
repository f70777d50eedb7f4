package io.zipper.source.log.mysql;

import static java.util.stream.Collectors.toMap;

import io.zipper.local.Scratch;
import io.zipper.problem.Problem;
import io.zipper.source.log.SourceLog;
import io.zipper.source.log.SourceQueries;
import io.zipper.source.log.SourceQueries.Answer;
import io.zipper.source.log.Subscribers;
import io.zipper.sql.Cancellation;
import io.zipper.table.Definition;
import io.zipper.table.LogPosition;
import io.zipper.table.LoggedTable;
import io.zipper.table.SourceName;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** The binlog of a MySQL or MariaDB server. */
public final class Binlog implements SourceLog {

  private static final Duration PAUSE = Duration.ofMillis(10);

  // Commits end in the order of the log, so one that is still not over after so many others is
  // stuck.
  private static final int ENOUGH_ADVANCES = 100;

  private final SourceQueries queries;
  private final SourceQueries catalogQueries;
  private final MySqlCatalog catalog;
  private final BinlogRequirements requirements;
  private final Supplier<Scratch> scratches;

  /** A server's log as it is now. */
  private record Status(End end, boolean isMariaDb, boolean isMySql5, Answer answer) {}

  public Binlog(SourceQueries queries, Supplier<Scratch> scratches) {
    this.queries = queries;
    this.catalogQueries = queries.another();
    this.catalog = new MySqlCatalog(catalogQueries);
    this.requirements = new BinlogRequirements(catalogQueries);
    this.scratches = scratches;
  }

  @Override
  public void check(Definition definition) {
    List<LoggedTable> tables = describe(definition);
    Status status =
        SourceQueries.granted(
            () -> {
              Status now = catalogQueries.ask(Binlog::status);
              // Only a request for the log shows whether the account may have it.
              whyExpired(now.end().position());
              return now;
            },
            requirements::lacksReplication);
    tables.forEach(table -> requirements.checkLogged(table.name(), status.answer()));
  }

  @Override
  public List<LoggedTable> describe(Definition definition) {
    requirements.checkSettings();
    List<SourceName> names =
        definition.hasShards()
            ? queries.shardsOf(definition).stream().map(catalog::fold).toList()
            : List.of(catalog.resolve(queries.patternsOf(definition).getFirst().table()));
    return names.stream().map(this::describe).toList();
  }

  private LoggedTable describe(SourceName name) {
    catalog.checkIsNoView(name);
    return SourceQueries.granted(
        () -> {
          catalogQueries.rows("SELECT * FROM " + queries.quote(name) + " LIMIT 0");
          return catalog.describe(name);
        },
        () -> requirements.lacksGrant("SELECT", queries.quote(name)));
  }

  @Override
  public End end(boolean exact) {
    return queries.ask(Binlog::status).end();
  }

  private static Status status(Connection connection) throws SQLException {
    boolean isMariaDb = connection.getMetaData().getDatabaseProductVersion().contains("MariaDB");
    boolean hasNewWords =
        !isMariaDb
            && connection.getMetaData().getDatabaseMajorVersion() * 100
                    + connection.getMetaData().getDatabaseMinorVersion()
                >= 802;
    Answer server =
        SourceQueries.rows(
                connection,
                "SELECT timestampdiff(MICROSECOND, '1970-01-01', utc_timestamp(6)) AS micros, "
                    + (isMariaDb
                        ? "@@server_id AS id, @@gtid_binlog_pos AS gtids"
                        : "@@server_uuid AS id, @@gtid_mode AS gtid_mode"))
            .getFirst();
    Answer log =
        SourceQueries.rows(
                connection, hasNewWords ? "SHOW BINARY LOG STATUS" : "SHOW MASTER STATUS")
            .stream()
            .findFirst()
            .orElseThrow(() -> new SQLException("its binlog is off"));
    String gtids =
        server.is("gtid_mode")
            ? log.text("Executed_Gtid_Set").replace("\n", "")
            : server.text("gtids");
    return new Status(
        new End(
            new LogPosition(
                server.text("id"), log.text("File"), log.number("Position"), 0, gtids, null),
            Instant.EPOCH.plus(server.number("micros"), ChronoUnit.MICROS)),
        isMariaDb,
        !isMariaDb && connection.getMetaData().getDatabaseMajorVersion() == 5,
        log);
  }

  /**
   * A transaction is in the log a moment before its rows show. Its GTID must not be missed, so
   * those are read after it.
   */
  @Override
  public LogPosition settle(List<SourceName> tables, Cancellation cancellation) {
    LogPosition end = end(true).position();
    awaitCommits(cancellation);
    String gtids = end(true).position().gtids();
    awaitCommits(cancellation);
    return new LogPosition(end.log(), end.file(), end.offset(), 0, gtids, null);
  }

  /** Waits until all that the log has now is visible. */
  private void awaitCommits(Cancellation cancellation) {
    Status start = queries.ask(Binlog::status);
    LogPosition last = start.end().position();
    for (int advances = 0; advances < ENOUGH_ADVANCES && !isVisible(start); ) {
      cancellation.pause(PAUSE);
      LogPosition now = end(true).position();
      advances += now.equals(last) ? 0 : 1;
      last = now;
    }
  }

  private boolean isVisible(Status log) {
    if (!log.isMariaDb()) {
      return queries.one("SELECT @@global.gtid_owned AS owned").text("owned").isEmpty()
          && queries
                  .one("SHOW GLOBAL STATUS LIKE 'Ongoing_anonymous_transaction_count'")
                  .number("Value")
              == 0;
    }
    // Outside a transaction, these are the position of the last commit that is over.
    Map<String, String> shown =
        queries.rows("SHOW STATUS LIKE 'binlog\\_snapshot\\_%'").stream()
            .collect(toMap(row -> row.text("Variable_name"), row -> row.text("Value")));
    LogPosition end = log.end().position();
    return isAtOrAfter(
        new LogPosition(
            end.log(),
            shown.getOrDefault("Binlog_snapshot_file", end.file()),
            Long.parseLong(shown.getOrDefault("Binlog_snapshot_position", "0")),
            0,
            "",
            null),
        end);
  }

  @Override
  public boolean covers(LogPosition position, LogPosition other) {
    boolean isSameServer = !position.log().isEmpty() && position.log().equals(other.log());
    return isSameServer
        ? isAtOrAfter(position, other)
        : Gtids.contain(position.gtids(), other.gtids());
  }

  /** A file's number has six digits, until it needs more. */
  static boolean isAtOrAfter(LogPosition position, LogPosition other) {
    return Comparator.<LogPosition>comparingInt(one -> one.file().length())
            .thenComparing(LogPosition::file)
            .thenComparingLong(LogPosition::offset)
            .compare(position, other)
        >= 0;
  }

  @Override
  public Optional<String> whyExpired(LogPosition position) {
    LogPosition from = position.restart();
    Request request = new Request();
    try {
      LogPosition end = request.status.end().position();
      boolean isSameServer = from.log().equals(end.log());
      if (!covers(end, position)) {
        return Optional.of(
            isSameServer
                ? "the source's log ends before it, as after a restore or a reset"
                : "the source is now another server, whose GTIDs do not show that it has the same"
                    + " transactions");
      }
      List<BinlogEvent> first = new ArrayList<>();
      request.read(from, false, event -> first.add(event) && first.size() < 3, new Cancellation());
      boolean isOtherFile =
          isSameServer
              && from.fileCreated() != 0
              && first.stream()
                  .filter(event -> event.type() == BinlogEvent.Type.FORMAT)
                  .limit(1)
                  .anyMatch(format -> format.seconds() != from.fileCreated());
      return Optional.of("the source's log has started again").filter(_ -> isOtherFile);
    } catch (SQLException e) {
      if (e.getErrorCode() == BinlogConnection.NOT_IN_LOG) {
        return Optional.of("that part of the source's log has expired");
      }
      throw queries.explain(e);
    }
  }

  @Override
  public void read(LogPosition from, Subscribers subscribers, Cancellation cancellation) {
    Request request = new Request();
    BinlogDelivery delivery =
        new BinlogDelivery(
            subscribers,
            request.status.isMySql5(),
            catalog::fold,
            (table, position) -> tableAt(table, position, cancellation));
    try (BinlogTransactions transactions = request.gathering(from, delivery)) {
      request.read(
          from,
          true,
          event -> {
            while (subscribers.areBehind()) {
              cancellation.pause(PAUSE);
            }
            transactions.accept(event);
            return true;
          },
          cancellation);
      throw new SQLException("the server ended its log", "08S01");
    } catch (SQLException e) {
      throw queries.explain(
          e.getErrorCode() == BinlogConnection.NOT_IN_LOG
              ? new SQLException(e.getMessage(), "08S01")
              : e);
    }
  }

  /** The catalog shows the table as it was at a position if the log has no DDL on it since. */
  private Optional<LoggedTable> tableAt(
      SourceName name, LogPosition position, Cancellation cancellation) {
    LoggedTable table;
    try {
      table = catalog.describe(name);
    } catch (Problem e) {
      if (e.code().isPassing()) {
        throw e;
      }
      return Optional.empty();
    }
    DdlSearch search = new DdlSearch(name, catalog::fold);
    Request request = new Request();
    try (BinlogTransactions transactions = request.gathering(position, search)) {
      BooleanSupplier isOver =
          () ->
              search.hasFound() || covers(transactions.position(), request.status.end().position());
      request.read(
          position,
          false,
          event -> {
            transactions.accept(event);
            return !isOver.getAsBoolean();
          },
          cancellation);
      if (!isOver.getAsBoolean()) {
        throw new SQLException("the server ended its log", "08S01");
      }
      return search.hasFound() ? Optional.empty() : Optional.of(table);
    } catch (SQLException e) {
      throw queries.explain(e);
    }
  }

  /** A request for the log of whichever server the connection's URL leads to now. */
  private final class Request {
    private final Status status;
    private final BinlogConnection connection;

    Request() {
      try (SourceQueries server = queries.another()) {
        status = server.ask(Binlog::status);
        connection = server.ask(BinlogConnection::new);
      }
    }

    BinlogTransactions gathering(LogPosition from, BinlogTransactions.Receiver receiver) {
      return new BinlogTransactions(
          from, status.end().position(), status.isMariaDb(), receiver, scratches);
    }

    void read(
        LogPosition from, boolean waits, Predicate<BinlogEvent> handler, Cancellation cancellation)
        throws SQLException {
      connection.read(
          from, !from.log().equals(status.end().position().log()), waits, handler, cancellation);
    }
  }

  @Override
  public void close() {
    queries.close();
    catalogQueries.close();
  }
}
