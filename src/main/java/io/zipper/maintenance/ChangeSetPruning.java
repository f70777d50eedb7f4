package io.zipper.maintenance;

import io.zipper.catalog.Tables;
import io.zipper.history.ChangeSets;
import io.zipper.publish.Copies;
import io.zipper.run.Committed;
import io.zipper.run.Run;
import io.zipper.run.Runner;
import io.zipper.table.Backlog;
import io.zipper.table.Table;
import io.zipper.table.TableName;
import io.zipper.warehouse.Transaction;
import io.zipper.warehouse.Warehouse;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.BinaryOperator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.context.event.EventListener;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;

/**
 * Drops the change sets that a table's copy has applied. One that names an erased key goes even if
 * the copy is away, which is then rebuilt.
 */
@Component
class ChangeSetPruning {
  private static final Logger LOG = LoggerFactory.getLogger(ChangeSetPruning.class);

  // Each pruning is a commit, in the table's turn.
  private static final Duration INTERVAL = Duration.ofMinutes(5);

  private final Copies copies;
  private final Tables tables;
  private final Warehouse warehouse;
  private final Runner runner;
  private final Reclaiming reclaiming;
  private final Clock clock;
  private final Map<TableName, Instant> due = new ConcurrentHashMap<>();
  private final Set<TableName> underWay = ConcurrentHashMap.newKeySet();
  private volatile boolean hasResumed;

  ChangeSetPruning(
      Copies copies,
      Tables tables,
      Warehouse warehouse,
      Runner runner,
      Reclaiming reclaiming,
      Clock clock) {
    this.tables = tables;
    this.copies = copies;
    this.warehouse = warehouse;
    this.runner = runner;
    this.reclaiming = reclaiming;
    this.clock = clock;
  }

  /** Only the instance that wrote a table prunes it. */
  @EventListener
  void note(Run run) {
    if (copies.has(run.table())) {
      pruneBy(
          run.table(),
          clock.instant().plus(run.kind() == Run.Kind.ERASE ? Duration.ZERO : INTERVAL));
    }
  }

  @EventListener
  void note(Committed commit) {
    if (copies.has(commit.table().name())) {
      pruneBy(commit.table().name(), clock.instant().plus(INTERVAL));
    }
  }

  private void pruneBy(TableName table, Instant time) {
    due.merge(table, time, BinaryOperator.minBy(Comparator.naturalOrder()));
  }

  /**
   * A kill may have come between an erasure and its pruning. It is repeated only until the
   * warehouse answers.
   */
  @Scheduled(fixedDelay = 1, timeUnit = TimeUnit.MINUTES)
  void resume() {
    if (!hasResumed) {
      tables.all().stream()
          .filter(table ->
              table.replication().backlog() != null
                  && table.replication().backlog().namesErasedKey())
          .forEach(table -> pruneBy(table.name(), clock.instant()));
      hasResumed = true;
    }
  }

  @Scheduled(fixedDelay = 1, timeUnit = TimeUnit.SECONDS)
  void pruneDue() {
    due.forEach((name, time) -> {
      if (!clock.instant().isBefore(time) && underWay.add(name)) {
        due.remove(name);
        // It waits for the copy and for the table's turn, and the other tables must not.
        Thread.ofPlatform().daemon().name("prune-" + name).start(() -> tryPrune(name));
      }
    });
  }

  private void tryPrune(TableName name) {
    try {
      warehouse.find(name).ifPresent(this::prune);
    } catch (RuntimeException e) {
      LOG.warn("Could not drop the change sets of {}: {}", name, e.toString());
      pruneBy(name, clock.instant().plusSeconds(10));
    } finally {
      underWay.remove(name);
    }
  }

  private void prune(Table table) {
    Backlog backlog = table.replication().backlog();
    if (backlog == null || backlog.after() == backlog.last()) {
      return;
    }
    boolean isApplied = copies.publish(table).handle((_, failure) -> failure == null).join();
    long through = isApplied ? backlog.last() : backlog.lastErasure();
    if (!backlog.spans(through)) {
      return;
    }
    boolean erases = backlog.namesErasedKey();
    runner.exclusively(
        table.name(),
        cancellation -> {
          try (Transaction transaction = warehouse.begin(List.of(table.name()), cancellation)) {
            if (erases) {
              reclaiming.noteErasure();
            }
            transaction.commit(
                List.of(ChangeSets.droppingThrough(transaction.table(table.name()), through)));
            if (erases) {
              // Again, since a cluster counts from the commit.
              reclaiming.noteErasure();
            }
            return table;
          }
        });
  }
}
