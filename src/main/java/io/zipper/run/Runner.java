package io.zipper.run;

import static java.util.Objects.requireNonNullElse;

import io.zipper.local.Admission;
import io.zipper.problem.Code;
import io.zipper.problem.Problem;
import io.zipper.settings.Settings;
import io.zipper.sql.Cancellation;
import io.zipper.table.TableName;
import io.zipper.warehouse.Warehouse;
import java.time.Clock;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.MDC;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.stereotype.Service;

/** Queues runs, gives each its table to itself, and stops those that are cancelled. */
@Service
public class Runner {
  private static final Logger LOG = LoggerFactory.getLogger(Runner.class);

  private final Ledger ledger;
  private final Leases leases;
  private final Recovery recovery;
  private final TableQueues queues;
  private final Warehouse warehouse;
  private final Admission admission;
  private final Clock clock;
  private final ApplicationEventPublisher events;
  private final int capacity;
  private final ActiveRuns activeRuns;
  private final RunExecutor executor;
  private final Map<TableName, WaitingRuns> waiting = new ConcurrentHashMap<>();
  private volatile boolean stopping;

  Runner(
      ActiveRuns activeRuns,
      RunExecutor executor,
      Ledger ledger,
      Leases leases,
      Recovery recovery,
      TableQueues queues,
      Warehouse warehouse,
      Admission admission,
      Clock clock,
      ApplicationEventPublisher events,
      Settings settings) {
    this.activeRuns = activeRuns;
    this.executor = executor;
    this.ledger = ledger;
    this.leases = leases;
    this.recovery = recovery;
    this.queues = queues;
    this.warehouse = warehouse;
    this.admission = admission;
    this.clock = clock;
    this.events = events;
    this.capacity = settings.runs().maxQueued();
  }

  /**
   * Refuses more work when there is no room, so that an upload can be turned away before it is
   * read.
   */
  public void checkRoom() {
    if (stopping || activeRuns.size() >= capacity) {
      throw Code.BUSY.because(
          stopping
              ? "The service is stopping. Retry when it is back."
              : capacity + " runs are already queued or running. Retry later.");
    }
  }

  /** Records and queues a run. It goes on whether or not anyone waits for it. */
  public ActiveRun submit(RunRequest request) {
    Run run = Run.queued(request, clock);
    synchronized (waiting) {
      WaitingRuns queued =
          waiting.compute(
              run.table(),
              (table, last) -> last == null || last.isScattered() ? new WaitingRuns() : last);
      ActiveRun active = new ActiveRun(request, run, queued);
      try {
        checkRoom();
        activeRuns.add(active);
        ledger.add(run, request.dates(), leases.self());
      } catch (RuntimeException e) {
        activeRuns.forget(active);
        throw e;
      }
      active.waiting().add(active);
      queues.start(run.table(), () -> perform(active));
      return active;
    }
  }

  /** Does work that is no run, such as a new definition, in the table's turn. */
  public <T> T exclusively(TableName table, Function<Cancellation, T> work) {
    checkRoom();
    return inTurn(List.of(table), work, false);
  }

  /** Writes rows in the turn of all these tables, and answers before they are tidied. */
  public <T> T writing(List<TableName> tables, Function<Cancellation, T> work) {
    return inTurn(tables, work, true);
  }

  private <T> T inTurn(List<TableName> tables, Function<Cancellation, T> work, boolean tidies) {
    Cancellation cancellation = new Cancellation();
    CompletableFuture<T> result = new CompletableFuture<>();
    Runnable answering =
        () -> result.complete(admission.withMemory(cancellation, () -> work.apply(cancellation)));
    synchronized (waiting) {
      // No run that comes after this work may share the commit of one before it.
      tables.forEach(waiting::remove);
      var _ =
          queues
              .add(
                  tables,
                  () ->
                      holding(
                          tables,
                          cancellation,
                          tidies ? andTidying(tables, cancellation, answering) : answering))
              .exceptionally(failure ->
                  result.completeExceptionally(requireNonNullElse(failure.getCause(), failure)));
    }
    return Problem.await(result);
  }

  /** Does the work in the table's turn, and then tidies the table. */
  private void holdingAndTidying(TableName table, Cancellation cancellation, Runnable work) {
    holding(List.of(table), cancellation, andTidying(List.of(table), cancellation, work));
  }

  private Runnable andTidying(List<TableName> tables, Cancellation cancellation, Runnable work) {
    return () -> {
      work.run();
      if (!stopping) {
        tables.forEach(
            table -> quietly("tidy the table", () -> warehouse.tidy(table, cancellation)));
      }
    };
  }

  private void holding(List<TableName> tables, Cancellation cancellation, Runnable work) {
    try {
      leases.acquire(tables, cancellation);
      // Receipts are only kept for a few commits, so earlier runs are settled before the next.
      recovery.settleAbandoned(tables::contains, activeRuns::has);
      work.run();
    } finally {
      leases.release(tables);
    }
  }

  private void perform(ActiveRun active) {
    if (active.claim()) {
      try (MDC.MDCCloseable _ = MDC.putCloseable("run", active.run().id())) {
        try {
          holdingAndTidying(
              active.run().table(),
              active.progress().cancellation(),
              () -> executor.write(active, false));
        } catch (RuntimeException | Error e) {
          executor.fail(active, e);
        }
      }
    }
  }

  /**
   * Settles the runs that a crash cut off, and has their tables tidied, which finishes what they
   * left.
   */
  void recover() {
    // Those of the round before, since nobody listens yet during the first.
    recovery.report(events::publishEvent);
    for (TableName table : recovery.settleAbandoned(_ -> true, activeRuns::has)) {
      queues.start(
          table,
          () ->
              quietly(
                  "take the table", () -> holdingAndTidying(table, new Cancellation(), () -> {})));
    }
  }

  /** The run as it is now. */
  public Run get(String id) {
    return activeRuns.live(id).orElseGet(() -> ledger.get(id));
  }

  /** A run from the ledger, with its live progress if this instance has it. */
  public Run live(Run recorded) {
    return activeRuns.live(recorded.id()).orElse(recorded);
  }

  /** Cancels a run, and waits for it to end if this instance has it. */
  public Run cancel(String id) {
    ActiveRun active = activeRuns.find(id).orElse(null);
    if (active != null && cancel(active)) {
      return active.await();
    }
    Run run = active == null ? ledger.get(id) : active.run();
    if (active == null && run.status().isOpen()) {
      ledger.requestCancel(id);
    } else if (run.status() != Run.Status.CANCELLED) {
      throw Code.RUN_NOT_CANCELLABLE.because(
          "The run is past its commit, or has ended. To undo a load, revert its date.");
    }
    return run;
  }

  boolean cancel(ActiveRun active) {
    return stop(active, Code.CANCELLED.because("The run was cancelled, and changed nothing."));
  }

  /** Stops a run for that reason, and says whether it was still early enough. */
  boolean stop(ActiveRun active, Problem why) {
    if (active.claim()) {
      activeRuns.end(active, active.run().failed(why, clock));
      return true;
    }
    return active.progress().cancellation().cancel(why);
  }

  /** The runs that this instance has not yet ended. */
  public Collection<ActiveRun> activeRuns() {
    return activeRuns.all();
  }

  void refuseNewRuns() {
    stopping = true;
  }

  public static void quietly(String what, Runnable work) {
    try {
      work.run();
    } catch (RuntimeException e) {
      LOG.warn("Could not {}: {}", what, e.toString());
    }
  }
}
