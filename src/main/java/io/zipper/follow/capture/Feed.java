package io.zipper.follow.capture;

import io.zipper.source.log.SourceLog;
import io.zipper.source.log.Subscribers;
import io.zipper.source.log.Subscription;
import io.zipper.table.LogPosition;
import io.zipper.table.SourceName;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The one reader of a connection's log, with the tables that it serves. */
final class Feed implements Subscribers {
  private final SourceLog log;
  private final Capture capture;
  private final Clock clock;
  private final List<LogSubscription> subscriptions = new ArrayList<>();
  private final Map<SourceName, List<LogSubscription>> byTable = new HashMap<>();
  private volatile LogPosition position;
  private volatile Instant readThrough = Instant.EPOCH;
  private SourceLog.@Nullable End awaited;
  private Instant committed = Instant.EPOCH;

  Feed(SourceLog log, LogPosition from, Capture capture, Clock clock) {
    this.log = log;
    this.position = from;
    this.capture = capture;
    this.clock = clock;
  }

  void add(LogSubscription subscription) {
    subscriptions.add(subscription);
  }

  SourceLog log() {
    return log;
  }

  /** How far it has read; while a transaction is delivered, the end of that. */
  LogPosition position() {
    return position;
  }

  /** The time of the transaction that is being delivered. */
  Instant committed() {
    return committed;
  }

  /** All that was committed before this time has been read. */
  Instant readThrough() {
    return readThrough;
  }

  /** Learns of an end of the log, by which it knows its time when no transaction comes. */
  void note(SourceLog.End end) {
    for (SourceLog.End known : awaited == null ? List.of(end) : List.of(awaited, end)) {
      boolean isRead = log.covers(position, known.position());
      readThrough = isRead ? latest(known.time()) : readThrough;
      awaited = isRead ? null : known;
    }
  }

  /**
   * A statement that waited for a lock has an earlier time than its place, and a source's clock may
   * be ahead.
   */
  private Instant latest(Instant time) {
    return Instant.ofEpochMilli(
        Math.max(readThrough.toEpochMilli(), Math.min(time.toEpochMilli(), clock.millis())));
  }

  private List<LogSubscription> wanting(SourceName table) {
    return byTable.computeIfAbsent(
        table,
        _ -> subscriptions.stream().filter(subscription -> subscription.wants(table)).toList());
  }

  @Override
  public boolean want(SourceName table) {
    return !wanting(table).isEmpty();
  }

  @Override
  public boolean areBehind() {
    return capture.isFull();
  }

  @Override
  public void pass(LogPosition next) {
    position = next;
  }

  @Override
  public void deliver(Instant time, LogPosition end, Runnable changes) {
    capture.whole(() -> {
      committed = latest(time);
      readThrough = committed;
      position = end;
      changes.run();
    });
  }

  @Override
  public void each(SourceName table, Consumer<Subscription> change) {
    wanting(table).forEach(subscription -> subscription.take(change));
  }

  @Override
  public void all(Consumer<Subscription> change) {
    subscriptions.forEach(subscription -> subscription.take(change));
  }
}
