package io.zipper.run;

import io.zipper.problem.Code;
import io.zipper.problem.Problem;
import io.zipper.table.TableName;
import io.zipper.warehouse.Warehouse;
import java.time.Clock;
import java.util.Comparator;
import java.util.HashSet;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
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
  private final Queue<Run> unreported = new ConcurrentLinkedQueue<>();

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
        .map(receipt -> new Outcome(receipt.rows(), receipt.effect()));
  }

  /**
   * Gives a ledger that was lost the latest runs of each table, of which the warehouse has
   * receipts.
   */
  void rebuildIfEmpty() {
    if (ledger.isEmpty()) {
      warehouse.names().stream()
          .flatMap(name -> warehouse.find(name).stream())
          .flatMap(table -> table.receipts().stream().map(receipt -> Run.of(table.name(), receipt)))
          .sorted(Comparator.comparing(Run::queuedAt))
          .forEach(run -> {
            ledger.add(run, null, leases.self());
            ledger.update(run);
          });
    }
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
        if (run.status() == Run.Status.RUNNING) {
          // Its commit may still be on its way, and must not land once the run is called failed.
          warehouse.fence(run.table());
        }
        Problem cutOff =
            Code.INTERRUPTED.because(
                "The run was cut off before its commit, and changed nothing. Retry it.");
        Run ended =
            outcomeOf(run)
                .map(outcome -> run.succeeded(outcome, clock))
                .orElseGet(() -> run.failed(cutOff, clock));
        ledger.update(ended);
        unreported.add(ended);
        settled.add(run.table());
      }
    }
    return settled;
  }

  /** Hands over each run that was settled since the last call. */
  void report(Consumer<Run> listener) {
    Stream.generate(unreported::poll).takeWhile(Objects::nonNull).forEach(listener);
  }

  private boolean isAbandoned(Ledger.Unfinished open, Predicate<String> isUnderWay) {
    return open.owner().equals(leases.self())
        ? !isUnderWay.test(open.run().id())
        : !leases.aliveInstances().contains(open.owner());
  }
}
