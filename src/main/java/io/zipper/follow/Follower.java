package io.zipper.follow;

import static java.util.Objects.requireNonNull;

import io.zipper.problem.Code;
import io.zipper.problem.Problem;
import io.zipper.run.Backoff;
import io.zipper.run.Runner;
import io.zipper.source.log.SourceLog;
import io.zipper.table.TableName;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Follows the tables of one connection, or of several that share a table, and commits for all of
 * them at once.
 */
final class Follower implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Follower.class);
  private static final Duration LONGEST_TICK = Duration.ofSeconds(1);
  private static final Duration BETWEEN_CONFIRMATIONS = Duration.ofSeconds(3);
  private static final int MOST_FAILURES = 3;

  private final FollowedLogs logs;
  private final FollowCommits commits;
  private final Duration interval;
  private final Clock clock;
  private final Map<TableName, FollowedTable> tables = new ConcurrentHashMap<>();
  private final Lock turn = new ReentrantLock(true);
  private final Backoff retry = new Backoff(Duration.ofSeconds(1), Duration.ofSeconds(15));
  private @Nullable Streaming streaming;
  private volatile @Nullable Problem failure;
  private volatile boolean isClosed;
  private Instant nextCommit = Instant.MIN;
  private Instant nextConfirmation = Instant.MIN;

  Follower(FollowedLogs logs, FollowCommits commits, Duration interval, Clock clock) {
    this.logs = logs;
    this.commits = commits;
    this.interval = interval;
    this.clock = clock;
  }

  FollowedLogs logs() {
    return logs;
  }

  /** Whoever changes these need tell no one: each tick compares them with what is being read. */
  Map<TableName, FollowedTable> tables() {
    return tables;
  }

  Duration tickInterval() {
    return Collections.min(List.of(interval, LONGEST_TICK));
  }

  /** Does what is due, and says whether the sources answer. It throws nothing. */
  boolean tick() {
    if (!retry.isDue(clock.instant())) {
      return false;
    }
    try {
      Map<String, SourceLog.End> ends = logs.ends(false);
      inTurn(() -> {
        Streaming running = running(ends);
        Instant now = clock.instant();
        boolean isDue =
            running.capture().isFull() || now.plus(tickInterval().dividedBy(2)).isAfter(nextCommit);
        nextCommit = isDue ? now.plus(interval) : nextCommit;
        running.commit(ends, !isDue);
        if (now.isAfter(nextConfirmation)) {
          confirm(running);
          logs.watchCatalogs(tables.values());
        }
        return running;
      });
      return true;
    } catch (RuntimeException | Error e) {
      note(Problem.from(e));
      // PostgreSQL does not finish shutting down while a reader has yet to confirm all that it was
      // sent.
      if (!isClosed) {
        Runner.quietly("commit what was read", () -> inTurn(this::finishReading));
      }
      return false;
    }
  }

  /** Commits all that the sources had committed at the call, and gives that time. */
  Instant catchUp() {
    for (int failures = 0; ; ) {
      Map<String, SourceLog.End> ends = logs.ends(true);
      try {
        Streaming running = inTurn(() -> running(ends));
        if (running.capture().reach(ends) && inTurn(() -> commitIfServing(running, ends))) {
          return Stream.concat(
                  ends.values().stream().map(SourceLog.End::time), Stream.of(clock.instant()))
              .min(Comparator.naturalOrder())
              .orElseThrow();
        }
        running
            .capture()
            .failure()
            .filter(cause -> cause.code() != Code.INTERRUPTED)
            .ifPresent(cause -> {
              throw cause;
            });
      } catch (Problem e) {
        if (isClosed || ++failures == MOST_FAILURES) {
          throw note(e);
        }
      }
    }
  }

  private boolean commitIfServing(Streaming running, Map<String, SourceLog.End> ends) {
    if (!running.equals(streaming) || !running.serves(readable()) || !running.commit(ends, false)) {
      return false;
    }
    confirm(running);
    failure = null;
    retry.succeeded();
    return true;
  }

  /** After a failure, nothing is known of what the capture had gathered. */
  private <T> T inTurn(Supplier<T> work) {
    turn.lock();
    try {
      if (isClosed) {
        throw Code.INTERRUPTED.because("This instance no longer follows the table. Retry.");
      }
      return work.get();
    } catch (RuntimeException | Error e) {
      stopReading();
      throw Problem.from(e);
    } finally {
      turn.unlock();
    }
  }

  private List<FollowedTable> readable() {
    return tables.values().stream()
        .filter(table -> !table.isHalted() && table.readable().isPresent())
        .toList();
  }

  /**
   * The capture for the tables as they are now. One that no longer is commits what it has first.
   */
  private Streaming running(Map<String, SourceLog.End> ends) {
    Streaming last = streaming;
    if (last != null && last.serves(readable()) && !logs.keepUnread(last.capture(), ends)) {
      failure = null;
      retry.succeeded();
      return last;
    }
    if (last != null) {
      finishReading()
          .ifPresent(cause -> {
            throw cause;
          });
    } else {
      // A commit that failed may have taken place.
      tables.values().forEach(commits::refresh);
    }
    Map<TableName, String> expired = logs.expired(readable());
    commits.amend(
        readable(),
        (table, state) ->
            expired.containsKey(table.name())
                ? table.following(state.broken(requireNonNull(expired.get(table.name()))))
                : table);
    streaming = logs.stream(readable(), ends, commits, this::halt);
    return streaming;
  }

  /** Commits what the capture has, ends it, and says why it had failed if it had. */
  private Optional<Problem> finishReading() {
    Streaming last = streaming;
    if (last == null) {
      return Optional.empty();
    }
    last.forgetAllBut(tables.values());
    last.commit(Map.of(), false);
    Optional<Problem> cause = last.capture().failure();
    stopReading();
    return cause;
  }

  private void confirm(Streaming running) {
    logs.confirm(tables.values(), running.capture());
    nextConfirmation = clock.instant().plus(BETWEEN_CONFIRMATIONS);
  }

  /**
   * Stops one table at its stored position. The ledger has that once, however often it is tried
   * again.
   */
  void halt(FollowedTable table, Problem problem) {
    if (table.error().filter(known -> known.code() == problem.code()).isEmpty()) {
      LOG.warn("Following {} has stopped: {}", table.name(), problem.code().slug());
      commits.record(
          table,
          _ -> {
            throw problem;
          });
    }
    table.fail(problem, true);
  }

  private Problem note(Problem problem) {
    if (failure == null && !isClosed) {
      LOG.warn("Could not follow {}: {}", logs.connections(), problem.code().slug());
    }
    failure = problem;
    retry.failed(clock.instant());
    // The connections may lead to a server that is no longer the primary.
    logs.hangUp();
    return problem;
  }

  FollowStatus status(FollowedTable table) {
    return table.status(logs.positionOf(table), Optional.ofNullable(failure));
  }

  private void stopReading() {
    if (streaming != null) {
      streaming.close();
      streaming = null;
    }
  }

  @Override
  public void close() {
    isClosed = true;
    tables.values().forEach(FollowedTable::abandon);
    turn.lock();
    try {
      stopReading();
    } finally {
      turn.unlock();
    }
  }
}
