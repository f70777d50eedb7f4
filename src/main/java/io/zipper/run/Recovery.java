package io.zipper.run;

import io.zipper.problem.Code;
import io.zipper.problem.Problem;
import io.zipper.table.TableName;
import io.zipper.warehouse.Warehouse;
import java.time.Clock;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.springframework.stereotype.Component;

/**
 * Finds out what became of runs whose end was never recorded. The warehouse's commit is the truth.
 */
@Component
class Recovery {
  private final Ledger ledger;
  private final Leases leases;
  private final Warehouse warehouse;
  private final Clock clock;

  Recovery(Ledger ledger, Leases leases, Warehouse warehouse, Clock clock) {
    this.ledger = ledger;
    this.leases = leases;
    this.warehouse = warehouse;
    this.clock = clock;
  }

  /** What the run did, if the warehouse has its commit. */
  Optional<Outcome> outcomeOf(Run run) {
    return warehouse
        .find(run.table())
        .flatMap(table -> table.receiptOf(run.id()))
        .map(receipt -> new Outcome(receipt.rows(), null));
  }

  /**
   * Ends the runs that no live instance is working on, and returns their tables.
   *
   * @param isUnderWay whether this instance is working on the run with that id
   */
  Set<TableName> settleAbandoned(Predicate<TableName> tables, Predicate<String> isUnderWay) {
    Set<TableName> settled = new HashSet<>();
    for (Ledger.Unfinished open : ledger.unfinished()) {
      Run run = open.run();
      if (tables.test(run.table()) && isAbandoned(open, isUnderWay)) {
        Problem cutOff =
            Code.INTERRUPTED.because(
                "The run was cut off before its commit, and changed nothing. Retry it.");
        ledger.update(
            outcomeOf(run)
                .map(outcome -> run.succeeded(outcome, clock))
                .orElseGet(() -> run.failed(cutOff, clock)));
        settled.add(run.table());
      }
    }
    return settled;
  }

  private boolean isAbandoned(Ledger.Unfinished open, Predicate<String> isUnderWay) {
    return open.owner().equals(leases.self())
        ? !isUnderWay.test(open.run().id())
        : !leases.aliveInstances().contains(open.owner());
  }
}
