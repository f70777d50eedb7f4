package io.zipper.run;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.zipper.local.Scratch;
import io.zipper.problem.Problem;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.stereotype.Component;

/**
 * The runs that this instance has taken, until each has its end in the ledger and its caller an
 * answer.
 */
@Component
public class ActiveRuns {

  private static final Logger LOG = LoggerFactory.getLogger(ActiveRuns.class);

  private final Ledger ledger;
  private final Publisher publisher;
  private final ApplicationEventPublisher events;
  private final Map<String, ActiveRun> byId = new ConcurrentHashMap<>();

  /**
   * The runs that have committed, and wait for their table's copy. They take no place in the queue.
   */
  private final Map<String, Run> publishing = new ConcurrentHashMap<>();

  ActiveRuns(Ledger ledger, Publisher publisher, ApplicationEventPublisher events) {
    this.publisher = publisher;
    this.ledger = ledger;
    this.events = events;
  }

  void add(ActiveRun active) {
    byId.put(active.run().id(), active);
  }

  Optional<ActiveRun> find(String id) {
    return Optional.ofNullable(byId.get(id));
  }

  /** The run as callers see it, unless the ledger has all that there is to say. */
  Optional<Run> live(String id) {
    Optional<Run> active = find(id).map(ActiveRun::run);
    return Optional.ofNullable(publishing.get(id)).or(() -> active);
  }

  boolean has(String id) {
    return byId.containsKey(id);
  }

  public Collection<ActiveRun> all() {
    return List.copyOf(byId.values());
  }

  int size() {
    return byId.size();
  }

  void end(ActiveRun active, Run last) {
    Run.Failure error = last.error();
    // A detail can quote keys, which an erasure could not take out of a log.
    LOG.info(
        "{} {} {}: {}",
        last.kind(),
        last.table(),
        requireNonNullElse(last.date(), "-"),
        error == null ? last.rows() : error.code().slug());
    CompletableFuture<Void> published =
        last.hasCommitted()
            ? publisher.publish(active.request().table())
            : CompletableFuture.completedFuture(null);
    publishing.put(last.id(), published.isDone() ? last : last.publishing());
    active.advance(last);
    // If the ledger is down, the warehouse's commit is still the truth, and recovery records it
    // later.
    Runner.quietly("record the run", () -> ledger.update(last));
    byId.remove(last.id());
    Runner.quietly("report the run", () -> events.publishEvent(last));
    var _ =
        published.whenComplete(
            (_, failure) -> answer(active, failure == null ? last : unpublished(last, failure)));
    // After the answer, since deleting a large upload takes a while.
    discardInput(active);
  }

  private Run unpublished(Run committed, Throwable failure) {
    Run run = committed.unpublished(Problem.from(requireNonNullElse(failure.getCause(), failure)));
    Runner.quietly("record the run", () -> ledger.amend(run.id(), requireNonNull(run.error())));
    return run;
  }

  private void answer(ActiveRun active, Run last) {
    publishing.remove(last.id());
    active.finish(last);
  }

  void forget(ActiveRun active) {
    byId.remove(active.run().id());
    discardInput(active);
  }

  private static void discardInput(ActiveRun active) {
    Optional.ofNullable(active.request().input()).ifPresent(Scratch::close);
  }
}
