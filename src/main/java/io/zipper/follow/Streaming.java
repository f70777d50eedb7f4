package io.zipper.follow;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import io.zipper.follow.capture.Capture;
import io.zipper.follow.capture.ChangesWrite;
import io.zipper.history.plan.Plan;
import io.zipper.history.plan.Planner;
import io.zipper.load.Guards;
import io.zipper.problem.Code;
import io.zipper.problem.Problem;
import io.zipper.progress.Progress;
import io.zipper.source.log.LogGap;
import io.zipper.source.log.SourceLog;
import io.zipper.sql.SqlFailure;
import io.zipper.table.FollowState;
import io.zipper.table.LoggedTable;
import io.zipper.table.Table;
import io.zipper.table.TableName;
import io.zipper.warehouse.Reading;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;

/** One {@link Capture} while it runs, and the commits of what it gathers. */
final class Streaming implements AutoCloseable {
  private final Capture capture;
  private final Map<String, IdlePositions> idle;
  private final FollowCommits commits;
  private final BiConsumer<FollowedTable, Problem> halt;

  /** Each table as this capture must find it, if it is to go on from there. */
  private final Map<TableName, Basis> bases = new HashMap<>();

  private boolean isOutdated;

  private record Basis(FollowedTable followed, Table table) {
    /** A sync may change the state's other parts at any time. */
    boolean holdsFor(Table stored) {
      FollowState state = table.followState().orElseThrow();
      return stored.definition().equals(table.definition())
          && stored
              .followState()
              .filter(now ->
                  now.gap() == null
                      && now.serial() == state.serial()
                      && sourceTables(now).equals(sourceTables(state)))
              .isPresent();
    }

    private static Map<String, List<LoggedTable>> sourceTables(FollowState state) {
      return state.logs().keySet().stream()
          .collect(toMap(connection -> connection, connection -> state.log(connection).tables()));
    }
  }

  Streaming(
      Capture capture,
      Map<FollowedTable, Table> tables,
      Map<String, IdlePositions> idle,
      FollowCommits commits,
      BiConsumer<FollowedTable, Problem> halt) {
    this.capture = capture;
    this.idle = idle;
    this.commits = commits;
    this.halt = halt;
    tables.forEach((followed, table) -> bases.put(table.name(), new Basis(followed, table)));
  }

  Capture capture() {
    return capture;
  }

  /** Whether it reads for just these tables, each as it is now. */
  boolean serves(List<FollowedTable> tables) {
    return !isOutdated
        && capture.failure().isEmpty()
        && tables.size() == bases.size()
        && new HashSet<>(tables).containsAll(bases.values().stream().map(Basis::followed).toList())
        && bases.values().stream().allMatch(basis -> basis.holdsFor(basis.followed().table()));
  }

  /**
   * Gives up what has gathered for tables that were dropped or halted, which must not hold up the
   * others.
   */
  void forgetAllBut(Collection<FollowedTable> tables) {
    bases
        .values()
        .removeIf(basis -> basis.followed().isHalted() || !tables.contains(basis.followed()));
  }

  /**
   * Commits what has gathered, and says whether it could. If that throws, it is lost to this
   * capture, which must be replaced.
   *
   * @param onlyIdle it only notes how far the tables without changes have got
   */
  boolean commit(Map<String, SourceLog.End> ends, boolean onlyIdle) {
    try (Capture.Cut cut = capture.cut(ends, onlyIdle)) {
      Map<FollowedTable, Capture.Gathered> changed = new LinkedHashMap<>();
      boolean isWhole = !cut.isTorn();
      for (Capture.Gathered gathered : cut.tables()) {
        Basis basis = bases.get(gathered.table());
        if (basis == null) {
          continue;
        }
        if (gathered.refusal() != null) {
          giveUp(basis.followed(), gathered.refusal());
        } else if (!basis.holdsFor(basis.followed().table())) {
          // A transaction is committed for all of its tables or for none, and one that seems idle
          // may have a new shard.
          isOutdated = true;
          isWhole &= gathered.changes() == null;
        } else if (gathered.changes() == null) {
          gathered
              .logs()
              .forEach((connection, log) ->
                  requireNonNull(idle.get(connection))
                      .pass(
                          gathered.table(),
                          basis.table().followState().orElseThrow(),
                          log.position()));
          basis.followed().reached(cut.through());
        } else {
          changed.put(basis.followed(), gathered);
        }
      }
      if (isWhole) {
        write(changed, cut.through());
      } else {
        isOutdated = true;
        bases.clear();
      }
      return !isOutdated;
    }
  }

  private void write(Map<FollowedTable, Capture.Gathered> changed, Instant through) {
    commits
        .commit(
            changed.keySet(),
            (table, stored) -> plan(table, requireNonNull(changed.get(table)), stored))
        .forEach((table, part) -> {
          bases.put(table.name(), new Basis(table, part.change().table()));
          table.reached(through);
        });
  }

  private Optional<FollowCommits.Planned> plan(
      FollowedTable table, Capture.Gathered gathered, Reading stored) {
    Basis basis = bases.get(table.name());
    if (basis == null) {
      return Optional.empty();
    }
    if (!basis.holdsFor(stored.table())) {
      table.refresh(() -> Optional.of(stored.table()));
      throw Code.INTERRUPTED.because(
          "The table was changed while its log was read. Zipper reads that part again.");
    }
    try {
      return Optional.of(plan(gathered, stored, table.lifted()));
    } catch (LogGap gap) {
      return Optional.of(
          FollowCommits.Planned.of(
              stored
                  .table()
                  .following(stored.table().followState().orElseThrow().broken(gap.reason()))));
    } catch (RuntimeException e) {
      if (SqlFailure.lackedMemory(e)) {
        throw e;
      }
      Problem problem = Problem.from(e);
      if (problem.code().isPassing() && table.error().isEmpty()) {
        // Only if it fails again do the others go on without it.
        table.fail(problem, false);
        throw problem;
      }
      giveUp(table, problem);
      return Optional.empty();
    }
  }

  private static FollowCommits.Planned plan(
      Capture.Gathered gathered, Reading stored, Set<Code> lifted) {
    Progress progress = new Progress();
    ChangesWrite.Result result =
        new ChangesWrite(stored, requireNonNull(gathered.changes()), progress)
            .reaching(gathered.logs());
    if (result.write().isEmpty()) {
      return FollowCommits.Planned.of(result.table());
    }
    Plan plan = Planner.plan(stored, result.write().get());
    new Guards(stored, progress, lifted)
        .limitChange(plan.effect(), result.write().get().dates().to());
    return new FollowCommits.Planned(plan.change(), plan.counts());
  }

  private void giveUp(FollowedTable table, Problem problem) {
    bases.remove(table.name());
    halt.accept(table, problem);
  }

  @Override
  public void close() {
    capture.close();
  }
}
