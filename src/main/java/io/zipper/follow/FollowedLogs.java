package io.zipper.follow;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.zipper.follow.capture.Capture;
import io.zipper.local.Scratch;
import io.zipper.problem.Problem;
import io.zipper.run.Notes;
import io.zipper.settings.Settings;
import io.zipper.source.log.SourceLog;
import io.zipper.table.FollowState;
import io.zipper.table.LogPosition;
import io.zipper.table.Table;
import io.zipper.table.TableName;
import java.time.Clock;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The logs of one {@link Follower}, and where its tables stand in them. */
final class FollowedLogs {
  private final Map<String, SourceLog> logs = new TreeMap<>();
  private final Map<String, IdlePositions> idle = new HashMap<>();
  private final Map<String, String> catalogVersions = new HashMap<>();
  private final Supplier<Scratch> scratches;
  private final long keepForStopped;
  private final Clock clock;

  FollowedLogs(
      Set<String> connections,
      SourceLogs sourceLogs,
      Notes notes,
      Supplier<Scratch> scratches,
      Settings.Follow settings,
      Clock clock) {
    for (String connection : connections) {
      logs.put(connection, sourceLogs.of(connection));
      idle.put(connection, new IdlePositions(connection, notes));
    }
    this.scratches = scratches;
    this.keepForStopped = settings.keepForStopped().toBytes();
    this.clock = clock;
  }

  Set<String> connections() {
    return logs.keySet();
  }

  SourceLog of(String connection) {
    return requireNonNull(logs.get(connection));
  }

  private IdlePositions idleIn(String connection) {
    return requireNonNull(idle.get(connection));
  }

  Map<String, SourceLog.End> ends(boolean exact) {
    return connections().stream()
        .collect(toMap(connection -> connection, connection -> of(connection).end(exact)));
  }

  /** The state with the latest positions that are known for it. */
  private FollowState latest(TableName table, FollowState state) {
    return state.with((connection, log) ->
        new FollowState.Log(
            log.reader(), idleIn(connection).of(table, state), log.snapshotEnd(), log.tables()));
  }

  @Nullable String positionOf(FollowedTable table) {
    return table
        .readable()
        .map(state ->
            new TreeMap<>(latest(table.name(), state).logs())
                .values().stream().map(log -> log.position().toString()).collect(joining(", ")))
        .orElse(null);
  }

  /** The tables that cannot go on from their positions, each with the reason. */
  Map<TableName, String> expired(List<FollowedTable> tables) {
    Map<TableName, String> expired = new HashMap<>();
    Map<List<?>, Optional<String>> asked = new HashMap<>();
    for (FollowedTable table : tables) {
      table
          .readable()
          .ifPresent(state ->
              latest(table.name(), state)
                  .logs()
                  .forEach((connection, log) ->
                      asked
                          .computeIfAbsent(
                              List.of(connection, log.position()),
                              _ -> of(connection).whyExpired(log.position()))
                          .ifPresent(reason -> expired.put(table.name(), reason))));
    }
    return expired;
  }

  /** Starts to read each log from the earliest position that any of the tables has in it. */
  Streaming stream(
      List<FollowedTable> tables,
      Map<String, SourceLog.End> ends,
      FollowCommits commits,
      BiConsumer<FollowedTable, Problem> halt) {
    Map<FollowedTable, Table> readers = new HashMap<>();
    Map<String, Capture.Start> starts = new HashMap<>();
    for (FollowedTable followed : tables) {
      Table table = followed.table();
      table
          .followState()
          .map(state -> latest(table.name(), state))
          .ifPresent(state -> {
            readers.put(followed, table.following(state));
            state
                .logs()
                .forEach((connection, log) ->
                    starts.merge(
                        connection,
                        new Capture.Start(of(connection), log.position().restart()),
                        (one, other) -> one.log().covers(one.from(), other.from()) ? other : one));
          });
    }
    for (String connection : connections()) {
      if (!starts.containsKey(connection) && keeps(connection, ends)) {
        starts.put(
            connection,
            new Capture.Start(of(connection), requireNonNull(ends.get(connection)).position()));
      }
    }
    return new Streaming(
        new Capture(starts, List.copyOf(readers.values()), scratches, clock),
        readers,
        idle,
        commits,
        halt);
  }

  /**
   * Whether a source has a slot that the capture does not read, and which would keep all that the
   * source writes.
   */
  boolean keepUnread(Capture capture, Map<String, SourceLog.End> ends) {
    return connections().stream()
        .anyMatch(connection -> capture.position(connection).isEmpty() && keeps(connection, ends));
  }

  private boolean keeps(String connection, Map<String, SourceLog.End> ends) {
    return of(connection).retention().isPresent()
        && of(connection).whyExpired(requireNonNull(ends.get(connection)).position()).isEmpty();
  }

  /**
   * Saves the idle tables' positions, and lets each source drop the log that no table would ask for
   * after a kill.
   */
  void confirm(Collection<FollowedTable> tables, Capture capture) {
    Set<TableName> names = tables.stream().map(FollowedTable::name).collect(toSet());
    logs.forEach((connection, log) -> {
      idleIn(connection).save(names);
      Optional<LogPosition> read = capture.position(connection);
      if (read.isPresent() && tables.stream().noneMatch(FollowedTable::isStarting)) {
        log.retention()
            .ifPresent(retention -> retention.confirm(earliest(connection, tables, read.get())));
      }
    });
  }

  private LogPosition earliest(
      String connection, Collection<FollowedTable> tables, LogPosition read) {
    LogPosition earliest = read;
    for (FollowedTable table : tables) {
      Optional<LogPosition> needed =
          table
              .readable()
              .filter(state -> state.logs().containsKey(connection))
              .map(state -> idleIn(connection).savedOf(table.name(), state))
              .filter(position ->
                  !table.isHalted() || read.offset() - position.offset() <= keepForStopped);
      earliest =
          needed.isPresent() && of(connection).covers(earliest, needed.get())
              ? needed.get()
              : earliest;
    }
    return earliest;
  }

  /**
   * Has the tables compared with their sources' catalogs, if there has been DDL that no log holds.
   */
  void watchCatalogs(Collection<FollowedTable> tables) {
    logs.forEach((connection, log) -> {
      String version =
          log.catalogVersion(
              tables.stream().anyMatch(table -> table.table().definition().hasShards()));
      if (!version.equals(catalogVersions.getOrDefault(connection, ""))) {
        tables.forEach(table -> table.awaitCheck(true));
        keepOnly(tables);
        catalogVersions.put(connection, version);
      }
    });
  }

  /** Takes the tables out of the logs that are no longer followed. */
  void keepOnly(Collection<FollowedTable> tables) {
    logs.forEach((connection, log) ->
        log.retention()
            .ifPresent(retention ->
                retention.keepOnly(
                    tables.stream()
                        .filter(table -> table.connections().contains(connection))
                        .map(table -> table.table().definition())
                        .toList())));
  }

  void hangUp() {
    logs.values().forEach(SourceLog::close);
  }
}
