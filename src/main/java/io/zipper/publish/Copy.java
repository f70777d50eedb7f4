package io.zipper.publish;

import io.zipper.problem.Problem;
import io.zipper.publish.target.CopyName;
import io.zipper.run.Run;
import io.zipper.table.Table;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One published table's attempts to bring its copy up to date. One runs at a time, and all who ask
 * meanwhile share the next.
 */
final class Copy {

  private static final Duration FIRST_PAUSE = Duration.ofSeconds(1);

  /** Also how soon a copy that was dropped or restored is noticed. */
  private static final Duration LONGEST_PAUSE = Duration.ofSeconds(15);

  private final Clock clock;
  private final Executor threads;

  /** Gives the table as its copy then has it. */
  private final Supplier<Optional<Table>> attempt;

  private final Object writing = new Object();

  private @Nullable CompletableFuture<Void> next;
  private boolean running;

  /** The table as the copy was last known to have it. */
  private @Nullable Table published;

  private @Nullable Instant checkedAt;
  private @Nullable Problem failure;
  private long failures;
  private Duration pause = LONGEST_PAUSE;
  private Instant due = Instant.MIN;

  /** When the oldest request came that no attempt has served. */
  private @Nullable Instant behindSince;

  Copy(Clock clock, Executor threads, Supplier<Optional<Table>> attempt) {
    this.clock = clock;
    this.threads = threads;
    this.attempt = attempt;
  }

  /** Ends with an attempt that begins after this call. */
  synchronized CompletableFuture<Void> catchUp() {
    if (next == null) {
      next = new CompletableFuture<>();
    }
    if (behindSince == null) {
      behindSince = clock.instant();
    }
    if (!running) {
      threads.execute(this::serve);
      running = true;
    }
    return next.copy();
  }

  synchronized void catchUpIfDue() {
    if (!running && !clock.instant().isBefore(due)) {
      var _ = catchUp();
    }
  }

  /** Does the work while no other of this service writes the copy. */
  <T> T undisturbed(Supplier<T> work) {
    synchronized (writing) {
      return work.get();
    }
  }

  private void serve() {
    for (CompletableFuture<Void> waiting = take(); waiting != null; waiting = take()) {
      Instant start = clock.instant();
      try {
        noteSuccess(undisturbed(attempt).orElse(null), start);
        waiting.complete(null);
      } catch (Problem e) {
        noteFailure(e);
        waiting.completeExceptionally(e);
      }
    }
  }

  private synchronized @Nullable CompletableFuture<Void> take() {
    CompletableFuture<Void> waiting = next;
    next = null;
    running = waiting != null;
    return waiting;
  }

  private synchronized void noteSuccess(@Nullable Table table, Instant start) {
    published = table;
    checkedAt = start;
    failure = null;
    behindSince = next == null ? null : start;
    pause = LONGEST_PAUSE;
    due = clock.instant().plus(pause);
  }

  private synchronized void noteFailure(Problem problem) {
    pause =
        failure == null
            ? FIRST_PAUSE
            : Collections.min(List.of(pause.multipliedBy(2), LONGEST_PAUSE));
    due = clock.instant().plus(pause);
    failure = problem;
    failures++;
  }

  synchronized long failures() {
    return failures;
  }

  synchronized CopyStatus status(CopyName name, Table table) {
    boolean current =
        failure == null
            && published != null
            && CopyName.of(published).equals(Optional.of(name))
            && CopyRows.bookmarkOf(published).equals(CopyRows.bookmarkOf(table));
    return new CopyStatus(
        current,
        name.connection(),
        name.qualified(),
        current || behindSince == null
            ? 0
            : Duration.between(behindSince, clock.instant()).toSeconds(),
        checkedAt,
        failure == null ? null : new Run.Failure(failure.code(), failure.detail()));
  }
}
