package io.zipper.run;

import io.zipper.progress.Progress;
import io.zipper.table.Counts;
import io.zipper.table.Receipt;
import io.zipper.table.Table;
import io.zipper.warehouse.Change;
import io.zipper.warehouse.Writing;
import java.util.ArrayList;
import java.util.List;

/** A run's time with its table. */
public record Turn(String runId, Writing warehouse, Progress progress, Followers followers) {

  public Table table() {
    return warehouse.table();
  }

  /**
   * Commits the change together with the run's receipt, by which recovery knows that it succeeded.
   */
  public Outcome commit(Change change, Counts rows) {
    return commit(change, List.of(rows));
  }

  /** Commits with a receipt for this run, and then for each follower that it took along. */
  public Outcome commit(Change change, List<Counts> rows) {
    progress.enter(Progress.Phase.COMMITTING);
    followers.count(rows.subList(1, rows.size()));
    Table next = change.table().revised();
    List<Receipt> receipts = new ArrayList<>();
    receipts.add(new Receipt(runId, rows.get(0), next.revision()));
    for (Ticket follower : followers.taken()) {
      receipts.add(new Receipt(follower.run().id(), followers.countsOf(follower), next.revision()));
    }
    warehouse.publish(new Change(next.withReceipts(receipts), change.edits()));
    return new Outcome(rows.get(0), null);
  }
}
