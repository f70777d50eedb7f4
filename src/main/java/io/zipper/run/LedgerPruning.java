package io.zipper.run;

import io.zipper.settings.Settings;
import io.zipper.table.TableName;
import java.time.Clock;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.List;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;

/**
 * Keeps the ledger small. A table's last successful load always stays, since its age is a metric.
 */
@Component
class LedgerPruning {
  // Few enough that runs which want the ledger meanwhile hardly wait.
  private static final int AT_ONCE = 2_000;

  private final JdbcClient jdbc;
  private final Ledger ledger;
  private final Settings.Runs settings;
  private final Clock clock;

  LedgerPruning(JdbcClient jdbc, Ledger ledger, Settings settings, Clock clock) {
    this.jdbc = jdbc;
    this.ledger = ledger;
    this.settings = settings.runs();
    this.clock = clock;
  }

  @Scheduled(
      initialDelayString = "${zipper.retention-interval}",
      fixedDelayString = "${zipper.retention-interval}")
  void prune() {
    for (String table :
        jdbc.sql("SELECT DISTINCT table_name FROM job_run")
            .query((row, number) -> row.getString(1))
            .list()) {
      long oldestKept =
          jdbc.sql(
                  "SELECT seq FROM job_run WHERE table_name = ? ORDER BY seq DESC LIMIT 1 OFFSET ?")
              .params(table, Math.max(0, settings.keepMost() - 1))
              .query(Long.class)
              .optional()
              .orElse(0L);
      String spared = ledger.lastSuccess(new TableName(table)).map(Run::id).orElse("");
      List<Long> old;
      do {
        old =
            jdbc.sql(
                    "SELECT seq FROM job_run WHERE table_name = ? AND (seq < ? OR finished_at < ?)"
                        + " AND finished_at IS NOT NULL AND id <> ? LIMIT ?")
                .params(
                    table,
                    oldestKept,
                    LocalDateTime.ofInstant(
                        clock.instant().minus(settings.keepFor()), ZoneOffset.UTC),
                    spared,
                    AT_ONCE)
                .query((row, number) -> row.getLong(1))
                .list();
      } while (!old.isEmpty()
          && jdbc.sql("DELETE FROM job_run WHERE seq IN (:old)").param("old", old).update() > 0);
    }
  }
}
