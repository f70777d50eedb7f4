package io.zipper.follow;

import static java.util.Objects.requireNonNull;

import io.zipper.history.Change;
import io.zipper.run.Committed;
import io.zipper.run.Publisher;
import io.zipper.run.Run;
import io.zipper.run.RunRequest;
import io.zipper.run.Runner;
import io.zipper.table.Counts;
import io.zipper.table.DateRange;
import io.zipper.table.FollowState;
import io.zipper.table.Table;
import io.zipper.table.TableName;
import io.zipper.warehouse.Reading;
import io.zipper.warehouse.Transaction;
import io.zipper.warehouse.Warehouse;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.stereotype.Component;

/**
 * Commits for followed tables. They take their turn as runs do, but leave nothing in the ledger.
 */
@Component
class FollowCommits {
  static final String CALLER = "follow";

  private final Runner runner;
  private final Warehouse warehouse;
  private final Publisher publisher;
  private final ApplicationEventPublisher events;

  /** What one table's part in a commit would do. */
  record Planned(Change change, Counts rows) {
    static Planned of(Table table) {
      return new Planned(Change.of(table), Counts.NONE);
    }
  }

  /** Plans a table's part, if it has one. It may be asked again, with more memory. */
  interface Planning {
    Optional<Planned> plan(FollowedTable table, Reading stored);
  }

  FollowCommits(
      Runner runner, Warehouse warehouse, Publisher publisher, ApplicationEventPublisher events) {
    this.runner = runner;
    this.warehouse = warehouse;
    this.publisher = publisher;
    this.events = events;
  }

  /** Commits all the tables' parts at once, and returns them. */
  Map<FollowedTable, Planned> commit(Collection<FollowedTable> tables, Planning planning) {
    if (tables.isEmpty()) {
      return Map.of();
    }
    List<TableName> names = tables.stream().map(FollowedTable::name).toList();
    Map<FollowedTable, Planned> committed =
        runner.writing(
            names,
            cancellation -> {
              try (Transaction transaction = warehouse.begin(names, cancellation)) {
                Map<FollowedTable, Planned> parts = new LinkedHashMap<>();
                for (FollowedTable table : tables) {
                  planning
                      .plan(table, transaction.table(table.name()))
                      .map(FollowCommits::revised)
                      .ifPresent(part -> parts.put(table, part));
                }
                if (!parts.isEmpty()) {
                  transaction.commit(parts.values().stream().map(Planned::change).toList());
                }
                for (FollowedTable table : tables) {
                  table.refresh(() ->
                      Optional.of(
                          parts.containsKey(table)
                              ? requireNonNull(parts.get(table)).change().table()
                              : transaction.table(table.name()).table()));
                }
                return parts;
              }
            });
    committed.forEach((table, part) -> {
      var _ = publisher.publish(table.table());
      Runner.quietly(
          "report the commit",
          () -> events.publishEvent(new Committed(table.table(), part.rows())));
    });
    return committed;
  }

  private static Planned revised(Planned part) {
    return new Planned(
        new Change(part.change().table().revised(), part.change().edits()), part.rows());
  }

  /**
   * Changes the descriptions of those tables that the function changes. It sees only those that
   * have a state.
   */
  void amend(Collection<FollowedTable> tables, BiFunction<Table, FollowState, Table> amendment) {
    Function<Table, Optional<Table>> amended =
        table ->
            table
                .followState()
                .map(state -> amendment.apply(table, state))
                .filter(next -> !next.equals(table));
    commit(
        tables.stream().filter(table -> amended.apply(table.table()).isPresent()).toList(),
        (_, stored) -> amended.apply(stored.table()).map(Planned::of));
  }

  /** Does a job as a run, which the ledger has, and throws if it fails. */
  void run(FollowedTable table, Run.Kind kind, @Nullable DateRange dates, RunRequest.Job job) {
    Run run =
        runner.submit(new RunRequest(table.table(), kind, dates, false, CALLER, job, null)).await();
    refresh(table);
    if (run.status() != Run.Status.SUCCEEDED) {
      Run.Failure failure = requireNonNull(run.error());
      throw failure.code().because(failure.detail());
    }
  }

  /** Has the ledger note something that happened outside a run, by one that only says so. */
  void record(FollowedTable table, RunRequest.Job saying) {
    Runner.quietly(
        "record the event",
        () ->
            runner.submit(
                new RunRequest(
                    table.table(), Run.Kind.CHANGES, null, false, CALLER, saying, null)));
  }

  void refresh(FollowedTable table) {
    table.refresh(() -> warehouse.find(table.name()));
  }
}
