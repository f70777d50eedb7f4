package io.zipper.follow;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import io.zipper.problem.Code;
import io.zipper.problem.Problem;
import io.zipper.run.Leases;
import io.zipper.run.LedgerFile;
import io.zipper.run.Run;
import io.zipper.run.Runner;
import io.zipper.table.Definition;
import io.zipper.table.Table;
import io.zipper.table.TableName;
import io.zipper.warehouse.Warehouse;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.springframework.context.SmartLifecycle;
import org.springframework.context.annotation.DependsOn;
import org.springframework.context.event.EventListener;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;
import org.springframework.stereotype.Service;

/**
 * Sees to it that one instance follows every table that is defined to, and takes the calls about
 * them.
 */
@Service
@DependsOn("supervisor")
public class Following implements SmartLifecycle {
  private static final String LEASE = "(following)";
  private static final Duration ROUND = Duration.ofSeconds(1);
  private static final Duration BETWEEN_SEARCHES = Duration.ofMinutes(1);
  private static final Duration POLL = Duration.ofMillis(100);
  private static final int POLLS_PER_ROUND = 50;

  private final Followers followers;
  private final SourceLogs logs;
  private final OtherInstances others;
  private final Leases leases;
  private final Warehouse warehouse;
  private final boolean isAlone;
  private final Clock clock;
  private final ScheduledExecutorService timer =
      Executors.newSingleThreadScheduledExecutor(new CustomizableThreadFactory("following-"));
  private final Map<TableName, Table> followed = new ConcurrentHashMap<>();

  /** Connections that may still have a slot which no table needs. */
  private final Set<String> unreleased = new HashSet<>();

  private volatile boolean isRunning;
  private volatile boolean leads;
  private Instant nextSearch = Instant.MIN;

  Following(
      Followers followers,
      SourceLogs logs,
      OtherInstances others,
      Leases leases,
      Warehouse warehouse,
      LedgerFile ledger,
      Clock clock) {
    this.followers = followers;
    this.logs = logs;
    this.others = others;
    this.leases = leases;
    this.warehouse = warehouse;
    this.isAlone = ledger.isEmbedded();
    this.clock = clock;
  }

  /** Refuses a definition whose source cannot be followed, or only with harm to it. */
  public void check(Definition definition) {
    if (definition.follows()) {
      requireNonNull(definition.source())
          .connections()
          .forEach(connection -> logs.of(connection).check(definition));
    }
  }

  /** Hears that a table was defined or dropped. */
  public void changed(TableName table) {
    boolean matters =
        followed.containsKey(table)
            || warehouse.find(table).filter(stored -> stored.definition().follows()).isPresent();
    if (matters && !reread(List.of(table))) {
      others.send(new OtherInstances.Request(List.of(table), false, Set.of()));
    }
  }

  @EventListener
  void onRun(Run run) {
    if (run.kind() == Run.Kind.REVERT
        && run.status() == Run.Status.SUCCEEDED
        && followed.containsKey(run.table())) {
      // Not in the table's turn, in which a run is reported.
      timer.execute(() -> Runner.quietly("follow the revert", () -> changed(run.table())));
    }
  }

  /**
   * Ends once all that the tables' sources had committed at the call is in their history. It gives
   * the problem of each table that did not get there.
   */
  public Map<TableName, Problem> sync(List<TableName> tables, Set<Code> lifted) {
    if (reread(tables)) {
      return Problem.await(syncHere(tables, lifted));
    }
    String request = others.send(new OtherInstances.Request(tables, true, lifted));
    for (int polls = 1; isRunning; polls++) {
      if (polls % POLLS_PER_ROUND == 0
          && !reread(tables)
          && tables.stream().noneMatch(followed::containsKey)) {
        // Then no instance may be following anything, or looking for requests.
        return tables.stream().collect(toMap(table -> table, _ -> unconnected()));
      }
      Optional<OtherInstances.Answer> answer = others.takeAnswer(request);
      if (answer.isPresent()) {
        return answer.get().problems();
      }
      LockSupport.parkNanos(POLL.toNanos());
    }
    throw Code.INTERRUPTED.because("The service is stopping. Retry when it is back.");
  }

  private CompletableFuture<Map<TableName, Problem>> syncHere(
      List<TableName> tables, Set<Code> lifted) {
    Map<TableName, Problem> problems = new ConcurrentHashMap<>();
    Map<Routine, List<FollowedTable>> byRoutine = new HashMap<>();
    for (TableName table : tables) {
      followers
          .find(table)
          .ifPresentOrElse(
              found ->
                  byRoutine
                      .computeIfAbsent(found.routine(), _ -> new ArrayList<>())
                      .add(found.table()),
              () -> problems.put(table, unconnected()));
    }
    return CompletableFuture.allOf(
            byRoutine.entrySet().stream()
                .map(own ->
                    own.getKey()
                        .sync(own.getValue(), lifted)
                        .thenAccept(problems::putAll)
                        .exceptionally(failure -> {
                          own.getValue()
                              .forEach(table ->
                                  problems.put(
                                      table.name(),
                                      Problem.from(
                                          requireNonNullElse(failure.getCause(), failure))));
                          return null;
                        }))
                .toArray(CompletableFuture[]::new))
        .thenApply(_ -> problems);
  }

  private static Problem unconnected() {
    return Code.NO_SOURCE.because(
        "The service lacks the connection that the table follows. Start it with"
            + " zipper.connections.<name>.url.");
  }

  /** Has the dates that are over marked as read, and ends then. A stopped table stays so. */
  public CompletableFuture<Void> markDates(TableName table) {
    if (!leads) {
      others.send(new OtherInstances.Request(List.of(table), false, Set.of()));
    }
    return followers
        .find(table)
        .filter(found -> !found.table().isHalted())
        .map(found -> found.routine().syncUnlessUnderWay(List.of(found.table())))
        .orElseGet(() -> CompletableFuture.completedFuture(null));
  }

  /** Nothing, unless the table follows a log. It waits for no database. */
  public Optional<FollowStatus> status(Table table) {
    if (!table.definition().follows()) {
      return Optional.empty();
    }
    if (!isConnected(table)) {
      return Optional.of(
          new FollowStatus(
              FollowStatus.State.STOPPED,
              0,
              null,
              new Run.Failure(unconnected().code(), unconnected().detail())));
    }
    return (leads
            ? followers.find(table.name()).map(Followers.Found::status)
            : others.status(table.name()))
        .or(() -> Optional.of(new FollowStatus(FollowStatus.State.STARTING, 0, null, null)));
  }

  private boolean isConnected(Table table) {
    return requireNonNull(table.definition().source()).connections().stream().allMatch(logs::has);
  }

  /** Reads the tables again, and says whether this instance is the one to follow them. */
  private synchronized boolean reread(Collection<TableName> tables) {
    tables.forEach(this::reread);
    lead();
    if (leads) {
      tables.forEach(followers::refresh);
    }
    return leads || isAlone;
  }

  private void reread(TableName name) {
    Table before = followed.get(name);
    followed.compute(
        name,
        (_, _) ->
            warehouse
                .find(name)
                .filter(table -> table.definition().follows() && isConnected(table))
                .orElse(null));
    if (before != null) {
      unreleased.addAll(requireNonNull(before.definition().source()).connections());
    }
  }

  private void search() {
    Stream.concat(warehouse.names().stream(), List.copyOf(followed.keySet()).stream())
        .distinct()
        .forEach(this::reread);
    nextSearch = isAlone ? Instant.MAX : clock.instant().plus(BETWEEN_SEARCHES);
  }

  /** Follows the tables if no other instance does. */
  private void lead() {
    boolean led = leads;
    boolean holds =
        isRunning && !(followed.isEmpty() && unreleased.isEmpty()) && leases.tryAcquire(LEASE);
    if (holds && !led) {
      // A source must not be told to drop what a table needs that this instance has not heard of.
      search();
    }
    followers.follow(holds ? followed.values() : List.of());
    leads = holds;
    if (holds) {
      unreleased.retainAll(followers.release(unreleased));
    } else {
      unreleased.clear();
      if (led) {
        leases.release(LEASE);
      }
    }
  }

  private synchronized void supervise() {
    if (clock.instant().isAfter(nextSearch)) {
      unreleased.addAll(nextSearch.equals(Instant.MIN) ? logs.everUsed() : List.of());
      search();
    }
    if (isAlone && leads && unreleased.isEmpty()) {
      return;
    }
    lead();
    if (!isAlone && leads) {
      others.serve(this::serve);
      others.share(
          followed.values().stream()
              .collect(toMap(table -> table.name().value(), table -> status(table).orElseThrow())));
    } else if (!isAlone && !followed.isEmpty()) {
      others.readStatus();
    }
  }

  private CompletableFuture<Map<TableName, Problem>> serve(OtherInstances.Request request) {
    reread(request.tables());
    return request.syncs()
        ? syncHere(request.tables(), request.lifted())
        : CompletableFuture.allOf(
                request.tables().stream()
                    .filter(followed::containsKey)
                    .map(this::markDates)
                    .toArray(CompletableFuture[]::new))
            .handle((_, _) -> Map.of());
  }

  @Override
  public void start() {
    isRunning = true;
    var _ =
        timer.scheduleWithFixedDelay(
            () -> Runner.quietly("look after the followed tables", this::supervise),
            0,
            ROUND.toMillis(),
            TimeUnit.MILLISECONDS);
  }

  @Override
  public void stop() {
    isRunning = false;
    timer.shutdown();
    synchronized (this) {
      Runner.quietly("stop following", this::lead);
    }
  }

  @Override
  public boolean isRunning() {
    return isRunning;
  }
}
