package io.zipper.run;

import io.zipper.problem.Code;
import io.zipper.settings.Settings;
import io.zipper.sql.Cancellation;
import io.zipper.table.TableName;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/**
 * Keeps instances that share a ledger from writing one table at once. An instance holds its tables
 * for as long as it keeps beating, by the ledger's own clock.
 */
@Component
public class Leases {
  /** The file in the data folder by which a restarted instance knows its own runs at once. */
  public static final String ID_FILE = "instance-id";

  private static final Duration RETRY = Duration.ofMillis(200);

  private final JdbcClient jdbc;
  private final String self;
  private final long silence;
  private final String alive;

  /**
   * No second instance can open an embedded ledger, and each lease in it would cost two flushes.
   */
  private final boolean isAlone;

  /** Leases that this instance is done with, but could not yet give up in the ledger. */
  private final Map<String, Boolean> unreleased = new ConcurrentHashMap<>();

  Leases(JdbcClient jdbc, Settings settings, LedgerFile ledger) throws IOException {
    this.alive =
        "SELECT id FROM service_instance WHERE seen_at > "
            + (ledger.isEmbedded()
                ? "datetime('now', :silence || ' seconds')"
                : "TIMESTAMPADD(SECOND, :silence, CURRENT_TIMESTAMP)");
    this.isAlone = ledger.isEmbedded();
    this.jdbc = jdbc;
    this.silence = -settings.runs().takeoverAfter().toSeconds();
    Path file = Files.createDirectories(settings.dataDir()).resolve(ID_FILE);
    if (!Files.exists(file) || Files.size(file) == 0) {
      Files.writeString(file, UUID.randomUUID().toString());
    }
    this.self = Files.readString(file).strip();
    beat();
    jdbc.sql("DELETE FROM table_lease WHERE holder = ?").param(self).update();
  }

  String self() {
    return self;
  }

  final void beat() {
    if (jdbc.sql("UPDATE service_instance SET seen_at = CURRENT_TIMESTAMP WHERE id = ?")
            .param(self)
            .update()
        == 0) {
      jdbc.sql("INSERT INTO service_instance (id, seen_at) VALUES (?, CURRENT_TIMESTAMP)")
          .param(self)
          .update();
    }
  }

  Set<String> aliveInstances() {
    return jdbc.sql(alive).param("silence", silence).query((row, number) -> row.getString(1)).set();
  }

  /**
   * Waits until this instance holds the tables. All take them in one order, so no two wait for each
   * other.
   */
  void acquire(List<TableName> tables, Cancellation cancellation) {
    List<String> names = tables.stream().map(TableName::value).sorted().toList();
    for (String name : names) {
      while (!tryAcquire(name)) {
        cancellation.pause(RETRY);
      }
    }
    cancellation.fenceWith(() -> confirm(names));
  }

  /** Whether this instance now holds a table, or a duty whose name no table can have. */
  public boolean tryAcquire(String name) {
    unreleased.remove(name);
    if (isAlone
        || jdbc.sql("INSERT IGNORE INTO table_lease (table_name, holder) VALUES (?, ?)")
                .params(name, self)
                .update()
            == 1) {
      return true;
    }
    beat();
    return jdbc.sql(
                "UPDATE table_lease SET holder = :self WHERE table_name = :table AND (holder ="
                    + " :self OR holder NOT IN ("
                    + alive
                    + "))")
            .param("self", self)
            .param("table", name)
            .param("silence", silence)
            .update()
        == 1;
  }

  /** The last check before a commit. The beat buys a whole takeover time for it. */
  private void confirm(List<String> names) {
    if (isAlone) {
      return;
    }
    beat();
    if (jdbc.sql("SELECT holder FROM table_lease WHERE table_name IN (:names) AND holder = :self")
            .param("names", names)
            .param("self", self)
            .query()
            .listOfRows()
            .size()
        < names.size()) {
      throw Code.INTERRUPTED.because(
          "This instance was silent for so long that another took over the table. Nothing was"
              + " changed, so retry.");
    }
  }

  void release(List<TableName> tables) {
    tables.forEach(table -> release(table.value()));
  }

  /** Gives a lease up. If the ledger is down, {@link #releasePending} does it later. */
  public void release(String name) {
    if (!isAlone) {
      unreleased.put(name, true);
      Runner.quietly("release the table", this::releasePending);
    }
  }

  void releasePending() {
    for (String table : unreleased.keySet()) {
      // As one step, so that it cannot take the lease from a run that has acquired it meanwhile.
      unreleased.computeIfPresent(
          table,
          (name, pending) -> {
            jdbc.sql("DELETE FROM table_lease WHERE table_name = ? AND holder = ?")
                .params(name, self)
                .update();
            return null;
          });
    }
  }
}
