package io.zipper.follow;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.zipper.local.LocalEngine;
import io.zipper.problem.Problem;
import io.zipper.run.Notes;
import io.zipper.run.Runner;
import io.zipper.settings.Settings;
import io.zipper.source.log.SourceLog;
import io.zipper.table.Definition;
import io.zipper.table.Table;
import io.zipper.table.TableName;
import java.time.Clock;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Component;

/**
 * The followers of the instance that does the following: one for each connection, or set of them
 * that share a table.
 */
@Component
class Followers {
  private static final Logger LOG = LoggerFactory.getLogger(Followers.class);

  private final SourceLogs logs;
  private final Snapshots snapshots;
  private final FollowCommits commits;
  private final Notes notes;
  private final LocalEngine localEngine;
  private final Settings settings;
  private final Clock clock;
  private final Map<Set<String>, Routine> routines = new ConcurrentHashMap<>();

  Followers(
      SourceLogs logs,
      Snapshots snapshots,
      FollowCommits commits,
      Notes notes,
      LocalEngine localEngine,
      Settings settings,
      Clock clock) {
    this.logs = logs;
    this.snapshots = snapshots;
    this.commits = commits;
    this.notes = notes;
    this.localEngine = localEngine;
    this.settings = settings;
    this.clock = clock;
  }

  /**
   * Follows just these tables from now on. Those that it already follows are read again if they
   * differ.
   */
  synchronized void follow(Collection<Table> tables) {
    Map<Set<String>, List<Table>> wanted = byConnections(tables);
    for (Set<String> connections : List.copyOf(routines.keySet())) {
      if (!wanted.containsKey(connections)) {
        requireNonNull(routines.remove(connections)).close();
      }
    }
    wanted.forEach((connections, own) -> {
      Routine known = routines.get(connections);
      Routine routine = known == null ? newRoutine(connections, own) : known;
      assign(routine.follower(), own);
      if (known == null) {
        routines.put(connections, routine);
        routine.start();
      }
    });
  }

  private static Map<Set<String>, List<Table>> byConnections(Collection<Table> tables) {
    Map<Set<String>, List<Table>> groups = new HashMap<>();
    for (Table table : tables) {
      Set<String> connections =
          new TreeSet<>(requireNonNull(table.definition().source()).connections());
      List<Table> own = new ArrayList<>(List.of(table));
      for (Set<String> other : List.copyOf(groups.keySet())) {
        if (!Collections.disjoint(other, connections)) {
          connections.addAll(other);
          own.addAll(groups.remove(other));
        }
      }
      groups.put(connections, own);
    }
    return groups;
  }

  private Routine newRoutine(Set<String> connections, List<Table> tables) {
    tables.forEach(table -> table.followState().ifPresent(logs::recall));
    FollowedLogs own =
        new FollowedLogs(
            connections, logs, notes, localEngine::newScratch, settings.follow(), clock);
    return new Routine(
        new Follower(own, commits, settings.followInterval(), clock), snapshots, commits);
  }

  private void assign(Follower follower, List<Table> tables) {
    Set<TableName> names = tables.stream().map(Table::name).collect(toSet());
    List<FollowedTable> gone =
        follower.tables().values().stream().filter(table -> !names.contains(table.name())).toList();
    gone.forEach(table -> requireNonNull(follower.tables().remove(table.name())).abandon());
    tables.forEach(table ->
        follower.tables().computeIfAbsent(table.name(), _ -> new FollowedTable(table, clock)));
    if (!gone.isEmpty()) {
      Runner.quietly(
          "take the table out of the log",
          () -> follower.logs().keepOnly(follower.tables().values()));
    }
  }

  /**
   * Reads a table again, which someone else has written. A new definition may mend what had stopped
   * it.
   */
  void refresh(TableName name) {
    find(name)
        .ifPresent(found -> {
          FollowedTable table = found.table();
          Definition before = table.table().definition();
          commits.refresh(table);
          if (!table.table().definition().equals(before)) {
            table.cancelSnapshot();
            table.clear();
            table.resume();
          }
        });
  }

  /** A table that is being followed, and by whom. */
  record Found(Routine routine, FollowedTable table) {
    FollowStatus status() {
      return routine.follower().status(table);
    }
  }

  Optional<Found> find(TableName name) {
    return routines.values().stream()
        .flatMap(routine ->
            Stream.ofNullable(routine.follower().tables().get(name))
                .map(table -> new Found(routine, table)))
        .findFirst();
  }

  /**
   * Drops what Zipper keeps in those sources that it no longer follows, and returns the ones that
   * did not answer.
   */
  synchronized Set<String> release(Collection<String> connections) {
    Set<String> unreleased = new HashSet<>();
    for (String connection : connections) {
      try {
        if (routines.keySet().stream().noneMatch(followed -> followed.contains(connection))) {
          logs.of(connection).retention().ifPresent(SourceLog.Retention::drop);
          logs.of(connection).close();
        }
      } catch (Problem e) {
        LOG.warn("Could not drop the slot in {}: {}", connection, e.code().slug());
        unreleased.add(connection);
      }
    }
    return unreleased;
  }
}
