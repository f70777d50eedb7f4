package io.zipper.upkeep;

import io.zipper.run.Run;
import io.zipper.table.BusinessDate;
import io.zipper.table.Table;
import io.zipper.table.Timeline;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.Period;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.context.event.EventListener;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;

/** Purges each table that has a retention period, and gives the disk back after any purge. */
@Component
class Retention {
  private static final Logger LOG = LoggerFactory.getLogger(Retention.class);
  private static final Duration FIRST_WAIT = Duration.ofSeconds(1);
  private static final Duration LONGEST_WAIT = Duration.ofHours(1);

  private final Tables tables;
  private final Histories histories;
  private final Disk disk;
  private final Clock clock;
  private final AtomicBoolean purged = new AtomicBoolean();
  private Duration wait = FIRST_WAIT;
  private Instant nextTry = Instant.MIN;

  Retention(Tables tables, Histories histories, Disk disk, Clock clock) {
    this.tables = tables;
    this.histories = histories;
    this.disk = disk;
    this.clock = clock;
  }

  @Scheduled(
      initialDelayString = "${zipper.retention-interval}",
      fixedDelayString = "${zipper.retention-interval}")
  void apply() {
    for (Table table : tables.all()) {
      Period retention = table.definition().retention();
      Optional<BusinessDate> newest = table.batches().horizon();
      if (retention != null && newest.isPresent()) {
        Timeline timeline = table.timeline();
        BusinessDate cutoff =
            timeline.dateOf(
                LocalDate.ofInstant(clock.instant(), timeline.zone())
                    .minus(retention)
                    .atStartOfDay());
        BusinessDate through = cutoff.min(newest.get());
        BusinessDate done = table.batches().purgedThrough();
        if (done == null
            ? table.columns().stream().anyMatch(column -> column.earliest().isBefore(through))
            : done.isBefore(through)) {
          histories.purge(table, through, "retention").await();
        }
      }
    }
  }

  @EventListener
  void note(Run run) {
    if (run.kind() == Run.Kind.PURGE && run.status() == Run.Status.SUCCEEDED) {
      purged.set(true);
    }
  }

  /** A compaction holds up all writes, so one that keeps failing is tried ever more rarely. */
  @Scheduled(fixedDelay = 1, timeUnit = TimeUnit.SECONDS)
  void reclaim() {
    if (clock.instant().isAfter(nextTry) && purged.getAndSet(false)) {
      try {
        disk.compactIfWasteful();
        wait = FIRST_WAIT;
      } catch (RuntimeException e) {
        LOG.info("The disk is not given back yet: {}", e.toString());
        purged.set(true);
        nextTry = clock.instant().plus(wait);
        wait = Collections.min(List.of(wait.multipliedBy(4), LONGEST_WAIT));
      }
    }
  }
}
