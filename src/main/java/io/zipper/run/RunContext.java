package io.zipper.run;

import io.zipper.progress.Progress;
import io.zipper.table.Receipt;
import io.zipper.table.Table;
import io.zipper.warehouse.Change;
import io.zipper.warehouse.Writing;
import java.util.ArrayList;
import java.util.List;

/** A run's time with its table. */
public record RunContext(Run run, Writing warehouse, Progress progress, CommitGroup group) {

  public Table table() {
    return warehouse.table();
  }

  /**
   * Commits the change together with the run's receipt, by which recovery knows that it succeeded.
   */
  public Outcome commit(Change change, Outcome outcome) {
    return commit(change, List.of(outcome));
  }

  /** Commits with a receipt for this run, and then for each follower that it took along. */
  public Outcome commit(Change change, List<Outcome> outcomes) {
    progress.enter(Progress.Phase.COMMITTING);
    group.note(outcomes.subList(1, outcomes.size()));
    Table next = change.table().revised();
    List<Receipt> receipts = new ArrayList<>();
    for (Outcome outcome : outcomes) {
      Run own = receipts.isEmpty() ? run : group.taken().get(receipts.size() - 1).run();
      receipts.add(own.receipt(outcome, next.revision()));
    }
    warehouse.publish(new Change(next.withReceipts(receipts), change.edits()));
    return outcomes.get(0);
  }
}
