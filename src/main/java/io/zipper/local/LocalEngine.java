package io.zipper.local;

import com.sun.management.OperatingSystemMXBean;
import io.zipper.problem.Code;
import io.zipper.problem.Problem;
import io.zipper.sql.Cancellation;
import io.zipper.sql.SqlFailure;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.duckdb.DuckDBConnection;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.util.FileSystemUtils;
import org.springframework.util.unit.DataSize;

/**
 * The one DuckDB instance. It can reach its own database and the scratch folder, and nothing else.
 */
public final class LocalEngine implements AutoCloseable {

  private static final Logger LOG = LoggerFactory.getLogger(LocalEngine.class);
  private static final int ALL_SESSIONS = Integer.MAX_VALUE;
  private static final Duration PATIENCE = Duration.ofSeconds(30);
  private static final Duration URGENT_PATIENCE = Duration.ofSeconds(10);
  private static final Duration MOMENT = Duration.ofMillis(300);

  private final Path scratchRoot;
  private final @Nullable Path database;
  private final Bounds bounds;
  // Each session holds a permit, so whoever holds them all may replace the instance.
  private final Semaphore sessions = new Semaphore(ALL_SESSIONS, true);
  private final Admission admission = new Admission();
  private final MemoryLimit memory;
  private volatile DuckDBConnection root;
  private volatile @Nullable DuckDBConnection unsound;

  /**
   * Bounds on what DuckDB may take.
   *
   * @param memoryLimit by default, half of the machine's memory
   * @param spillLimit by default, 90% of the free disk
   */
  public record Bounds(@Nullable DataSize memoryLimit, @Nullable DataSize spillLimit) {
    long memoryBytes() {
      return memoryLimit == null
          ? ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize()
              / 2
          : memoryLimit.toBytes();
    }

    /** The write-ahead log's rows stay in memory, and a recovery reads all of them. */
    long logBytes() {
      return Math.min(memoryBytes() / 8, 1L << 30);
    }
  }

  /** Opens the database in that file, or one in memory, and clears what a crash left in scratch. */
  public LocalEngine(Path dataDir, @Nullable Path database, Bounds bounds) {
    this.scratchRoot = dataDir.toAbsolutePath().normalize().resolve("scratch");
    this.database = database;
    this.bounds = bounds;
    this.memory = new MemoryLimit(bounds.memoryBytes(), this::limitMemory);
    try {
      Files.createDirectories(dataDir);
      // Opened first: its file lock is what keeps a second service away from this one's scratch.
      this.root = Instance.open(database, bounds, memory.forRecovery(), scratchRoot);
      memory.reopened();
      FileSystemUtils.deleteRecursively(scratchRoot);
      Files.createDirectories(scratchRoot);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (SQLException e) {
      throw new SqlFailure(e);
    }
  }

  private boolean limitMemory(long bytes) {
    return Instance.limitMemory(root, bytes);
  }

  public Admission admission() {
    return admission;
  }

  /** A connection of the caller's own. */
  public LocalSession open(Cancellation cancellation) {
    DuckDBConnection instance = root;
    if (instance.equals(unsound)) {
      LOG.warn("Opening the embedded database again, after a failed commit");
      reopen(instance, null, true);
      instance = root;
    }
    try {
      return duplicate(cancellation);
    } catch (SqlFailure e) {
      // After a write that the disk refused, DuckDB fails everything until it is opened again.
      LOG.warn("Opening the embedded database again, after: {}", e.getMessage());
      reopen(instance, null, true);
      return duplicate(cancellation);
    }
  }

  private LocalSession duplicate(Cancellation cancellation) {
    cancellation.check();
    sessions.acquireUninterruptibly();
    DuckDBConnection instance = root;
    Consumer<Boolean> onClose =
        failedToCommit -> {
          if (failedToCommit) {
            unsound = instance;
          }
          sessions.release();
        };
    LocalSession local;
    try {
      local = new LocalSession(instance.duplicate(), newScratch(), cancellation, memory, onClose);
    } catch (SQLException e) {
      sessions.release();
      throw new SqlFailure(e);
    }
    try {
      local.execute("USE main");
      return local;
    } catch (RuntimeException e) {
      local.close();
      throw e;
    }
  }

  /**
   * Replaces the database file by a copy, which has no free blocks and no dropped rows. Readers go
   * on.
   *
   * @param urgent queries that still keep the old file open after a while are stopped
   */
  public void compact(boolean urgent) {
    try (Scratch scratch = newScratch()) {
      Path copy = scratch.newFile("duckdb");
      try (LocalSession local = open(new Cancellation())) {
        local.copyDatabase(copy, () -> {});
        // No write-ahead log may be left to be replayed into the copy, so this one must not be
        // skipped.
        synchronized (this) {
          local.withReserve(() -> local.execute("CHECKPOINT"));
        }
      }
      reopen(root, copy, urgent);
    }
  }

  /** The size of the database, with its write-ahead log. */
  public long bytes() {
    return database == null ? 0 : database.toFile().length() + logBytes();
  }

  /** The size of the write-ahead log. */
  public long logBytes() {
    return database == null ? 0 : new File(database + ".wal").length();
  }

  /**
   * Whether the write-ahead log nears the size at which DuckDB makes a commit wait for a
   * checkpoint.
   */
  public boolean isLogNearlyFull() {
    return logBytes() > bounds.logBytes() / 8 * 7;
  }

  /**
   * Moves committed rows from memory and the write-ahead log into the file. False means that a
   * commit was under way, and that it is worth trying again soon.
   */
  public synchronized boolean checkpoint() {
    try (LocalSession local = open(new Cancellation())) {
      local.withReserve(() -> local.execute("CHECKPOINT"));
      return true;
    } catch (SqlFailure e) {
      boolean busy = e.reason().contains("other write transactions");
      if (!busy) {
        LOG.warn(
            "The checkpoint failed, and the rows stay in the write-ahead log: {}", e.getMessage());
      }
      return !busy;
    }
  }

  /**
   * Opens the database again, if it is free within a moment. DuckDB picks single values out of text
   * columns only where it has read them from the file. Those that it wrote itself it unpacks whole,
   * which doubles the time of a load's join.
   */
  public void reload() {
    // First, because closing would do it while every caller waits.
    checkpoint();
    tryReopen(root, null);
  }

  /**
   * Keeps trying, with pauses, so that one long query does not hold up all the others meanwhile.
   */
  private void reopen(DuckDBConnection instance, @Nullable Path replacement, boolean urgent) {
    long start = System.nanoTime();
    long deadline = start + PATIENCE.toNanos();
    while (!tryReopen(instance, replacement)) {
      if (urgent && System.nanoTime() - start > URGENT_PATIENCE.toNanos()) {
        admission.stopQueries("The embedded database had to be opened again");
      }
      if (System.nanoTime() - deadline > 0) {
        throw Code.BUSY.because(
            "Long queries keep the embedded database open. Retry when they have ended.");
      }
      LockSupport.parkNanos(MOMENT.toNanos());
    }
  }

  /** Says whether the open sessions closed within a moment. New ones wait meanwhile. */
  private synchronized boolean tryReopen(DuckDBConnection instance, @Nullable Path replacement) {
    if (!instance.equals(root)) {
      return true;
    }
    try {
      if (!sessions.tryAcquire(ALL_SESSIONS, MOMENT.toMillis(), TimeUnit.MILLISECONDS)) {
        return false;
      }
      try {
        root.close();
        if (replacement != null && database != null) {
          Files.move(replacement, database, StandardCopyOption.ATOMIC_MOVE);
        }
      } finally {
        try {
          root = Instance.open(database, bounds, memory.forRecovery(), scratchRoot);
          memory.reopened();
        } finally {
          sessions.release(ALL_SESSIONS);
        }
      }
      return true;
    } catch (SQLException e) {
      throw new SqlFailure(e);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (InterruptedException e) {
      throw Problem.stopping(e);
    }
  }

  public Scratch newScratch() {
    return new Scratch(scratchRoot);
  }

  @Override
  public void close() {
    try {
      root.close();
    } catch (SQLException e) {
      throw new SqlFailure(e);
    }
  }
}
