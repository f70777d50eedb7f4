package io.zipper.follow;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;

import io.zipper.problem.Code;
import io.zipper.problem.Problem;
import io.zipper.table.TableName;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;

/** A {@link Follower} at work: its ticks, and the syncs that they find to be due. */
final class Routine implements AutoCloseable {
  private final Follower follower;
  private final Snapshots snapshots;
  private final FollowCommits commits;
  private final ScheduledExecutorService timer =
      Executors.newSingleThreadScheduledExecutor(new CustomizableThreadFactory("follow-"));
  private final ExecutorService threads =
      Executors.newCachedThreadPool(new CustomizableThreadFactory("sync-"));
  private final Map<FollowedTable, CompletableFuture<?>> underWay = new HashMap<>();

  Routine(Follower follower, Snapshots snapshots, FollowCommits commits) {
    this.follower = follower;
    this.snapshots = snapshots;
    this.commits = commits;
  }

  void start() {
    timer.execute(this::tick);
  }

  Follower follower() {
    return follower;
  }

  private void tick() {
    long start = System.nanoTime();
    if (follower.tick()) {
      // A first snapshot can take long, and must hold up no other table's dates.
      follower.tables().values().stream()
          .filter(FollowedTable::isDueForSync)
          .collect(
              groupingBy(
                  table -> table.readable().isPresent() ? Optional.empty() : Optional.of(table)))
          .values()
          .forEach(tables -> {
            var _ = syncUnlessUnderWay(tables);
          });
    }
    if (!timer.isShutdown()) {
      var _ =
          timer.schedule(
              this::tick,
              follower.tickInterval().toNanos() - (System.nanoTime() - start),
              TimeUnit.NANOSECONDS);
    }
  }

  /** See {@link Sync#run}. */
  CompletableFuture<Map<TableName, Problem>> sync(List<FollowedTable> tables, Set<Code> lifted) {
    return CompletableFuture.supplyAsync(
        () -> new Sync(follower, snapshots, commits, threads).run(tables, lifted), threads);
  }

  /** Ends with a sync of each table, which may have begun earlier. */
  synchronized CompletableFuture<Void> syncUnlessUnderWay(List<FollowedTable> tables) {
    underWay.values().removeIf(CompletableFuture::isDone);
    List<FollowedTable> free =
        tables.stream().filter(table -> !underWay.containsKey(table)).toList();
    if (!free.isEmpty()) {
      CompletableFuture<?> sync = sync(free, Set.of());
      underWay.putAll(free.stream().collect(toMap(table -> table, _ -> sync)));
    }
    return CompletableFuture.allOf(
        tables.stream().map(underWay::get).toArray(CompletableFuture[]::new));
  }

  @Override
  public void close() {
    timer.shutdown();
    follower.close();
    threads.close();
  }
}
