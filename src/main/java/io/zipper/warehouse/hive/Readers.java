package io.zipper.warehouse.hive;

import io.zipper.problem.Code;
import java.time.Duration;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;

/** This instance's running queries. Each may need the partitions of a commit that is superseded. */
final class Readers {
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  private final Queue<CompletableFuture<Boolean>> running = new ConcurrentLinkedQueue<>();

  /** Notes a query, until the returned action is run. */
  Runnable enter() {
    CompletableFuture<Boolean> end = new CompletableFuture<>();
    running.add(end);
    return () -> {
      end.complete(true);
      running.removeIf(CompletableFuture::isDone);
    };
  }

  /** Waits for the queries that run now. Those that start meanwhile read the newest commit. */
  void awaitCurrent() {
    if (!CompletableFuture.allOf(running.toArray(CompletableFuture[]::new))
        .thenApply(all -> true)
        .completeOnTimeout(false, PATIENCE.toMillis(), TimeUnit.MILLISECONDS)
        .join()) {
      throw Code.BUSY.because("Long queries may still read old rows. Retry when they have ended.");
    }
  }
}
