package io.zipper.follow;

import io.zipper.load.Guards;
import io.zipper.problem.Code;
import io.zipper.problem.Problem;
import io.zipper.run.Outcome;
import io.zipper.run.Run;
import io.zipper.sql.Cancellation;
import io.zipper.table.Counts;
import io.zipper.table.DateRange;
import io.zipper.table.FollowState;
import io.zipper.table.LoggedTable;
import io.zipper.table.Table;
import io.zipper.table.TableName;
import io.zipper.table.Unlogged;
import io.zipper.table.Unlogged.Cause;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/**
 * Brings tables level with their sources: their first snapshot, all that the logs have, what the
 * logs lack, and the dates that are then complete. A caller may ask for it, and it is done unasked
 * whenever one of these is due.
 */
final class Sync {
  private static final int MOST_ROUNDS = 8;

  private final Follower follower;
  private final Snapshots snapshots;
  private final FollowCommits commits;
  private final Executor threads;
  private final Map<TableName, Problem> failures = new ConcurrentHashMap<>();

  private final Set<FollowedTable> failedHere = ConcurrentHashMap.newKeySet();

  Sync(Follower follower, Snapshots snapshots, FollowCommits commits, Executor threads) {
    this.follower = follower;
    this.snapshots = snapshots;
    this.commits = commits;
    this.threads = threads;
  }

  /**
   * Gives the problem of each table that did not get there. It throws if the sources cannot be read
   * at all.
   */
  Map<TableName, Problem> run(List<FollowedTable> tables, Set<Code> lifted) {
    follower.logs().ends(false);
    try {
      level(tables, lifted);
      // Another sync may have stopped a table meanwhile, for what its source no longer has.
      List<FollowedTable> overtaken =
          tables.stream()
              .filter(table ->
                  table.isHalted() && table.mayMendInSource() && !failedHere.contains(table))
              .toList();
      overtaken.forEach(table -> failures.remove(table.name()));
      level(overtaken, lifted);
      return failures;
    } finally {
      tables.stream().filter(_ -> !lifted.isEmpty()).forEach(table -> table.lift(Set.of()));
    }
  }

  private void level(List<FollowedTable> tables, Set<Code> lifted) {
    tables.forEach(table -> attempt(table, () -> resume(table, lifted)));
    List<FollowedTable> open = going(tables);
    for (int round = 0; !open.isEmpty(); round++) {
      if (round == MOST_ROUNDS) {
        throw Code.BUSY.because(
            "The source's tables keep being altered. Retry when that has ended.");
      }
      open = round(open);
    }
  }

  private void resume(FollowedTable table, Set<Code> lifted) {
    if (!lifted.isEmpty()) {
      table.lift(lifted);
    }
    if (table.isHalted()) {
      // Going back in the log holds up the other tables, so it must be worth a try.
      describe(table);
      if (lifted.contains(Code.FOLLOW_STOPPED)) {
        commits.amend(
            List.of(table),
            (stored, state) ->
                stored.following(
                    state.broken("it had stopped, and a sync with force skipped the rest")));
      }
      table.resume();
    }
  }

  /** Returns the tables that need another. */
  private List<FollowedTable> round(List<FollowedTable> tables) {
    eachAtOnce(tables.stream().filter(table -> table.readable().isEmpty()).toList(), this::start);
    if (going(tables).isEmpty()) {
      return List.of();
    }
    Instant reached = follower.catchUp();
    compareCatalogs(going(tables), reached);
    Set<FollowedTable> unsettled = ConcurrentHashMap.newKeySet();
    List<FollowedTable> lacking =
        going(tables).stream()
            .filter(table -> table.readable().map(FollowState::unlogged).isPresent())
            .toList();
    if (!lacking.isEmpty()) {
      // A row that was logged just before the DDL must not count as newer than the snapshot.
      follower.catchUp();
    }
    eachAtOnce(
        lacking,
        table -> {
          unsettled.add(table);
          if (reconcile(table, reached)) {
            unsettled.remove(table);
          }
        });
    going(tables).stream().filter(table -> table.readable().isEmpty()).forEach(unsettled::add);
    List<FollowedTable> level =
        going(tables).stream().filter(table -> !unsettled.contains(table)).toList();
    commits.amend(
        level,
        (table, state) ->
            state.gap() == null ? table.readUpTo(table.timeline().dateOf(reached)) : table);
    level.forEach(FollowedTable::clear);
    return going(List.copyOf(unsettled));
  }

  private void start(FollowedTable table) {
    table.snapshotting(progress -> {
      if (table.readable().isPresent()) {
        return true;
      }

      return snapshots.take(
          table,
          progress,
          snapshot -> {
            StartJob job = new StartJob(snapshot, table.lifted());
            commits.run(table, Run.Kind.FULL, DateRange.of(job.date(table.table())), job);
            return true;
          });
    });
  }

  /** The table's source tables, once any new shards among them are in the log. */
  private Map<String, List<LoggedTable>> describe(FollowedTable followed) {
    Table table = followed.table();
    Map<String, List<LoggedTable>> tables = snapshots.describe(table);
    List<String> shards = Snapshots.shardsAmong(table, tables);
    Guards.missingShards(table, shards)
        .filter(_ -> !followed.lifted().contains(Code.SHARD_MISSING))
        .ifPresent(cause -> {
          throw Guards.refusal(Code.SHARD_MISSING, cause);
        });
    if (table.replication().shards().containsAll(shards)) {
      return tables;
    }
    snapshots.subscribe(followed, new Cancellation());
    return snapshots.describe(table);
  }

  /** Notes the DDL that only a catalog shows. */
  private void compareCatalogs(List<FollowedTable> tables, Instant now) {
    Map<TableName, Map<String, List<LoggedTable>>> described = new HashMap<>();
    for (FollowedTable table : tables) {
      table.awaitCheck(false);
      attempt(table, () -> described.put(table.name(), describe(table)));
    }
    commits.amend(
        going(tables).stream().filter(table -> table.readable().isPresent()).toList(),
        (table, state) ->
            Optional.ofNullable(described.get(table.name()))
                .map(catalogs -> compared(table, state, catalogs, now))
                .orElse(table));
  }

  private static Table compared(
      Table table, FollowState state, Map<String, List<LoggedTable>> catalogs, Instant now) {
    FollowState next =
        state.with((connection, log) ->
            table.definition().hasShards()
                ? log.withShards(catalogs.getOrDefault(connection, List.of()))
                : log);
    for (Map.Entry<String, FollowState.Log> log : next.logs().entrySet()) {
      List<LoggedTable> catalog = catalogs.getOrDefault(log.getKey(), List.of());
      boolean isNoted =
          state.unlogged() != null
              && state.unlogged().wantsSnapshotAtOnce()
              && next.logs().equals(state.logs());
      if (log.getValue().misses(catalog)) {
        return table.following(
            state.broken("the source's table was replaced, or was not in the log for a time"));
      }
      if (!state.log(log.getKey()).tables().equals(catalog) && !isNoted) {
        next = next.lacking(Cause.ALTERED, table.timeline().dateOf(now));
      }
    }
    return table.following(next).withShards(Snapshots.shardsAmong(table, catalogs));
  }

  /**
   * Says whether the table now has all that its log lacked up to that time. A snapshot that another
   * sync took meanwhile may be too old for that.
   */
  private boolean reconcile(FollowedTable table, Instant reached) {
    return table.snapshotting(progress ->
        table.readable().map(FollowState::unlogged).isPresent()
            && snapshots.take(
                table,
                progress,
                snapshot -> {
                  Unlogged found =
                      snapshot.basis().followState().map(FollowState::unlogged).orElse(null);
                  follower.catchUp();
                  if (found == null || table.isHalted()) {
                    return false;
                  }
                  ReconcileJob job =
                      new ReconcileJob(snapshot, found, reached, table.lifted(), progress);
                  FollowCommits.Planned done =
                      commits.commit(List.of(table), (_, stored) -> job.plan(stored)).get(table);
                  if (done != null
                      && found.has(Cause.STATEMENT)
                      && !done.rows().equals(Counts.NONE)) {
                    commits.record(
                        table,
                        context -> {
                          context
                              .progress()
                              .warn(
                                  "The log had a write without its rows, as with"
                                      + " binlog_format=STATEMENT. A snapshot has found its result,"
                                      + " and the journal lacks it.");
                          return new Outcome(done.rows(), null);
                        });
                  }
                  return done != null;
                }));
  }

  /** Those that have neither failed nor stopped, and are still followed. */
  private List<FollowedTable> going(List<FollowedTable> tables) {
    for (FollowedTable table : tables) {
      if (table.isHalted()) {
        table.error().ifPresent(problem -> failures.putIfAbsent(table.name(), problem));
      } else if (table.isAbandoned()) {
        failures.putIfAbsent(
            table.name(),
            Code.INTERRUPTED.because("The table was dropped, or no longer follows that source."));
      }
    }
    return tables.stream().filter(table -> !failures.containsKey(table.name())).toList();
  }

  private void eachAtOnce(List<FollowedTable> tables, Consumer<FollowedTable> work) {
    tables.stream()
        .map(table ->
            CompletableFuture.runAsync(() -> attempt(table, () -> work.accept(table)), threads))
        .toList()
        .forEach(Problem::await);
  }

  private void attempt(FollowedTable table, Runnable work) {
    try {
      work.run();
    } catch (RuntimeException | Error e) {
      Problem problem = Problem.from(e);
      if (problem.code() == Code.INTERRUPTED && !table.isHalted()) {
        // The table was redefined, and the next round goes by that.
        return;
      }
      failures.put(table.name(), problem);
      failedHere.add(table);
      if (problem.code().isPassing()) {
        table.fail(problem, false);
      } else {
        follower.halt(table, problem);
      }
    }
  }
}
