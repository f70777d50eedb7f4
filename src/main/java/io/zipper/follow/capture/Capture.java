package io.zipper.follow.capture;

import static java.util.Objects.requireNonNull;

import io.zipper.local.Scratch;
import io.zipper.problem.Code;
import io.zipper.problem.Problem;
import io.zipper.source.log.SourceLog;
import io.zipper.sql.Cancellation;
import io.zipper.table.FollowState;
import io.zipper.table.LogPosition;
import io.zipper.table.Table;
import io.zipper.table.TableName;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The readers of some logs, and what they have gathered for a fixed set of tables. It starts from
 * what is stored, so whenever anything about the tables changes, it is simply replaced.
 */
public final class Capture implements AutoCloseable {
  // A larger commit is no faster for each row, and needs more memory.
  private static final long MOST_UNCOMMITTED = 2_000_000;

  private static final Duration POLL = Duration.ofMillis(2);

  private final Lock lock = new ReentrantLock(true);
  private final Cancellation cancellation = new Cancellation();
  private final Map<String, Feed> feeds = new HashMap<>();
  private final List<TableCapture> tables = new ArrayList<>();
  private final List<Thread> readers = new ArrayList<>();
  private volatile @Nullable Problem failure;
  private final AtomicLong uncommitted = new AtomicLong();
  private volatile boolean isClosed;
  private boolean isTorn;

  /**
   * What has gathered for one table. Its taker closes the changes.
   *
   * @param changes none if the logs said nothing of it
   * @param refusal why the history cannot follow, if it cannot
   */
  public record Gathered(
      TableName table,
      @Nullable Changes changes,
      Map<String, FollowState.Log> logs,
      @Nullable Problem refusal) {}

  /** A log, and where to start reading it. */
  public record Start(SourceLog log, LogPosition from) {}

  /** Starts to read, for tables whose states have their latest known positions. */
  public Capture(
      Map<String, Start> logs, List<Table> followed, Supplier<Scratch> scratches, Clock clock) {
    logs.forEach((connection, start) ->
        feeds.put(connection, new Feed(start.log(), start.from(), this, clock)));
    for (Table table : followed) {
      TableCapture capture = new TableCapture(table, clock.instant(), scratches, uncommitted);
      tables.add(capture);
      table
          .followState()
          .orElseThrow()
          .logs()
          .forEach((connection, start) -> {
            Feed feed = requireNonNull(feeds.get(connection));
            LogSubscription subscription = new LogSubscription(connection, capture, feed, start);
            feed.add(subscription);
            capture.add(connection, subscription);
          });
    }
    feeds.forEach((connection, feed) ->
        readers.add(
            Thread.ofPlatform().daemon().name("log-" + connection).start(() -> read(feed))));
  }

  private void read(Feed feed) {
    try {
      feed.log().read(feed.position(), feed, cancellation);
    } catch (RuntimeException | Error e) {
      // Whatever a reader meets once it is closed is no fault of its source.
      failure = isClosed ? stopped() : Problem.from(e);
    }
  }

  private static Problem stopped() {
    return Code.INTERRUPTED.because("The log's reader was stopped. Retry.");
  }

  /** Delivers a transaction so that no commit can have only a part of it. */
  void whole(Runnable delivery) {
    lock.lock();
    try {
      boolean wasTorn = isTorn;
      isTorn = true;
      delivery.run();
      isTorn = wasTorn;
    } finally {
      lock.unlock();
    }
  }

  /** Whether the readers wait for a commit. */
  public boolean isFull() {
    return uncommitted.get() >= MOST_UNCOMMITTED;
  }

  public Optional<Problem> failure() {
    return Optional.ofNullable(failure);
  }

  public Optional<LogPosition> position(String connection) {
    return Optional.ofNullable(feeds.get(connection)).map(Feed::position);
  }

  /**
   * Waits until the logs are read to these ends. False means that a reader has failed or was
   * closed.
   */
  public boolean reach(Map<String, SourceLog.End> ends) {
    while (!feeds.entrySet().stream()
        .allMatch(feed ->
            feed.getValue()
                .log()
                .covers(
                    feed.getValue().position(),
                    requireNonNull(ends.get(feed.getKey())).position()))) {
      if (failure != null) {
        return false;
      }
      LockSupport.parkNanos(POLL.toNanos());
    }
    return true;
  }

  /**
   * What the logs have given, cut between two transactions.
   *
   * @param through all that was committed before this time is in it, or came earlier
   * @param isTorn a transaction failed while it was delivered, so nothing could be taken
   */
  public record Cut(List<Gathered> tables, Instant through, boolean isTorn)
      implements AutoCloseable {
    @Override
    public void close() {
      tables.stream().map(Gathered::changes).filter(Objects::nonNull).forEach(Changes::close);
    }
  }

  /**
   * Takes what has gathered.
   *
   * @param ends recent ones, as far as they are known
   * @param onlyIdle tables that have changes keep them
   */
  public Cut cut(Map<String, SourceLog.End> ends, boolean onlyIdle) {
    lock.lock();
    try {
      feeds.forEach(
          (connection, feed) -> Optional.ofNullable(ends.get(connection)).ifPresent(feed::note));
      if (!onlyIdle) {
        uncommitted.set(0);
      }
      return new Cut(
          tables.stream()
              .filter(table -> !isTorn && (onlyIdle ? table.isIdle() : table.canCommit()))
              .map(TableCapture::take)
              .toList(),
          feeds.values().stream()
              .map(Feed::readThrough)
              .min(Comparator.naturalOrder())
              .orElse(Instant.EPOCH),
          isTorn);
    } finally {
      lock.unlock();
    }
  }

  @Override
  public void close() {
    isClosed = true;
    cancellation.cancel(stopped());
    for (Thread reader : readers) {
      try {
        reader.join();
      } catch (InterruptedException e) {
        throw Problem.stopping(e);
      }
    }
    tables.forEach(TableCapture::discard);
  }
}
