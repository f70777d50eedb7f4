package io.zipper.run;

import io.zipper.progress.Progress;
import io.zipper.table.Counts;
import io.zipper.table.Receipt;
import io.zipper.table.Table;
import io.zipper.warehouse.Change;
import io.zipper.warehouse.Writing;

/** A run's time with its table. */
public record Turn(String runId, Writing warehouse, Progress progress) {

  public Table table() {
    return warehouse.table();
  }

  /**
   * Commits the change together with the run's receipt, by which recovery knows that it succeeded.
   */
  public Outcome commit(Change change, Counts rows) {
    progress.enter(Progress.Phase.COMMITTING);
    warehouse.publish(
        new Change(change.table().with(new Receipt(runId, rows)).revised(), change.edits()));
    return new Outcome(rows, null);
  }
}
