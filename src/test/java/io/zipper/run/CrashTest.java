package io.zipper.run;

import static io.zipper.support.Rows.D1;
import static io.zipper.support.Rows.lines;
import static io.zipper.support.Rows.many;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.zipper.settings.Settings;
import io.zipper.support.Servers;
import io.zipper.support.TestTable;
import io.zipper.support.ZipperProcess;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.time.Duration;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** kill -9, of a real process, at seeded moments in a stream of loads. */
class CrashTest {
  private static final int KEYS = 2_000;

  @Test
  void everyLoadIsWhollyThereOrWhollyAbsent() throws InterruptedException {
    Random random = new Random(11);
    try (ZipperProcess service = new ZipperProcess(List.of("-XX:TieredStopAtLevel=1"), List.of())) {
      TestTable table = service.api().table();
      Set<String> answered = ConcurrentHashMap.newKeySet();
      AtomicInteger day = new AtomicInteger();
      for (int kill = 0; kill < 4; kill++) {
        int before = answered.size();
        CompletableFuture<Void> loads =
            CompletableFuture.runAsync(() -> {
              while (true) {
                // Out of order, so that backfills are cut off too.
                String date =
                    LocalDate.of(2020, 1, 1)
                        .plusDays(day.incrementAndGet() * 37L % 1009)
                        .toString();
                table.full(date, many(KEYS, date)).ok();
                answered.add(date);
              }
            });
        await()
            .atMost(Duration.ofMinutes(1))
            .until(() -> answered.size() > before || loads.isDone());
        assertThat(table.lines("snapshot?limit=10000", "v"))
            .as("a reader during a load")
            .hasSize(KEYS)
            .matches(values -> Set.copyOf(values).size() == 1);
        Thread.sleep(random.nextInt(300));
        service.kill();
        assertThatThrownBy(loads::join).hasCauseInstanceOf(UncheckedIOException.class);
        service.start();
        checkAfterRestart(service, table, answered);
      }
    }
  }

  @Test
  void aRunThatACrashCutOffCountsAsAFailure() {
    try (ZipperProcess service =
        new ZipperProcess(
            List.of("-XX:TieredStopAtLevel=1"),
            Servers.mySql().settings("zipper.connections.shop"))) {
      TestTable table = RunTest.slow(service.api());
      RunTest.startPull(table);
      service.kill();
      service.start();
      String failure = "zipper_run_failures_total{table=\"" + table.name() + "\"} 1.0";
      await().until(() -> service.api().get("/actuator/prometheus").text().contains(failure));
    }
  }

  @Test
  void noKillFromTheFirstMomentOnKeepsItFromStartingOrLosesARun() throws Exception {
    Random random = new Random(3);
    try (ZipperProcess service = new ZipperProcess(List.of("-XX:TieredStopAtLevel=1"), List.of())) {
      service.kill();
      FileUtils.deleteDirectory(service.dataDir().toFile());
      for (int life = 0; life < 2; life++) {
        service.launch();
        await()
            .pollInterval(Duration.ofMillis(5))
            .atMost(Duration.ofMinutes(1))
            .until(() -> Files.exists(service.dataDir().resolve(Settings.LEDGER_FILE)));
        Thread.sleep(random.nextInt(400 + 2_000 * life));
        service.kill();
      }
      List<String> answered = new ArrayList<>();
      for (int life = 0; life < 3; life++) {
        service.start();
        answered.forEach(
            id -> assertThat(service.api().get("/runs/" + id).warnings()).isEqualTo("[]"));
        answered.add(service.api().table().full(D1, many(1, "A")).ok().json().get("id").asString());
        service.kill();
      }
    }
  }

  @Test
  void aStartThatFailsEndsTheProcess() throws Exception {
    try (ZipperProcess service = new ZipperProcess(List.of("-XX:TieredStopAtLevel=1"), List.of())) {
      service.kill();
      Files.writeString(
          service.dataDir().resolve(Settings.WAREHOUSE_FILE), "no database".repeat(9_999));
      service.launch();
      assertThat(service.process().onExit().get(1, TimeUnit.MINUTES).exitValue()).isOne();
    }
  }

  private static void checkAfterRestart(
      ZipperProcess service, TestTable table, Set<String> answered) {
    assertThat(service.dataDir().resolve("scratch")).isEmptyDirectory();
    List<String> loaded = table.lines("loads", "date");
    assertThat(loaded).containsAll(answered);
    List<JsonNode> runs =
        service
            .api()
            .get("/runs?limit=1000")
            .json()
            .get("runs")
            .valueStream()
            .filter(run -> run.has("date"))
            .toList();
    assertThat(lines(runs, "status")).isSubsetOf("succeeded", "failed");
    assertThat(lines(runs.stream().filter(run -> run.has("rows")).toList(), "date"))
        .containsExactlyInAnyOrderElementsOf(loaded);
    assertThat(table.lines("stats/values?column=v", "value", "keys"))
        .isEqualTo(loaded.stream().map(date -> date + " " + KEYS).toList());
    table.post("verify").ok();
  }
}
