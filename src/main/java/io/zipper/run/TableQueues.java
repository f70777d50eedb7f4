package io.zipper.run;

import io.zipper.settings.Settings;
import io.zipper.table.TableName;
import jakarta.annotation.PreDestroy;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;
import org.springframework.stereotype.Component;

/**
 * Runs each table's work in the order it came, one piece at a time. Tables share a bounded pool.
 */
@Component
public class TableQueues {
  private final ExecutorService pool;
  private final Map<TableName, CompletableFuture<?>> tails = new HashMap<>();
  private final ReadWriteLock working = new ReentrantReadWriteLock(true);

  TableQueues(Settings settings) {
    this.pool =
        Executors.newFixedThreadPool(
            settings.runs().concurrent(), new CustomizableThreadFactory("run-"));
  }

  /** Adds work that deals with its own failures. */
  void start(TableName table, Runnable work) {
    var _ = add(List.of(table), work);
  }

  /** Adds work that has its turn in all of these queues at once. */
  synchronized CompletableFuture<Boolean> add(List<TableName> tables, Runnable work) {
    CompletableFuture<Boolean> next =
        CompletableFuture.allOf(
                tables.stream()
                    .filter(tails::containsKey)
                    .map(tails::get)
                    .toArray(CompletableFuture[]::new))
            .handleAsync((_, _) -> perform(work), pool);
    tables.forEach(table -> tails.put(table, next));
    return next;
  }

  private boolean perform(Runnable work) {
    working.readLock().lock();
    try {
      work.run();
      return true;
    } finally {
      working.readLock().unlock();
    }
  }

  /** Waits until no table is being written, and keeps it so until the returned action is run. */
  public Runnable pause() {
    working.writeLock().lock();
    AtomicBoolean resumed = new AtomicBoolean();
    return () -> {
      if (!resumed.getAndSet(true)) {
        working.writeLock().unlock();
      }
    };
  }

  /** Waits up to that long for all the work that was added, and says whether it ended. */
  boolean drain(Duration patience) {
    CompletableFuture<Void> all;
    synchronized (this) {
      all = CompletableFuture.allOf(tails.values().toArray(CompletableFuture[]::new));
    }
    return all.handle((result, failure) -> true)
        .completeOnTimeout(false, patience.toMillis(), TimeUnit.MILLISECONDS)
        .join();
  }

  @PreDestroy
  void stop() {
    pool.shutdownNow();
  }
}
