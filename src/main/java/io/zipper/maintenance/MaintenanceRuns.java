package io.zipper.maintenance;

import io.zipper.history.Change;
import io.zipper.history.Keys;
import io.zipper.history.Layout;
import io.zipper.history.StoredHistory;
import io.zipper.history.plan.WholeHistory;
import io.zipper.problem.Code;
import io.zipper.problem.Problem;
import io.zipper.progress.Progress;
import io.zipper.query.Literals;
import io.zipper.run.ActiveRun;
import io.zipper.run.Ledger;
import io.zipper.run.Outcome;
import io.zipper.run.Run;
import io.zipper.run.RunContext;
import io.zipper.run.RunRequest;
import io.zipper.run.Runner;
import io.zipper.sql.Relation;
import io.zipper.table.Batches;
import io.zipper.table.BusinessDate;
import io.zipper.table.Counts;
import io.zipper.table.DateRange;
import io.zipper.table.Table;
import io.zipper.warehouse.Reading;
import java.time.Clock;
import java.util.List;
import org.springframework.stereotype.Service;

/** Orders the runs that work on a table's whole history. */
@Service
class MaintenanceRuns {
  private final Runner runner;
  private final Ledger ledger;
  private final Reclaiming reclaiming;
  private final Clock clock;

  MaintenanceRuns(Runner runner, Ledger ledger, Reclaiming reclaiming, Clock clock) {
    this.reclaiming = reclaiming;
    this.runner = runner;
    this.ledger = ledger;
    this.clock = clock;
  }

  ActiveRun verify(Table table, String caller) {
    return runner.submit(
        new RunRequest(table, Run.Kind.VERIFY, null, false, caller, MaintenanceRuns::verify, null));
  }

  ActiveRun purge(Table table, BusinessDate date, String caller) {
    return runner.submit(
        new RunRequest(
            table,
            Run.Kind.PURGE,
            DateRange.of(date),
            false,
            caller,
            context -> purge(context, date),
            null));
  }

  ActiveRun erase(Table table, List<String> key, String caller) {
    return runner.submit(
        new RunRequest(
            table, Run.Kind.ERASE, null, false, caller, context -> erase(context, key), null));
  }

  ActiveRun erase(Table table, FilteredErasure erasure, String caller) {
    RunRequest.Job job =
        context ->
            erasure.run(
                context,
                clock.instant(),
                () -> {
                  reclaiming.noteErasure();
                  ledger.scrubAll(table.name());
                });
    return runner.submit(
        new RunRequest(table, Run.Kind.ERASE, null, erasure.dryRun(), caller, job, null));
  }

  private static Outcome verify(RunContext context) {
    context.progress().enter(Progress.Phase.CHECKING);
    List<String> findings = WholeHistory.verify(context.warehouse());
    if (!findings.isEmpty()) {
      throw Code.HISTORY_DAMAGED.because(
          String.join(" ", findings)
              + " The tables were changed from outside Zipper. Restore a backup.");
    }
    long versions = context.table().size().versions();
    return new Outcome(new Counts(versions, 0, 0, 0, versions), null);
  }

  private Outcome purge(RunContext context, BusinessDate date) {
    Table table = context.table();
    Batches batches =
        new StoredHistory(context.warehouse())
            .withTrueNewestEvent(table.batches(), BusinessDate.OPEN);
    if (batches.horizon().isEmpty()
        || (batches.purgedThrough() != null && !date.isAfter(batches.purgedThrough()))) {
      context.progress().warn("There is nothing left to purge through " + table.show(date) + ".");
      return Outcome.NOTHING;
    }
    table.checkWritable(DateRange.of(date), clock.instant());
    // Folding dates that are still to be loaded would refuse their loads for ever.
    BusinessDate through = date.min(batches.horizon().orElseThrow());
    if (table.isUnread(through)) {
      throw Code.NOT_LOADED.because(
          "The table follows a log, and %s may still get changes. Send a sync first, or purge through an earlier date."
              .formatted(table.show(through)));
    }
    if (through.isBefore(date)) {
      context
          .progress()
          .warn(
              "The history ends on "
                  + table.show(through)
                  + ", so it was purged through that date.");
    }
    return remove(context, WholeHistory.purge(context.warehouse(), through));
  }

  private Outcome erase(RunContext context, List<String> key) {
    Table table = context.table();
    Reading warehouse = context.warehouse();
    Layout layout = new Layout(table);
    // The refusal must not put the key in the ledger.
    Problem unknown =
        Code.NO_SUCH_KEY.because(
            "The table has never had that key. Letter case and spaces matter.");
    Relation row;
    try {
      row = Relation.ofRow(warehouse.local(), Literals.ofKey(warehouse, key));
    } catch (Problem e) {
      throw e.code() == Code.NO_SUCH_KEY ? unknown : e;
    }
    // First, so that no kill can leave the erasure committed and its bytes forgotten.
    reclaiming.noteErasure();
    Table next =
        table.erasing(
            Keys.erasures(layout, row, table.timeline().dateOf(clock.instant()), List.of()));
    Change change = WholeHistory.erase(warehouse, next, Literals.isKey(warehouse, key));
    // Asking twice is harmless, so that a retry does not fail.
    if (change.edits().isEmpty()
        && Keys.notErased(layout, table.erasures(), row, layout.date(BusinessDate.DAWN)).count()
            > 0) {
      // A refused load may still have named it.
      ledger.scrubQuoting(table.name(), key);
      throw unknown;
    }
    // A message can quote the key's row without the key, or the key in another spelling.
    ledger.scrubAll(table.name());
    return remove(context, change);
  }

  private static Outcome remove(RunContext context, Change change) {
    return context.commit(
        change,
        new Outcome(
            new Counts(
                0, 0, 0, context.table().size().versions() - change.table().size().versions(), 0),
            null));
  }
}
