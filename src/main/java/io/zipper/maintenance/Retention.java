package io.zipper.maintenance;

import io.zipper.catalog.Tables;
import io.zipper.table.BusinessDate;
import io.zipper.table.Table;
import io.zipper.table.Timeline;
import java.time.Clock;
import java.time.LocalDate;
import java.time.Period;
import java.util.Optional;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;

/** Purges each table that has a retention period. */
@Component
class Retention {
  private final Tables tables;
  private final MaintenanceRuns maintenance;
  private final Clock clock;

  Retention(Tables tables, MaintenanceRuns maintenance, Clock clock) {
    this.tables = tables;
    this.maintenance = maintenance;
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
          maintenance.purge(table, through, "retention").await();
        }
      }
    }
  }
}
