package io.zipper.follow;

import io.zipper.problem.Code;
import io.zipper.problem.Problem;
import io.zipper.progress.Progress;
import io.zipper.run.Backoff;
import io.zipper.run.Run;
import io.zipper.table.FollowState;
import io.zipper.table.Table;
import io.zipper.table.TableName;
import io.zipper.table.Timeline;
import io.zipper.table.Unlogged;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What this instance knows of a table that it follows, beyond what is stored. */
final class FollowedTable {
  /** What is mended in the source, where Zipper does not hear of it. */
  private static final Set<Code> MENDED_IN_SOURCE =
      Set.of(
          Code.CANNOT_FOLLOW,
          Code.DUPLICATE_KEY,
          Code.SHARD_MISSING,
          Code.SOURCE_QUERY_FAILED,
          Code.SOURCE_DENIED);

  // The source is then read for changes that its log lacks for a fiftieth of the time at most.
  private static final int PAUSE_PER_READ = 50;
  private static final Duration SHORTEST_PAUSE = Duration.ofMinutes(1);

  /**
   * At a grain finer than this, dates are marked as read in stretches of that length, unless
   * someone asks.
   */
  private static final Duration BETWEEN_MARKS = Duration.ofHours(1);

  private final Clock clock;
  private final Lock snapshotLock = new ReentrantLock();
  private final Backoff retry = new Backoff(Duration.ofSeconds(1), Duration.ofMinutes(5));
  private volatile Table table;
  private volatile @Nullable Problem error;
  private volatile boolean isHalted;
  private volatile boolean isAbandoned;
  private volatile boolean isStreaming;
  private volatile boolean awaitsCheck;
  private volatile Set<Code> lifted = Set.of();
  private volatile @Nullable Progress snapshot;
  private volatile Instant through;
  private volatile Instant nextSnapshot = Instant.MIN;

  FollowedTable(Table table, Clock clock) {
    this.table = table;
    this.clock = clock;
    this.through = clock.instant();
  }

  TableName name() {
    return table.name();
  }

  /** As of its latest commit that this instance knows of. */
  Table table() {
    return table;
  }

  /** The lock makes sure that what was read earlier is not noted later. */
  synchronized void refresh(Supplier<Optional<Table>> stored) {
    stored.get().ifPresent(next -> table = next);
  }

  List<String> connections() {
    return Stream.ofNullable(table.definition().source())
        .flatMap(source -> source.connections().stream())
        .toList();
  }

  /** Its state, unless it must have a snapshot first. */
  Optional<FollowState> readable() {
    return table.followState().filter(state -> state.gap() == null);
  }

  boolean isHalted() {
    return isHalted;
  }

  Optional<Problem> error() {
    return Optional.ofNullable(error);
  }

  /** The guards that a sync which is under way has lifted. */
  Set<Code> lifted() {
    return lifted;
  }

  void lift(Set<Code> guards) {
    lifted = guards;
  }

  /** Notes a failure. With {@code halts}, the log is not read for the table until it is resumed. */
  void fail(Problem problem, boolean halts) {
    error = problem;
    isHalted |= halts;
    isStreaming &= !halts;
    retry.failed(clock.instant());
  }

  void resume() {
    isHalted = false;
  }

  /** Forgets what went wrong, since it has worked or a new definition may mend it. */
  void clear() {
    error = null;
    retry.succeeded();
  }

  /** Notes that the history has all that was committed before that time. */
  void reached(Instant time) {
    through = time;
    isStreaming = true;
  }

  /** Whether its source's catalog may have changed since it was last compared. */
  void awaitCheck(boolean awaits) {
    awaitsCheck = awaits;
  }

  /** Takes a snapshot, while no other of this table is taken. */
  <T> T snapshotting(Function<Progress, T> work) {
    snapshotLock.lock();
    Instant start = clock.instant();
    try {
      Progress progress = new Progress();
      snapshot = progress;
      if (isAbandoned) {
        cancelSnapshot();
      }
      return work.apply(progress);
    } finally {
      snapshot = null;
      Duration grain = table.definition().grain().unit().getDuration();
      nextSnapshot =
          clock
              .instant()
              .plus(
                  Collections.max(
                      List.of(
                          Duration.between(start, clock.instant()).multipliedBy(PAUSE_PER_READ),
                          Collections.min(List.of(grain, SHORTEST_PAUSE)))));
      snapshotLock.unlock();
    }
  }

  /**
   * Whether it is taking the snapshot that it will go on from, at a position that is not yet
   * stored.
   */
  boolean isStarting() {
    return snapshot != null && readable().isEmpty();
  }

  /** Ends its snapshot, and any that waits behind it. */
  void abandon() {
    isAbandoned = true;
    cancelSnapshot();
  }

  boolean isAbandoned() {
    return isAbandoned;
  }

  void cancelSnapshot() {
    Optional.ofNullable(snapshot)
        .ifPresent(progress ->
            progress
                .cancellation()
                .cancel(
                    Code.INTERRUPTED.because(
                        "The table was redefined or dropped, or the service is stopping. Retry.")));
  }

  /** Whether it has work that only a sync does. */
  boolean isDueForSync() {
    Instant now = clock.instant();
    Problem failure = error;
    if (failure != null) {
      return retry.isDue(now) && (failure.code().isPassing() || mayMendInSource());
    }
    return readable()
        .map(state ->
            awaitsCheck || hasDateToMark(state, now) || needsSnapshot(state.unlogged(), now))
        .orElse(true);
  }

  boolean mayMendInSource() {
    return error().filter(failure -> MENDED_IN_SOURCE.contains(failure.code())).isPresent();
  }

  private boolean hasDateToMark(FollowState state, Instant now) {
    Timeline timeline = table.timeline();
    return timeline.dateOf(now).isAfter(state.unread())
        && now.isAfter(timeline.start(state.unread()).toInstant().plus(BETWEEN_MARKS));
  }

  private boolean needsSnapshot(@Nullable Unlogged unlogged, Instant now) {
    return unlogged != null && (unlogged.wantsSnapshotAtOnce() || now.isAfter(nextSnapshot));
  }

  /** The reader's own failure shows if the table has none. */
  FollowStatus status(@Nullable String position, Optional<Problem> ofReader) {
    Optional<Problem> problem = error().or(() -> ofReader);
    FollowStatus.State state;
    if (problem.isPresent()) {
      state =
          isHalted && !problem.get().code().isPassing()
              ? FollowStatus.State.STOPPED
              : FollowStatus.State.RETRYING;
    } else {
      state =
          isStreaming && readable().isPresent()
              ? FollowStatus.State.STREAMING
              : FollowStatus.State.STARTING;
    }
    return new FollowStatus(
        state,
        Math.max(0, Duration.between(through, clock.instant()).toSeconds()),
        position,
        problem.map(cause -> new Run.Failure(cause.code(), cause.detail())).orElse(null));
  }
}
