package io.zipper.upkeep;

import io.zipper.problem.Code;
import io.zipper.problem.Problem;
import io.zipper.run.Run;
import io.zipper.table.BusinessDate;
import io.zipper.table.Table;
import io.zipper.table.Timeline;
import java.time.Clock;
import java.time.LocalDate;
import java.time.Period;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.springframework.context.event.EventListener;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;

/** Purges each table that has a retention period, and gives the disk back after any purge. */
@Component
class Retention {
  private final Tables tables;
  private final Histories histories;
  private final Disk disk;
  private final Clock clock;
  private final AtomicBoolean purged = new AtomicBoolean();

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

  @Scheduled(fixedDelay = 1, timeUnit = TimeUnit.SECONDS)
  void reclaim() {
    if (purged.getAndSet(false)) {
      try {
        disk.compactIfWasteful();
      } catch (Problem e) {
        if (e.code() != Code.BUSY) {
          throw e;
        }
        purged.set(true);
      }
    }
  }
}
