package io.zipper.publish;

import io.zipper.problem.Code;
import io.zipper.problem.Problem;
import io.zipper.publish.target.CopyConnection;
import io.zipper.publish.target.CopyName;
import io.zipper.run.Publisher;
import io.zipper.source.jdbc.Databases;
import io.zipper.sql.Cancellation;
import io.zipper.table.Definition;
import io.zipper.table.Table;
import io.zipper.table.TableName;
import io.zipper.warehouse.Warehouse;
import java.time.Clock;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;
import org.springframework.stereotype.Service;

/**
 * Keeps every published table's copy current. Each has a thread of its own while it works, so none
 * waits for a slow one.
 */
@Service
public class Copies implements Publisher, AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Copies.class);
  private static final int CONNECTIONS_TO_A_DATABASE = 16;

  private final Databases databases;
  private final Warehouse warehouse;
  private final CopySync sync;
  private final CopyCheck check;
  private final Clock clock;
  private final ExecutorService threads =
      Executors.newCachedThreadPool(new CustomizableThreadFactory("publish-"));
  private final Cancellation stopping = new Cancellation();
  private final Map<TableName, Copy> copies = new ConcurrentHashMap<>();
  private final Map<String, Semaphore> connections = new ConcurrentHashMap<>();

  Copies(Databases databases, Warehouse warehouse, CopySync sync, CopyCheck check, Clock clock) {
    this.check = check;
    this.databases = databases;
    this.warehouse = warehouse;
    this.sync = sync;
    this.clock = clock;
  }

  /**
   * Refuses a definition whose copy could never be written. A target that is away is no reason to.
   */
  public void checkPublishable(
      TableName table, Definition definition, Supplier<List<Table>> others) {
    CopyName.of(table, definition)
        .ifPresent(name -> {
          databases.checkNamed(name.connection(), Code.BAD_DEFINITION);
          others.get().stream()
              .flatMap(other -> CopyName.of(other).stream())
              .filter(name::isTakenBy)
              .findFirst()
              .ifPresent(other -> {
                throw Code.PUBLISH_CONFLICT.because(
                    "The table '%s' is already published as %s. Set another 'publish.table'."
                        .formatted(other.owner(), other));
              });
          try (CopyConnection copy = new CopyConnection(databases, name, stopping)) {
            copy.inspect();
          } catch (Problem e) {
            if (e.code() != Code.PUBLISH_FAILED) {
              throw e;
            }
          }
        });
  }

  @Override
  public CompletableFuture<Void> publish(Table table) {
    return table.definition().publish() != null || copies.containsKey(table.name())
        ? copyOf(table.name()).catchUp()
        : CompletableFuture.completedFuture(null);
  }

  /** Waits until the table's copy is current, and throws if it cannot be made so. */
  public void await(Table table) {
    Problem.await(publish(table));
  }

  private Copy copyOf(TableName table) {
    return copies.computeIfAbsent(table, _ -> new Copy(clock, threads, () -> attempt(table)));
  }

  private Optional<Table> attempt(TableName table) {
    try {
      while (true) {
        Optional<CopyName> name = warehouse.find(table).flatMap(CopyName::of);
        if (name.isEmpty()) {
          return Optional.empty();
        }
        Table published = inTurn(name.get());
        if (CopyName.of(published).equals(name)) {
          return Optional.of(published);
        }
      }
    } catch (RuntimeException | Error e) {
      throw explain(table, e);
    }
  }

  private Table inTurn(CopyName name) {
    Semaphore turns =
        connections.computeIfAbsent(
            name.connection(), _ -> new Semaphore(CONNECTIONS_TO_A_DATABASE, true));
    turns.acquireUninterruptibly();
    try {
      return sync.run(name, stopping, _ -> {});
    } finally {
      turns.release();
    }
  }

  private static Problem explain(TableName table, Throwable failure) {
    Problem cause = Problem.from(failure);
    // Not the detail, which can quote a row.
    LOG.warn("The copy of {} is not current: {}", table, cause.code().slug());
    return (cause.code() == Code.PUBLISH_CONFLICT ? cause.code() : Code.PUBLISH_FAILED)
        .because(
            "The published copy is not current. "
                + cause.detail()
                + " Zipper keeps trying, and catches up by itself.");
  }

  /** Nothing, if the table is not published. */
  public Optional<CopyStatus> status(Table table) {
    return CopyName.of(table).map(name -> copyOf(table.name()).status(name, table));
  }

  /** How many attempts have failed since the service started. */
  public long failures(TableName table) {
    return Optional.ofNullable(copies.get(table)).map(Copy::failures).orElse(0L);
  }

  /** Whether the table is known to be published. */
  public boolean has(TableName table) {
    return copies.containsKey(table);
  }

  /** A copy that differs is rebuilt. */
  @Override
  public CompletableFuture<Void> verify(Table table) {
    return CopyName.of(table)
        .map(name ->
            CompletableFuture.runAsync(
                () ->
                    copyOf(table.name())
                        .undisturbed(() -> check.differingKeys(name, stopping))
                        .ifPresent(keys -> {
                          var _ = publish(table);
                          throw Code.HISTORY_DAMAGED.because(
                              "The history is sound, but keys such as %s differ in its copy %s, which was changed from outside Zipper. It is being rebuilt, so verify again later."
                                  .formatted(keys, name));
                        }),
                threads))
        .orElseGet(() -> CompletableFuture.completedFuture(null));
  }

  /**
   * Finds the tables that were published before the start, or by another instance, and forgets
   * those that no longer are.
   */
  @Scheduled(fixedDelay = 1, timeUnit = TimeUnit.MINUTES)
  void discover() {
    Set<TableName> known = new HashSet<>(copies.keySet());
    known.addAll(warehouse.names());
    for (TableName name : known) {
      if (warehouse.find(name).flatMap(CopyName::of).isPresent()) {
        copyOf(name).catchUpIfDue();
      } else {
        copies.remove(name);
      }
    }
  }

  @Scheduled(fixedDelay = 250, timeUnit = TimeUnit.MILLISECONDS)
  void retry() {
    copies.values().forEach(Copy::catchUpIfDue);
  }

  @Override
  public void close() {
    stopping.cancel(Code.INTERRUPTED.because("The service is stopping."));
    threads.close();
  }
}
