package io.zipper.maintenance;

import io.zipper.run.LedgerFile;
import io.zipper.run.Run;
import io.zipper.settings.Settings;
import io.zipper.warehouse.Warehouse;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import org.apache.commons.io.FileUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.context.event.EventListener;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;

/** Gives the disk back after a purge, and has an erased key's bytes leave it. */
@Component
class Reclaiming {
  private static final Logger LOG = LoggerFactory.getLogger(Reclaiming.class);
  private static final Duration FIRST_WAIT = Duration.ofSeconds(1);
  private static final Duration LONGEST_WAIT = Duration.ofMinutes(10);

  private final Compaction compaction;
  private final Warehouse warehouse;
  private final LedgerFile ledger;
  private final Clock clock;
  private final Debt purges;
  private final Debt erasures;
  private Duration wait = FIRST_WAIT;
  private Instant nextTry = Instant.MIN;

  /**
   * Times at which rows were dropped that are still on the disk. An empty file carries them through
   * a restart.
   */
  private static final class Debt {
    private final File reminder;
    private final NavigableSet<Instant> times = new TreeSet<>();

    Debt(File reminder, Instant now) {
      this.reminder = reminder;
      if (reminder.exists()) {
        times.add(now);
      }
    }

    synchronized void add(Instant time) {
      times.add(time);
      try {
        FileUtils.touch(reminder);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    synchronized boolean hasAnyBefore(Instant time) {
      return times.lower(time) != null;
    }

    synchronized void paidBefore(Instant time) {
      times.headSet(time).clear();
      if (times.isEmpty()) {
        FileUtils.deleteQuietly(reminder);
      }
    }
  }

  Reclaiming(
      Compaction compaction,
      Warehouse warehouse,
      LedgerFile ledger,
      Clock clock,
      Settings settings) {
    this.compaction = compaction;
    this.warehouse = warehouse;
    this.ledger = ledger;
    this.clock = clock;
    this.purges = new Debt(settings.dataDir().resolve("compaction-due").toFile(), clock.instant());
    this.erasures = new Debt(settings.dataDir().resolve("erasure-due").toFile(), clock.instant());
  }

  @EventListener
  void note(Run run) {
    if (run.status() == Run.Status.SUCCEEDED && run.kind() == Run.Kind.PURGE) {
      purges.add(clock.instant());
    } else if (run.status() == Run.Status.SUCCEEDED && run.kind() == Run.Kind.ERASE) {
      // Again, since a cluster counts from the commit.
      noteErasure();
    }
  }

  void noteErasure() {
    erasures.add(clock.instant());
  }

  /** A compaction holds up all writes, so one that keeps failing is tried ever more rarely. */
  @Scheduled(fixedDelay = 1, timeUnit = TimeUnit.SECONDS)
  void reclaim() {
    Instant now = clock.instant();
    if (now.isBefore(nextTry)) {
      return;
    }
    try {
      if (erasures.hasAnyBefore(now.minus(warehouse.erasureDelay()))) {
        compaction.compact(true);
        ledger.wipeDeleted();
        erasures.paidBefore(now.minus(warehouse.keepsDroppedRows()));
      } else if (purges.hasAnyBefore(now)) {
        compaction.compactIfWasteful();
        purges.paidBefore(now);
      }
      wait = FIRST_WAIT;
    } catch (RuntimeException e) {
      LOG.warn("Dropped rows are not yet off the disk: {}", e.toString());
      nextTry = clock.instant().plus(wait);
      wait = Collections.min(List.of(wait.multipliedBy(2), LONGEST_WAIT));
    }
  }
}
