package io.zipper.follow;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import io.zipper.history.Origin;
import io.zipper.history.plan.Plan;
import io.zipper.history.plan.Planner;
import io.zipper.history.plan.StagedBatch;
import io.zipper.history.plan.Write;
import io.zipper.history.pull.HardDeletes;
import io.zipper.load.Guards;
import io.zipper.problem.Code;
import io.zipper.progress.Progress;
import io.zipper.run.Outcome;
import io.zipper.run.RunContext;
import io.zipper.run.RunRequest;
import io.zipper.stage.Staged;
import io.zipper.table.Batch;
import io.zipper.table.BusinessDate;
import io.zipper.table.DateRange;
import io.zipper.table.FollowState;
import io.zipper.table.Table;
import io.zipper.warehouse.Reading;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Writes a snapshot as the full batch of the present date, and the position from which the log is
 * then read.
 */
record StartJob(Snapshot snapshot, Set<Code> lifted) implements RunRequest.Job {

  BusinessDate date(Table table) {
    BusinessDate today = table.timeline().dateOf(snapshot.taken());
    return table
        .followState()
        .map(FollowState::latest)
        .orElse(today)
        .max(table.batches().horizon().orElse(today))
        .max(today);
  }

  @Override
  public Outcome run(RunContext context) {
    Reading warehouse = context.warehouse();
    Table table =
        snapshot
            .fittedTo(context.table())
            .filter(stored -> stored.followState().filter(state -> state.gap() == null).isEmpty())
            .orElseThrow(() ->
                Code.INTERRUPTED.because(
                    "The table was changed while its snapshot was read. Zipper takes another."));
    BusinessDate date = date(table);
    table.checkWritable(DateRange.of(date), Instant.now());
    table.followState().ifPresent(state -> context.progress().warn(gapAfter(state, table)));
    if (table.followState().isEmpty() && !table.batches().stream().followed().isEmpty()) {
      context
          .progress()
          .warn(
              "There is a gap: the table was not followed after %s. This new snapshot has the result of the changes since, and not each of them."
                  .formatted(table.show(table.batches().stream().followed().getLast().to())));
    }
    Staged staged = snapshot.staged(warehouse, table, date, context.progress());
    context.progress().enter(Progress.Phase.COMPARING);
    StagedBatch batch =
        table.definition().detectsHardDeletes()
            ? staged.batch()
            : new HardDeletes(warehouse, staged.table(), date, false).ignoredBy(staged.batch());
    List<String> shards =
        Snapshots.shardsAmong(
            table,
            snapshot.logs().entrySet().stream()
                .collect(toMap(Map.Entry::getKey, log -> log.getValue().tables())));
    Write write =
        new Write(
            started(staged.table(), date).withShards(shards),
            Write.Mode.FULL,
            DateRange.of(date),
            Origin.FULL_PULL,
            batch);
    Plan plan = Planner.plan(warehouse, write);
    Guards guards = new Guards(warehouse, context.progress(), lifted);
    guards.shardsAre(shards);
    guards.limitChange(plan.effect(), date);
    guards.wholeTableHas(batch.summary().rows(), plan.lostKeys());
    guards.afterPlanning(write, plan.lostKeys());
    return context.commit(plan.change(), new Outcome(plan.counts(), plan.effect()));
  }

  private static String gapAfter(FollowState state, Table table) {
    return ("There is a gap: the log could not be read on from %s, since %s. This new snapshot has"
            + " the result of the changes from %s until now, and not each of them. The dates in"
            + " between are not loaded.")
        .formatted(
            state.logs().values().stream()
                .map(log -> log.position().toString())
                .collect(joining(" and ")),
            state.gap(),
            table.show(state.latest()));
  }

  private Table started(Table table, BusinessDate date) {
    Table read = table.followState().map(state -> table.readUpTo(state.latest())).orElse(table);
    Batch whole = new Batch(true, true, true, false, false, table.lastColumnId(), null, null);
    return read.with(read.batches().with(Map.of(date, whole)).caughtUpTo(date))
        .following(FollowState.starting(snapshot.logs(), date));
  }
}
