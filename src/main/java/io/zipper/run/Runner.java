package io.zipper.run;

import static java.util.Objects.requireNonNullElse;

import io.zipper.problem.Code;
import io.zipper.problem.Problem;
import io.zipper.progress.Progress;
import io.zipper.settings.Settings;
import io.zipper.sql.Cancellation;
import io.zipper.table.DateRange;
import io.zipper.table.Receipt;
import io.zipper.table.Table;
import io.zipper.table.TableName;
import io.zipper.warehouse.Warehouse;
import io.zipper.warehouse.Writing;
import io.zipper.web.Problems;
import io.zipper.workbench.Scratch;
import java.time.Clock;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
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
  private final TableQueues queues;
  private final Warehouse warehouse;
  private final Clock clock;
  private final ApplicationEventPublisher events;
  private final int capacity;
  private final Map<String, Ticket> tickets = new ConcurrentHashMap<>();
  private volatile boolean stopping;

  Runner(
      Ledger ledger,
      Leases leases,
      TableQueues queues,
      Warehouse warehouse,
      Clock clock,
      ApplicationEventPublisher events,
      Settings settings) {
    this.ledger = ledger;
    this.leases = leases;
    this.queues = queues;
    this.warehouse = warehouse;
    this.clock = clock;
    this.events = events;
    this.capacity = settings.runs().maxQueued();
  }

  /**
   * Refuses more work when there is no room, so that an upload can be turned away before it is
   * read.
   */
  public void checkRoom() {
    if (stopping || tickets.size() >= capacity) {
      throw Code.BUSY.because(
          stopping
              ? "The service is stopping. Retry when it is back."
              : capacity + " runs are already queued or running. Retry later.");
    }
  }

  /** Records and queues a run. It goes on whether or not anyone waits for it. */
  public Ticket submit(Order order) {
    Table table = order.table();
    DateRange dates = order.dates();
    Run run =
        new Run(
            UUID.randomUUID().toString(),
            table.name(),
            order.kind(),
            dates == null ? null : table.show(dates.to()),
            dates == null || dates.isOneDate() ? null : table.show(dates.from()),
            order.dryRun(),
            Run.Status.QUEUED,
            null,
            null,
            null,
            null,
            List.of(),
            null,
            order.caller(),
            now(),
            null,
            null);
    Ticket ticket = new Ticket(order, run);
    try {
      synchronized (tickets) {
        checkRoom();
        tickets.put(run.id(), ticket);
        ledger.add(run, dates, leases.self());
        queues.start(table.name(), () -> perform(ticket));
      }
    } catch (RuntimeException e) {
      forget(ticket);
      throw e;
    }
    return ticket;
  }

  /** Does work that is no run, such as a new definition, in the table's turn. */
  public <T> T inTurn(TableName table, Function<Cancellation, T> work) {
    checkRoom();
    try {
      return queues
          .add(
              table,
              () -> {
                Cancellation cancellation = new Cancellation();
                acquire(table, cancellation);
                try {
                  return work.apply(cancellation);
                } finally {
                  leases.release(table);
                }
              })
          .join();
    } catch (CompletionException e) {
      throw Problem.from(requireNonNullElse(e.getCause(), e));
    }
  }

  private void acquire(TableName table, Cancellation cancellation) {
    leases.acquire(table, cancellation);
    // Receipts are only kept for a few commits, so earlier runs are settled before the next.
    settleAbandoned(table::equals);
  }

  private void perform(Ticket ticket) {
    if (!ticket.claim()) {
      return;
    }
    TableName table = ticket.run().table();
    Cancellation cancellation = ticket.progress().cancellation();
    try (MDC.MDCCloseable unused = MDC.putCloseable("run", ticket.run().id())) {
      try {
        acquire(table, cancellation);
        ticket.advance(ticket.run().started(now()));
        ticket.progress().enter(Progress.Phase.READING);
        ledger.update(ticket.run());
        Outcome outcome;
        try (Writing writing = warehouse.write(table, cancellation)) {
          outcome =
              ticket.order().job().run(new Turn(ticket.run().id(), writing, ticket.progress()));
        }
        end(ticket, outcome, null);
      } catch (RuntimeException | Error e) {
        fail(ticket, e);
      } finally {
        if (!stopping && ticket.run().startedAt() != null) {
          quietly("tidy the table", () -> warehouse.tidy(table, cancellation));
        }
        quietly("release the table", () -> leases.release(table));
      }
    }
  }

  private void fail(Ticket ticket, Throwable failure) {
    Problem problem = Problems.explain(failure);
    if (!ticket.progress().cancellation().isSealed()) {
      end(ticket, Outcome.NOTHING, problem);
      return;
    }
    // The commit was sent, so only the warehouse knows whether it took place.
    Optional<Receipt> receipt;
    try {
      receipt = receiptOf(ticket.run());
      // A commit that may still be on its way cannot be called failed yet.
      if (receipt.isEmpty() && problem.code() == Code.OUTCOME_UNKNOWN) {
        throw problem;
      }
    } catch (RuntimeException e) {
      LOG.warn("The outcome is unknown until the warehouse answers", e);
      Problem unknown =
          Code.OUTCOME_UNKNOWN.because(
              "The commit got no reply, and the warehouse cannot be asked. GET /runs/"
                  + ticket.run().id()
                  + " shows the outcome once it can. A retry is harmless.");
      forget(ticket);
      ticket.finish(ended(ticket.run(), Outcome.NOTHING, unknown));
      return;
    }
    end(
        ticket,
        receipt.map(proof -> new Outcome(proof.rows(), null)).orElse(Outcome.NOTHING),
        receipt.isPresent() ? null : problem);
  }

  private void end(Ticket ticket, Outcome outcome, @Nullable Problem problem) {
    Run last = ended(ticket.run(), outcome, problem);
    // A detail can quote keys, which an erasure could not take out of a log.
    LOG.info(
        "{} {} {}: {}",
        last.kind(),
        last.table(),
        requireNonNullElse(last.date(), "-"),
        problem == null ? outcome.rows() : problem.code().slug());
    // If the ledger is down, the warehouse's commit is still the truth, and recovery records it
    // later.
    quietly("record the run", () -> ledger.update(last));
    forget(ticket);
    quietly("report the run", () -> events.publishEvent(last));
    ticket.finish(last);
  }

  private Run ended(Run run, Outcome outcome, @Nullable Problem problem) {
    if (problem == null) {
      return run.ended(Run.Status.SUCCEEDED, outcome, run.warnings(), null, now());
    }
    Run.Status status = problem.code() == Code.CANCELLED ? Run.Status.CANCELLED : Run.Status.FAILED;
    return run.ended(
        status, outcome, run.warnings(), new Run.Failure(problem.code(), problem.detail()), now());
  }

  private void forget(Ticket ticket) {
    tickets.remove(ticket.run().id());
    Optional.ofNullable(ticket.order().input()).ifPresent(Scratch::close);
  }

  private Optional<Receipt> receiptOf(Run run) {
    return warehouse.find(run.table()).flatMap(table -> table.receiptOf(run.id()));
  }

  /**
   * Ends the runs that no live instance is working on, by asking the warehouse what became of them.
   */
  void settleAbandoned(Predicate<TableName> tables) {
    for (Ledger.Unfinished open : ledger.unfinished()) {
      Run run = open.run();
      boolean mine = open.owner().equals(leases.self());
      if (tables.test(run.table())
          && (mine
              ? !tickets.containsKey(run.id())
              : !leases.aliveInstances().contains(open.owner()))) {
        Optional<Receipt> receipt = receiptOf(run);
        ledger.update(
            receipt
                .map(proof -> ended(run, new Outcome(proof.rows(), null), null))
                .orElseGet(
                    () ->
                        ended(
                            run,
                            Outcome.NOTHING,
                            Code.INTERRUPTED.because(
                                "The run was cut off before its commit, and changed nothing. Retry"
                                    + " it."))));
      }
    }
  }

  /** The run as it is now. */
  public Run get(String id) {
    Ticket ticket = tickets.get(id);
    return ticket == null ? ledger.get(id) : ticket.run();
  }

  /** A run from the ledger, with its live progress if this instance has it. */
  public Run live(Run recorded) {
    Ticket ticket = tickets.get(recorded.id());
    return ticket == null ? recorded : ticket.run();
  }

  /** Cancels a run, and waits for it to end if this instance has it. */
  public Run cancel(String id) {
    Ticket ticket = tickets.get(id);
    if (ticket != null
        && stop(ticket, Code.CANCELLED.because("The run was cancelled, and changed nothing."))) {
      return ticket.await();
    }
    Run run = get(id);
    if (ticket == null && run.status().isOpen()) {
      ledger.requestCancel(id);
    } else if (run.status() != Run.Status.CANCELLED) {
      throw Code.RUN_NOT_CANCELLABLE.because(
          "The run is past its commit, or has ended. To undo a load, revert its date.");
    }
    return run;
  }

  /** Stops a run for that reason, and says whether it was still early enough. */
  boolean stop(Ticket ticket, Problem why) {
    if (ticket.claim()) {
      end(ticket, Outcome.NOTHING, why);
      return true;
    }
    return ticket.progress().cancellation().cancel(why);
  }

  /** The runs that this instance has not yet ended. */
  public Collection<Ticket> tickets() {
    return List.copyOf(tickets.values());
  }

  void refuseNewRuns() {
    stopping = true;
  }

  private Instant now() {
    return clock.instant().truncatedTo(ChronoUnit.MILLIS);
  }

  static void quietly(String what, Runnable work) {
    try {
      work.run();
    } catch (RuntimeException e) {
      LOG.warn("Could not {}: {}", what, e.toString());
    }
  }
}
