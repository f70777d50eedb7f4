package io.zipper.upkeep;

import io.zipper.run.Run;
import io.zipper.settings.Settings;
import java.io.File;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.commons.io.FileUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.context.event.EventListener;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;

/** Gives the disk back after a purge. */
@Component
class Reclaiming {
  private static final Logger LOG = LoggerFactory.getLogger(Reclaiming.class);
  private static final Duration FIRST_WAIT = Duration.ofSeconds(1);
  private static final Duration LONGEST_WAIT = Duration.ofHours(1);

  private final Disk disk;
  private final Clock clock;
  // An empty file, which carries the debt through a restart.
  private final File reminder;
  private final AtomicLong purges;
  private long reclaimed;
  private Duration wait = FIRST_WAIT;
  private Instant nextTry = Instant.MIN;

  Reclaiming(Disk disk, Clock clock, Settings settings) {
    this.disk = disk;
    this.clock = clock;
    this.reminder = settings.dataDir().resolve("compaction-due").toFile();
    this.purges = new AtomicLong(reminder.exists() ? 1 : 0);
  }

  @EventListener
  void note(Run run) {
    if (run.kind() == Run.Kind.PURGE && run.status() == Run.Status.SUCCEEDED) {
      notePurge();
    }
  }

  /** A compaction holds up all writes, so one that keeps failing is tried ever more rarely. */
  @Scheduled(fixedDelay = 1, timeUnit = TimeUnit.SECONDS)
  void reclaim() {
    long seen = purges.get();
    if (seen > reclaimed && clock.instant().isAfter(nextTry)) {
      try {
        disk.compactIfWasteful();
        wait = FIRST_WAIT;
        noteReclaimed(seen);
      } catch (RuntimeException e) {
        LOG.info("The disk is not given back yet: {}", e.toString());
        nextTry = clock.instant().plus(wait);
        wait = Collections.min(List.of(wait.multipliedBy(4), LONGEST_WAIT));
      }
    }
  }

  private synchronized void notePurge() {
    purges.incrementAndGet();
    try {
      FileUtils.touch(reminder);
    } catch (IOException e) {
      LOG.warn("A restart would forget the compaction that is due: {}", e.toString());
    }
  }

  private synchronized void noteReclaimed(long seen) {
    reclaimed = seen;
    if (reclaimed == purges.get()) {
      FileUtils.deleteQuietly(reminder);
    }
  }
}
