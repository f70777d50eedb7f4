package io.zipper.run;

import static java.util.Objects.requireNonNullElse;

import io.zipper.local.Admission;
import io.zipper.local.Scratch;
import io.zipper.problem.Code;
import io.zipper.problem.Problem;
import io.zipper.progress.Progress;
import io.zipper.settings.Settings;
import io.zipper.sql.Cancellation;
import io.zipper.sql.SqlFailure;
import io.zipper.table.TableName;
import io.zipper.warehouse.Warehouse;
import io.zipper.warehouse.Writing;
import io.zipper.web.Problems;
import java.time.Clock;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.MDC;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.stereotype.Service;

/** Takes orders, and sees each through from the queue to its line in the ledger. */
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
  private final Map<String, ActiveRun> activeRuns = new ConcurrentHashMap<>();
  private final Map<TableName, WaitingRuns> waiting = new ConcurrentHashMap<>();
  private volatile boolean stopping;

  Runner(
      Ledger ledger,
      Leases leases,
      Recovery recovery,
      TableQueues queues,
      Warehouse warehouse,
      Admission admission,
      Clock clock,
      ApplicationEventPublisher events,
      Settings settings) {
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
    synchronized (activeRuns) {
      ActiveRun active =
          new ActiveRun(
              request, run, waiting.computeIfAbsent(run.table(), any -> new WaitingRuns()));
      try {
        checkRoom();
        activeRuns.put(run.id(), active);
        ledger.add(run, request.dates(), leases.self());
      } catch (RuntimeException e) {
        forget(active);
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
    Cancellation cancellation = new Cancellation();
    CompletableFuture<T> result;
    synchronized (activeRuns) {
      // No run that comes after this work may share the commit of one before it.
      waiting.remove(table);
      result =
          queues.add(
              table,
              () ->
                  holding(
                      table,
                      cancellation,
                      () -> admission.withMemory(cancellation, () -> work.apply(cancellation))));
    }
    try {
      return result.join();
    } catch (CompletionException e) {
      throw Problem.from(requireNonNullElse(e.getCause(), e));
    }
  }

  private <T> T holding(TableName table, Cancellation cancellation, Supplier<T> work) {
    try {
      leases.acquire(table, cancellation);
      // Receipts are only kept for a few commits, so earlier runs are settled before the next.
      recovery.settleAbandoned(table::equals, activeRuns::containsKey);
      return work.get();
    } finally {
      leases.release(table);
    }
  }

  /** Does the work in the table's turn, and then tidies the table. */
  private void holdingAndTidying(TableName table, Cancellation cancellation, Runnable work) {
    holding(
        table,
        cancellation,
        () -> {
          work.run();
          if (!stopping) {
            quietly("tidy the table", () -> warehouse.tidy(table, cancellation));
          }
          return table;
        });
  }

  private void perform(ActiveRun active) {
    if (active.claim()) {
      try (MDC.MDCCloseable unused = MDC.putCloseable("run", active.run().id())) {
        try {
          holdingAndTidying(
              active.run().table(), active.progress().cancellation(), () -> write(active, false));
        } catch (RuntimeException | Error e) {
          fail(active, e);
        }
      }
    }
  }

  /** A write that memory was short for is tried once more, with all of it to itself. */
  private void write(ActiveRun active, boolean alone) {
    active.advance(active.run().started(clock));
    active.progress().enter(Progress.Phase.READING);
    ledger.update(active.run());
    CommitGroup group = new CommitGroup(active, clock);
    Cancellation cancellation = active.progress().cancellation();
    try (Admission.Place unused = admission.forWrite(cancellation, alone);
        Writing writing = warehouse.write(active.run().table(), cancellation)) {
      Outcome outcome =
          active
              .request()
              .job()
              .run(new RunContext(active.run(), writing, active.progress(), group));
      // Before the work tables are dropped, which the callers need not wait for.
      end(active, active.run().succeeded(outcome, clock));
      for (ActiveRun follower : group.taken()) {
        MDC.put("run", follower.run().id());
        end(follower, follower.run().succeeded(group.outcomeOf(follower), clock));
      }
    } catch (RuntimeException | Error e) {
      if (!alone
          && group.taken().isEmpty()
          && SqlFailure.lackedMemory(e)
          && isUncommitted(active)) {
        write(active, true);
        return;
      }
      // Within the turn, since only the table's holder can find out what became of a commit.
      if (cancellation.isSealed() || group.taken().isEmpty()) {
        fail(active, e);
        group.taken().forEach(follower -> fail(follower, e));
        return;
      }
      // The cause may be another run, or their size together.
      active.waiting().scatter();
      waiting.remove(active.run().table(), active.waiting());
      write(active, alone);
    }
  }

  private boolean isUncommitted(ActiveRun active) {
    return active.run().status().isOpen()
        && (!active.progress().cancellation().isSealed()
            || recovery.outcomeOf(active.run()).isEmpty());
  }

  private void fail(ActiveRun active, Throwable failure) {
    Problem problem = Problems.explain(failure);
    if (!active.run().status().isOpen()) {
      LOG.warn("Could not clear up after the run: {}", problem.code().slug());
      return;
    }
    if (!active.progress().cancellation().isSealed()) {
      end(active, active.run().failed(problem, clock));
      return;
    }
    // The commit may have been sent, so only the warehouse knows whether it took place.
    Optional<Outcome> outcome;
    try {
      outcome = recovery.outcomeOf(active.run());
      // A commit that may still be on its way cannot be called failed yet.
      if (outcome.isEmpty() && problem.code() == Code.OUTCOME_UNKNOWN) {
        throw problem;
      }
    } catch (RuntimeException e) {
      LOG.warn("The outcome is unknown until the warehouse answers", e);
      Problem unknown =
          Code.OUTCOME_UNKNOWN.because(
              "The commit got no reply, and the warehouse cannot be asked. GET /runs/"
                  + active.run().id()
                  + " shows the outcome once it can. A retry is harmless.");
      forget(active);
      active.finish(active.run().failed(unknown, clock));
      return;
    }
    end(
        active,
        outcome.isPresent()
            ? active.run().succeeded(outcome.get(), clock)
            : active.run().failed(problem, clock));
  }

  private void end(ActiveRun active, Run last) {
    Run.Failure error = last.error();
    // A detail can quote keys, which an erasure could not take out of a log.
    LOG.info(
        "{} {} {}: {}",
        last.kind(),
        last.table(),
        requireNonNullElse(last.date(), "-"),
        error == null ? last.rows() : error.code().slug());
    // If the ledger is down, the warehouse's commit is still the truth, and recovery records it
    // later.
    quietly("record the run", () -> ledger.update(last));
    activeRuns.remove(last.id());
    quietly("report the run", () -> events.publishEvent(last));
    active.finish(last);
    // After the answer, since deleting a large upload takes a while.
    discardInput(active);
  }

  private void forget(ActiveRun active) {
    activeRuns.remove(active.run().id());
    discardInput(active);
  }

  private static void discardInput(ActiveRun active) {
    Optional.ofNullable(active.request().input()).ifPresent(Scratch::close);
  }

  /**
   * Settles the runs that a crash cut off, and has their tables tidied, which finishes what they
   * left.
   */
  void recover() {
    // Those of the round before, since nobody listens yet during the first.
    recovery.report(events::publishEvent);
    for (TableName table : recovery.settleAbandoned(any -> true, activeRuns::containsKey)) {
      queues.start(
          table,
          () ->
              quietly(
                  "take the table", () -> holdingAndTidying(table, new Cancellation(), () -> {})));
    }
  }

  /** The run as it is now. */
  public Run get(String id) {
    ActiveRun active = activeRuns.get(id);
    return active == null ? ledger.get(id) : active.run();
  }

  /** A run from the ledger, with its live progress if this instance has it. */
  public Run live(Run recorded) {
    ActiveRun active = activeRuns.get(recorded.id());
    return active == null ? recorded : active.run();
  }

  /** Cancels a run, and waits for it to end if this instance has it. */
  public Run cancel(String id) {
    ActiveRun active = activeRuns.get(id);
    if (active != null && cancel(active)) {
      return active.await();
    }
    Run run = get(id);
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
      end(active, active.run().failed(why, clock));
      return true;
    }
    return active.progress().cancellation().cancel(why);
  }

  /** The runs that this instance has not yet ended. */
  public Collection<ActiveRun> activeRuns() {
    return List.copyOf(activeRuns.values());
  }

  void refuseNewRuns() {
    stopping = true;
  }

  static void quietly(String what, Runnable work) {
    try {
      work.run();
    } catch (RuntimeException e) {
      LOG.warn("Could not {}: {}", what, e.toString());
    }
  }
}
