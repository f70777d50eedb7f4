package io.zipper.follow;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.zipper.local.LocalEngine;
import io.zipper.local.LocalSession;
import io.zipper.problem.Code;
import io.zipper.problem.Problem;
import io.zipper.progress.Progress;
import io.zipper.source.jdbc.Pull;
import io.zipper.source.jdbc.Sources;
import io.zipper.source.log.SourceLog;
import io.zipper.sql.Cancellation;
import io.zipper.stage.RawRows;
import io.zipper.table.DateRange;
import io.zipper.table.Definition;
import io.zipper.table.FollowState;
import io.zipper.table.LogPosition;
import io.zipper.table.LoggedTable;
import io.zipper.table.Shard;
import io.zipper.table.SourceDdl;
import io.zipper.table.Table;
import java.time.Clock;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.springframework.stereotype.Component;

/** Reads snapshots. That takes no table's turn, so the log is followed meanwhile. */
@Component
class Snapshots {
  private static final int AT_ONCE = 2;
  private static final int MOST_TRIES = 5;

  private final SourceLogs logs;
  private final Sources sources;
  private final LocalEngine localEngine;
  private final Clock clock;
  private final Map<List<String>, Semaphore> turns = new ConcurrentHashMap<>();

  Snapshots(SourceLogs logs, Sources sources, LocalEngine localEngine, Clock clock) {
    this.logs = logs;
    this.sources = sources;
    this.localEngine = localEngine;
    this.clock = clock;
  }

  /** The table's source tables as they are now, by connection. */
  Map<String, List<LoggedTable>> describe(Table table) {
    return requireNonNull(table.definition().source()).connections().stream()
        .collect(
            toMap(
                connection -> connection,
                connection -> logs.of(connection).describe(table.definition())));
  }

  /** Has the table's changes logged from now on, or refuses it. */
  void subscribe(FollowedTable table, Cancellation cancellation) {
    Definition definition = table.table().definition();
    for (String connection : table.connections()) {
      SourceLog log = logs.of(connection);
      log.check(definition);
      log.retention().ifPresent(retention -> retention.add(definition, cancellation));
    }
  }

  /** The labels of a table's shards among those tables. */
  static List<String> shardsAmong(Table table, Map<String, List<LoggedTable>> tables) {
    return tables.entrySet().stream()
        .filter(_ -> table.definition().hasShards())
        .flatMap(
            own -> own.getValue().stream().map(shard -> Shard.label(own.getKey(), shard.name())))
        .toList();
  }

  /** Does work with a snapshot, whose files last until that ends. */
  <T> T take(FollowedTable followed, Progress progress, Function<Snapshot, T> work) {
    Semaphore turn =
        turns.computeIfAbsent(followed.connections(), _ -> new Semaphore(AT_ONCE, true));
    turn.acquireUninterruptibly();
    try {
      progress.cancellation().check();
      if (followed.readable().isEmpty()) {
        subscribe(followed, progress.cancellation());
      }
      for (int tries = 0; tries < MOST_TRIES; tries++) {
        Table table = followed.table();
        Map<String, List<LoggedTable>> tables = describe(table);
        Map<String, LogPosition> starts = new HashMap<>();
        tables.forEach((connection, own) ->
            starts.put(
                connection,
                logs.of(connection)
                    .settle(
                        own.stream().map(LoggedTable::name).toList(), progress.cancellation())));
        try (LocalSession local = localEngine.open(progress.cancellation())) {
          Optional<Snapshot> snapshot = read(table, tables, starts, local, progress);
          if (snapshot.isPresent()) {
            return work.apply(snapshot.get());
          }
        }
      }
      throw Code.BUSY.because(
          "The source's table keeps being altered. Zipper tries again by itself.");
    } finally {
      turn.release();
    }
  }

  /** Nothing, if DDL came between. */
  private Optional<Snapshot> read(
      Table table,
      Map<String, List<LoggedTable>> tables,
      Map<String, LogPosition> starts,
      LocalSession local,
      Progress progress) {
    Table redefined = afterDdl(table, tables);
    Instant taken = clock.instant();
    BooleanSupplier isUnaltered = () -> columnsOf(describe(table)).equals(columnsOf(tables));
    RawRows rows;
    try {
      rows =
          sources.read(
              new Pull(redefined.definition(), DateRange.of(table.timeline().dateOf(taken))),
              local,
              progress,
              view -> view.rows(null).rows());
    } catch (Problem e) {
      progress.cancellation().check();
      if (isUnaltered.getAsBoolean()) {
        throw e;
      }
      return Optional.empty();
    }
    Map<String, FollowState.Log> places = new HashMap<>();
    starts.forEach((connection, start) ->
        places.put(
            connection,
            new FollowState.Log(
                logs.readerOf(connection),
                start,
                logs.of(connection).end(true).position(),
                requireNonNull(tables.get(connection)))));
    return Optional.of(new Snapshot(table, SourceDdl.Redefined.in(redefined), places, rows, taken))
        .filter(_ -> isUnaltered.getAsBoolean());
  }

  private static Set<List<?>> columnsOf(Map<String, List<LoggedTable>> tables) {
    return tables.values().stream()
        .flatMap(List::stream)
        .<List<?>>map(table -> List.of(table.name(), table.identity(), table.columns()))
        .collect(toSet());
  }

  /** The table after the DDL that lies between its state and what the catalog shows now. */
  private static Table afterDdl(Table table, Map<String, List<LoggedTable>> tables) {
    Table next = table;
    for (Map.Entry<String, FollowState.Log> log :
        table.followState().map(FollowState::logs).orElse(Map.of()).entrySet()) {
      for (LoggedTable before : log.getValue().tables()) {
        for (LoggedTable now : tables.getOrDefault(log.getKey(), List.of())) {
          next =
              now.name().equals(before.name())
                  ? SourceDdl.follow(
                      next, before.columnNames(), now.columnNames(), before.renamesIn(now))
                  : next;
        }
      }
    }
    return next;
  }
}
