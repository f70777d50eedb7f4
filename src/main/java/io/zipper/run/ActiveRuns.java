package io.zipper.run;

import static java.util.Objects.requireNonNullElse;

import io.zipper.local.Scratch;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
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
  private final ApplicationEventPublisher events;
  private final Map<String, ActiveRun> byId = new ConcurrentHashMap<>();

  ActiveRuns(Ledger ledger, ApplicationEventPublisher events) {
    this.ledger = ledger;
    this.events = events;
  }

  void add(ActiveRun active) {
    byId.put(active.run().id(), active);
  }

  Optional<ActiveRun> find(String id) {
    return Optional.ofNullable(byId.get(id));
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
    // If the ledger is down, the warehouse's commit is still the truth, and recovery records it
    // later.
    Runner.quietly("record the run", () -> ledger.update(last));
    byId.remove(last.id());
    Runner.quietly("report the run", () -> events.publishEvent(last));
    active.finish(last);
    // After the answer, since deleting a large upload takes a while.
    discardInput(active);
  }

  void forget(ActiveRun active) {
    byId.remove(active.run().id());
    discardInput(active);
  }

  private static void discardInput(ActiveRun active) {
    Optional.ofNullable(active.request().input()).ifPresent(Scratch::close);
  }
}
