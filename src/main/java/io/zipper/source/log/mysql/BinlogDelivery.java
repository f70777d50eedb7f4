package io.zipper.source.log.mysql;

import static java.util.Objects.requireNonNull;

import io.zipper.source.log.HeldEvents;
import io.zipper.source.log.LogGap;
import io.zipper.source.log.Subscribers;
import io.zipper.source.log.Subscription;
import io.zipper.table.LogPosition;
import io.zipper.table.LoggedTable;
import io.zipper.table.SourceName;
import io.zipper.table.Unlogged.Cause;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Tells the subscribers what each transaction of a binlog did to their tables. */
final class BinlogDelivery implements BinlogTransactions.Receiver {
  private final Subscribers subscribers;
  private final boolean isMySql5;
  private final UnaryOperator<SourceName> fold;
  private final BiFunction<SourceName, LogPosition, Optional<LoggedTable>> tableAt;
  private final Map<SourceName, MappedTable> byName = new HashMap<>();
  private final Map<Long, MappedTable> byId = new HashMap<>();

  /** The function gives a table as it was at a position, if the catalog can still tell. */
  BinlogDelivery(
      Subscribers subscribers,
      boolean isMySql5,
      UnaryOperator<SourceName> fold,
      BiFunction<SourceName, LogPosition, Optional<LoggedTable>> tableAt) {
    this.subscribers = subscribers;
    this.isMySql5 = isMySql5;
    this.fold = fold;
    this.tableAt = tableAt;
  }

  @Override
  public boolean wants(SourceName table) {
    return subscribers.want(fold.apply(table));
  }

  @Override
  public void pass(LogPosition position) {
    subscribers.pass(position);
  }

  @Override
  public void commit(Instant time, LogPosition end, @Nullable HeldEvents events) {
    subscribers.deliver(
        time,
        end,
        () -> {
          if (events == null) {
            subscribers.all(subscription -> subscription.lacks(Cause.STATEMENT));
          } else {
            events.forEach(bytes -> deliver(new BinlogEvent(bytes), end));
          }
        });
    byId.clear();
  }

  private void deliver(BinlogEvent event, LogPosition end) {
    if (event.type() == BinlogEvent.Type.STATEMENT) {
      BinlogEvent.Query query = event.query();
      LoggedStatement.parse(query.sql(), query.database(), fold)
          .forEach(statement -> subscribers.all(subscription -> deliver(statement, subscription)));
    } else if (event.type() == BinlogEvent.Type.TABLE_MAP) {
      byId.put(
          event.tableId(),
          byName.compute(
              fold.apply(event.table()),
              (name, known) ->
                  known != null && known.isMappedBy(event)
                      ? known
                      : new MappedTable(name, event, isMySql5)));
    } else {
      MappedTable mapped = requireNonNull(byId.get(event.tableId()));
      subscribers.each(mapped.name(), subscription -> deliver(event, mapped, subscription, end));
    }
  }

  private void deliver(
      BinlogEvent rows, MappedTable mapped, Subscription subscription, LogPosition end) {
    for (LoggedTable table : subscription.tables()) {
      for (LoggedTable.Cascade cascade : table.cascades()) {
        if (cascade.parent().equals(mapped.name()) && mapped.triggers(cascade, rows)) {
          subscription.lacks(Cause.CASCADE);
        }
      }
    }
    subscription
        .table(mapped.name())
        .map(table ->
            mapped.reads(table, subscription) || mapped.fits(table)
                ? table
                : lookUp(mapped, subscription, end))
        .ifPresent(table -> mapped.deliver(rows, table, subscription));
  }

  private LoggedTable lookUp(MappedTable mapped, Subscription subscription, LogPosition position) {
    LoggedTable table =
        tableAt
            .apply(mapped.name(), position)
            .filter(mapped::fits)
            .orElseThrow(() -> new LogGap("DDL left it with columns that can no longer be told"));
    subscription.alter(table, Map.of());
    return table;
  }

  private static void deliver(LoggedStatement statement, Subscription subscription) {
    switch (statement) {
      case LoggedStatement.Swap(List<SourceName> tables) ->
          tables.forEach(subscription::noteCreated);
      case LoggedStatement.CreateIfAbsent(SourceName table) -> subscription.noteCreated(table);
      default -> {}
    }
    for (LoggedTable table : List.copyOf(subscription.tables())) {
      List<SourceName> parents =
          table.cascades().stream().map(LoggedTable.Cascade::parent).toList();
      switch (statement) {
        case LoggedStatement.Truncate(SourceName name) when name.equals(table.name()) ->
            subscription.truncate(name);
        case LoggedStatement.Alter alter when alter.table().equals(table.name()) ->
            AlterTable.apply(table, alter.clauses())
                .ifPresent(outcome -> subscription.alter(outcome.table(), outcome.renames()));
        case LoggedStatement.Write(Predicate<String> names)
            when names.test(table.name().table())
                || parents.stream().map(SourceName::table).anyMatch(names) ->
            subscription.lacks(Cause.STATEMENT);
        case LoggedStatement other when other.redefines(table.name()) -> {
          subscription.lacks(Cause.SWAPPED);
          subscription.alter(table.outdated(), Map.of());
        }
        // The columns that the table refers to may have moved.
        case LoggedStatement other when parents.stream().anyMatch(other::redefines) ->
            subscription.lacks(Cause.CASCADE);
        default -> {}
      }
    }
  }
}
