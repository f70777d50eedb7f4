package io.zipper.follow.capture;

import static java.util.Objects.requireNonNull;

import io.zipper.problem.Problem;
import io.zipper.source.log.LogGap;
import io.zipper.source.log.RowSink;
import io.zipper.source.log.Subscription;
import io.zipper.table.Definition;
import io.zipper.table.FollowState;
import io.zipper.table.LoggedTable;
import io.zipper.table.SourceName;
import io.zipper.table.Unlogged;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * One table's place in one {@link Feed}, which may have started further back for another table's
 * sake.
 */
final class LogSubscription implements Subscription {
  private final TableCapture capture;
  private final String connection;
  private final Feed feed;
  private final FollowState.Log start;
  private final Map<SourceName, LoggedTable> tables = new LinkedHashMap<>();
  private boolean isAhead = true;

  LogSubscription(String connection, TableCapture capture, Feed feed, FollowState.Log start) {
    this.connection = connection;
    this.capture = capture;
    this.feed = feed;
    this.start = start;
    start.tables().forEach(table -> tables.put(table.name(), table));
  }

  boolean wants(SourceName name) {
    return tables.containsKey(name)
        || tables.values().stream()
            .flatMap(table -> table.cascades().stream())
            .anyMatch(cascade -> cascade.parent().equals(name));
  }

  /** Does that with the feed's transaction, unless the table already has it. */
  void take(Consumer<Subscription> change) {
    if (capture.hasEnded() || isAhead()) {
      return;
    }
    try {
      change.accept(this);
    } catch (LogGap gap) {
      capture.breakOff(feed.committed(), gap);
    } catch (Problem e) {
      if (e.code().isPassing()) {
        throw e;
      }
      capture.refuse(e);
    }
  }

  private boolean isAhead() {
    isAhead = isAhead && feed.log().covers(start.position(), feed.position());
    return isAhead;
  }

  boolean isPastSnapshot() {
    return start.snapshotEnd() == null
        || feed.log().covers(reached().position(), start.snapshotEnd());
  }

  FollowState.Log reached() {
    // At the same place, the feed's position may know more, such as when its file was created.
    boolean isPast = !isAhead() || feed.log().covers(feed.position(), start.position());
    return start.at(isPast ? feed.position() : start.position(), List.copyOf(tables.values()));
  }

  @Override
  public Collection<LoggedTable> tables() {
    return tables.values();
  }

  @Override
  public Optional<LoggedTable> table(SourceName name) {
    return Optional.ofNullable(tables.get(name));
  }

  @Override
  public RowSink rows(SourceName table) {
    return changes().rowsOf(connection, requireNonNull(tables.get(table)));
  }

  @Override
  public void alter(LoggedTable next, Map<String, String> renames) {
    capture.alter(feed.committed(), requireNonNull(tables.get(next.name())), next, renames);
    tables.put(next.name(), next);
    lacks(Unlogged.Cause.ALTERED);
  }

  @Override
  public void truncate(SourceName table) {
    Definition definition = capture.table().definition();
    if (definition.hasShards()) {
      // The history does not know which keys were that shard's.
      lacks(Unlogged.Cause.ALTERED);
    } else if (definition.detectsHardDeletes()) {
      changes().truncate();
    }
  }

  @Override
  public void noteCreated(SourceName table) {
    Definition.Source source = requireNonNull(capture.table().definition().source());
    if (source.hasShards()
        && source.tables().stream()
            .anyMatch(shard ->
                shard.connection().equals(connection) && shard.covers(table, table.schema()))) {
      lacks(Unlogged.Cause.ALTERED);
    }
  }

  @Override
  public void lacks(Unlogged.Cause cause) {
    changes().lack(cause);
  }

  private Changes changes() {
    return capture.changesOf(feed.committed());
  }
}
