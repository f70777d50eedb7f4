package io.zipper.run;

import io.zipper.history.Change;
import io.zipper.progress.Progress;
import io.zipper.table.Receipt;
import io.zipper.table.Table;
import io.zipper.warehouse.Reading;
import io.zipper.warehouse.Transaction;
import java.util.ArrayList;
import java.util.List;

/** What a job is given, while it has its table to itself. */
public record RunContext(Run run, Transaction transaction, Progress progress, GroupCommit group) {

  public Reading warehouse() {
    return transaction.table(run.table());
  }

  public Table table() {
    return warehouse().table();
  }

  /**
   * Commits the change together with the run's receipt, by which recovery knows that it succeeded.
   */
  public Outcome commit(Change change, Outcome outcome) {
    return commit(change, List.of(outcome));
  }

  /** Commits with a receipt for this run, and then for each other of its group. */
  public Outcome commit(Change change, List<Outcome> outcomes) {
    progress.enter(Progress.Phase.COMMITTING);
    group.note(outcomes.subList(1, outcomes.size()));
    Table next = change.table().revised();
    List<Receipt> receipts = new ArrayList<>();
    for (Outcome outcome : outcomes) {
      Run own = receipts.isEmpty() ? run : group.taken().get(receipts.size() - 1).run();
      receipts.add(own.receipt(outcome, next.revision()));
    }
    transaction.commit(List.of(new Change(next.withReceipts(receipts), change.edits())));
    return outcomes.getFirst();
  }
}
