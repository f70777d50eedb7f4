package io.zipper.follow;

import static java.util.Objects.requireNonNull;

import io.zipper.history.Layout;
import io.zipper.history.Origin;
import io.zipper.history.plan.Plan;
import io.zipper.history.plan.Planner;
import io.zipper.history.plan.StagedBatch;
import io.zipper.history.plan.Write;
import io.zipper.history.pull.Reconciliation;
import io.zipper.load.Guards;
import io.zipper.problem.Code;
import io.zipper.progress.Progress;
import io.zipper.stage.Staged;
import io.zipper.table.BusinessDate;
import io.zipper.table.DateRange;
import io.zipper.table.Effect;
import io.zipper.table.FollowState;
import io.zipper.table.LoggedTable;
import io.zipper.table.Table;
import io.zipper.table.Unlogged;
import io.zipper.table.Unlogged.Cause;
import io.zipper.warehouse.Reading;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Writes what a snapshot shows of the changes that a table's log lacks.
 *
 * @param found those that were known when it began
 * @param reached the log had then been read up to this time
 */
record ReconcileJob(
    Snapshot snapshot, Unlogged found, Instant reached, Set<Code> lifted, Progress progress) {

  /** Nothing, if DDL or a new definition has made the snapshot useless. */
  Optional<FollowCommits.Planned> plan(Reading warehouse) {
    Optional<Table> fitted = snapshot.fittedTo(warehouse.table());
    FollowState state = warehouse.table().replication().follow();
    if (fitted.isEmpty()
        || state == null
        || state.gap() != null
        || state.unlogged() == null
        || wasAltered(state)) {
      return Optional.empty();
    }
    BusinessDate date = found.since();
    Staged staged = snapshot.staged(warehouse, fitted.get(), date, progress);
    StagedBatch batch =
        new Reconciliation(warehouse, staged.table())
            .of(staged.batch(), snapshot.basis().revision(), date);
    Table table = staged.table().following(after(state, state.unlogged()));
    Optional<DateRange> dates = batch.rows().span(new Layout(table).dt());
    if (dates.isEmpty()) {
      return Optional.of(FollowCommits.Planned.of(table));
    }
    Write write =
        new Write(
            table.with(table.batches().withEvents(dates.get())),
            Write.Mode.OVERLAY,
            dates.get(),
            Origin.RECONCILED,
            batch);
    Plan plan = Planner.plan(warehouse, write);
    Guards guards = new Guards(warehouse, progress, lifted);
    // Nothing in the log asked for the rows to go that another table under the same name lacks.
    long lostKeys = found.has(Cause.SWAPPED) ? batch.summary().deletes() : 0;
    if (lostKeys > 0) {
      guards.wholeTableHas(batch.read(), lostKeys);
    }
    guards.afterPlanning(write, lostKeys);
    // A new column's default updates every key, and no bad write did that.
    boolean isDdl = found.has(Cause.ALTERED) && !found.has(Cause.SWAPPED);
    guards.limitChange(
        isDdl ? new Effect(0, 0, plan.effect().deleted()) : plan.effect(), dates.get().to());
    return Optional.of(new FollowCommits.Planned(plan.change(), plan.counts()));
  }

  /**
   * Whether the log has had DDL since the snapshot began, or the catalog shows that it has missed a
   * stretch.
   */
  private boolean wasAltered(FollowState state) {
    return Stream.of(Cause.ALTERED, Cause.SWAPPED)
            .anyMatch(cause ->
                !Objects.equals(
                    requireNonNull(state.unlogged()).times().get(cause), found.times().get(cause)))
        || state.logs().entrySet().stream()
            .anyMatch(log -> log.getValue().misses(described(log.getKey())));
  }

  private List<LoggedTable> described(String connection) {
    return requireNonNull(snapshot.logs().get(connection)).tables();
  }

  private FollowState after(FollowState state, Unlogged unlogged) {
    BusinessDate began = snapshot.basis().timeline().dateOf(reached);
    FollowState next =
        state
            .lacking(unlogged.after(found, began).orElse(null))
            .with((connection, log) ->
                new FollowState.Log(
                    log.reader(), log.position(), log.snapshotEnd(), described(connection)));
    // A foreign key that is new was not watched meanwhile.
    boolean cascadesAlike =
        state.logs().keySet().stream()
            .allMatch(connection ->
                cascades(state.log(connection)).equals(cascades(next.log(connection))));
    return cascadesAlike ? next : next.lacking(Cause.CASCADE, began);
  }

  private static List<LoggedTable.Cascade> cascades(FollowState.Log log) {
    return log.tables().stream().flatMap(table -> table.cascades().stream()).toList();
  }
}
