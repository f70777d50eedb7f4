package io.zipper.monitoring;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.zipper.catalog.Tables;
import io.zipper.follow.FollowStatus;
import io.zipper.follow.Following;
import io.zipper.publish.Copies;
import io.zipper.query.Queries;
import io.zipper.run.Committed;
import io.zipper.run.Ledger;
import io.zipper.run.Run;
import io.zipper.run.Runner;
import io.zipper.table.Batches;
import io.zipper.table.Counts;
import io.zipper.table.Table;
import io.zipper.table.TableName;
import io.zipper.warehouse.Warehouse;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;
import org.springframework.context.event.EventListener;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;

/**
 * Keeps each table's metrics. A scrape reads them from memory, and never waits for the warehouse.
 */
@Component
public class TableMetrics {
  private final MeterRegistry registry;
  private final Warehouse warehouse;
  private final Ledger ledger;
  private final Runner runner;
  private final Copies copies;
  private final Following following;
  private final Clock clock;
  private final Map<TableName, Freshness> tables = new ConcurrentHashMap<>();

  /** A table, and when its last load succeeded. */
  record Freshness(Table table, Optional<Instant> lastSuccess) {}

  TableMetrics(
      MeterRegistry registry,
      Warehouse warehouse,
      Ledger ledger,
      Runner runner,
      Queries queries,
      Copies copies,
      Following following,
      Clock clock) {
    this.copies = copies;
    this.following = following;
    this.registry = registry;
    this.warehouse = warehouse;
    this.ledger = ledger;
    this.runner = runner;
    this.clock = clock;
    Gauge.builder("zipper.queries.active", queries, Queries::active)
        .description("Queries running or waiting")
        .register(registry);
  }

  /** Catches up with what was there at start-up, and with what other instances did. */
  @Scheduled(fixedDelay = 1, timeUnit = TimeUnit.MINUTES)
  void refreshAll() {
    Stream.concat(warehouse.names().stream(), List.copyOf(tables.keySet()).stream())
        .distinct()
        .forEach(this::refresh);
  }

  @EventListener
  void onDefinition(Tables.Changed changed) {
    refresh(changed.table());
  }

  @EventListener
  void onRun(Run run) {
    String table = run.table().value();
    registry
        .counter(
            "zipper.runs",
            "table",
            table,
            "kind",
            run.kind().toString(),
            "status",
            run.status().toString())
        .increment();
    if (run.dryRun()) {
      return;
    }
    if (run.status() == Run.Status.FAILED) {
      registry.counter("zipper.run.failures", "table", table).increment();
    }
    Counts rows = run.rows();
    if (rows != null && run.startedAt() != null) {
      registry
          .timer("zipper.run.duration", "table", table, "kind", run.kind().toString())
          .record(Duration.between(run.startedAt(), run.finishedAt()));
      if (run.kind() != Run.Kind.VERIFY) {
        count(run.table(), rows);
        refresh(run.table());
      }
    }
  }

  @EventListener
  void onCommit(Committed commit) {
    count(commit.table().name(), commit.rows());
    tables.computeIfPresent(
        commit.table().name(),
        (_, _) -> new Freshness(commit.table(), Optional.of(clock.instant())));
  }

  private void count(TableName table, Counts rows) {
    Map.of(
            "read",
            rows.read(),
            "inserted",
            rows.inserted(),
            "updated",
            rows.updated(),
            "deleted",
            rows.deleted())
        .forEach((effect, count) ->
            registry
                .counter("zipper.rows", "table", table.value(), "effect", effect)
                .increment((double) count));
  }

  private void refresh(TableName name) {
    Optional<Table> table = warehouse.find(name);
    if (table.isEmpty()) {
      tables.remove(name);
      registry.getMeters().stream()
          .filter(meter -> name.value().equals(meter.getId().getTag("table")))
          .forEach(registry::remove);
      return;
    }
    // The ledger does not have a followed table's commits.
    Optional<Instant> committed =
        Optional.ofNullable(tables.get(name)).flatMap(Freshness::lastSuccess);
    Freshness before =
        tables.put(
            name,
            new Freshness(
                table.get(),
                Stream.concat(
                        committed.stream(), ledger.lastSuccess(name).map(Run::finishedAt).stream())
                    .max(Comparator.naturalOrder())));
    if (table.get().definition().follows()
        && (before == null || !before.table().definition().follows())) {
      registerFollowing(name);
    }
    if (before == null) {
      register(name);
    }
    if (table.get().definition().publish() != null
        && (before == null || before.table().definition().publish() == null)) {
      registerCopy(name);
    }
  }

  private void register(TableName name) {
    // Starts at zero, or the first failure would not show as an increase.
    registry.counter("zipper.run.failures", "table", name.value());
    gauge(
        name,
        "zipper.table.last.loaded.date.seconds",
        "When the newest loaded date began, in Unix time",
        state ->
            state
                .table()
                .batches()
                .newest()
                .map(date -> (double) state.table().timeline().start(date).toEpochSecond())
                .orElse(Double.NaN));
    gauge(
        name,
        "zipper.table.last.success.age.seconds",
        "Time since the last load succeeded",
        state ->
            state
                .lastSuccess()
                .map(at -> (double) Duration.between(at, clock.instant()).toSeconds())
                .orElse(Double.NaN));
    Instant registered = clock.instant();
    gauge(
        name,
        "zipper.table.behind.seconds",
        "Time since the end of the newest date with a load or an event; with none, since the table"
            + " was first seen",
        state ->
            (double)
                Math.max(
                    0,
                    Duration.between(
                            endOfHistory(state.table()).orElse(registered), clock.instant())
                        .toSeconds()));
    gauge(
        name,
        "zipper.table.missing.dates",
        "Dates that are not loaded, among the 31 up to the newest that is",
        state -> missingDates(state.table()));
    gauge(
        name,
        "zipper.table.keys",
        "Keys with an open version",
        state -> (double) state.table().size().keys());
    gauge(
        name,
        "zipper.table.versions",
        "Versions, open and closed",
        state -> (double) state.table().size().versions());
    gauge(
        name,
        "zipper.table.queue.depth",
        "Runs queued or running",
        state ->
            (double)
                runner.activeRuns().stream()
                    .filter(active -> active.run().table().equals(name))
                    .count());
  }

  private static Optional<Instant> endOfHistory(Table table) {
    return table
        .batches()
        .horizon()
        .map(date -> table.timeline().start(table.timeline().next(date)).toInstant());
  }

  private static double missingDates(Table table) {
    Batches batches = table.batches();
    return (double)
        batches.newest().stream()
            .flatMap(newest ->
                Stream.iterate(
                        newest,
                        batches.oldest().orElseThrow()::isBefore,
                        table.timeline()::previous)
                    .limit(31))
            .filter(date -> batches.at(date).isEmpty())
            .count();
  }

  private void registerFollowing(TableName name) {
    gauge(
        name,
        "zipper.follow.lag.seconds",
        "How far the history is behind the source's log",
        state ->
            following
                .status(state.table())
                .map(status -> (double) status.lagSeconds())
                .orElse(Double.NaN));
    gauge(
        name,
        "zipper.follow.stopped",
        "1 if following has stopped, until its cause is mended",
        state ->
            following
                    .status(state.table())
                    .filter(status -> status.state() == FollowStatus.State.STOPPED)
                    .isPresent()
                ? 1
                : 0);
  }

  private void registerCopy(TableName name) {
    gauge(
        name,
        "zipper.publish.current",
        "1 if the copy has every commit",
        state ->
            copies
                .status(state.table())
                .map(copy -> copy.current() ? 1.0 : 0.0)
                .orElse(Double.NaN));
    gauge(
        name,
        "zipper.publish.lag.seconds",
        "For how long the copy has not been current",
        state ->
            copies
                .status(state.table())
                .map(copy -> (double) copy.lagSeconds())
                .orElse(Double.NaN));
    FunctionCounter.builder("zipper.publish.failures", copies, all -> (double) all.failures(name))
        .tag("table", name.value())
        .description("Attempts to publish that failed")
        .register(registry);
  }

  private void gauge(
      TableName name, String metric, String description, ToDoubleFunction<Freshness> value) {
    Gauge.builder(
            metric,
            () ->
                Optional.ofNullable(tables.get(name)).map(value::applyAsDouble).orElse(Double.NaN))
        .tag("table", name.value())
        .description(description)
        .register(registry);
  }

  Collection<Freshness> freshness() {
    return List.copyOf(tables.values());
  }
}
