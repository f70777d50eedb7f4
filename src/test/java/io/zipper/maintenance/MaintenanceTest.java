package io.zipper.maintenance;

import static io.zipper.support.Rows.D1;
import static io.zipper.support.Rows.D2;
import static io.zipper.support.Rows.D3;
import static io.zipper.support.Rows.D4;
import static io.zipper.support.Rows.lines;
import static io.zipper.support.Rows.many;
import static io.zipper.support.Rows.one;
import static io.zipper.support.Rows.row;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.zipper.problem.Problem;
import io.zipper.settings.Settings;
import io.zipper.sql.SqlFailure;
import io.zipper.support.Api;
import io.zipper.support.Processes;
import io.zipper.support.TestTable;
import io.zipper.support.Zipper;
import io.zipper.support.ZipperProcess;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.scheduling.config.ScheduledTask;
import org.springframework.scheduling.config.ScheduledTaskHolder;
import tools.jackson.databind.JsonNode;

/** Backups, retention, tables as code, and monitoring. */
class MaintenanceTest {

  @Test
  void aBackupTakenUnderLoadRestoresWithItsLedgerInAgreement() throws IOException {
    byte[] backup;
    TestTable table;
    try (Zipper zipper = Zipper.start()) {
      table = zipper.api().table();
      table.full("2024-01-01", one("first")).ok();
      CompletableFuture<Void> loads =
          CompletableFuture.runAsync(() ->
              IntStream.rangeClosed(10, 30)
                  .forEach(day -> table.full("2024-01-" + day, one("v" + day)).ok()));
      backup = zipper.api().call("POST", "/backup").ok().response().body();
      loads.join();
    }
    try (Zipper restored =
        Zipper.start(Processes.unpack(new ByteArrayInputStream(backup)), List.of())) {
      TestTable copy = table.on(restored.api());
      assertThat(
              lines(
                  restored.api().get("/runs?status=succeeded").json().get("runs").values(), "date"))
          .isNotEmpty()
          .containsExactlyInAnyOrderElementsOf(copy.lines("versions", "start_date"));
      copy.full(D1, one("later")).ok();
      copy.post("verify").ok();
    }
  }

  @Test
  void retentionPurgesByItselfAndTheDiskComesBack() throws IOException {
    try (Zipper zipper = Zipper.start("--zipper.retention-interval=200ms")) {
      TestTable table = bulkyTable(zipper.api());
      Path file = zipper.dataDir().resolve(Settings.WAREHOUSE_FILE);
      long before = Files.size(file);
      table.define("'retention': 'P1Y'").ok();
      await().atMost(Duration.ofSeconds(30)).until(() -> Files.size(file) < before / 2);
      table.get("snapshot?date=" + D3).refused(410, "purged");
      assertThat(table.rows("snapshot?limit=10000&date=" + D4)).hasSize(40_000);
    }
  }

  @Test
  void aCompactionThatARestartCutOffIsMadeUpFor() throws IOException {
    Path folder = Processes.folder("data");
    Path file = folder.resolve(Settings.WAREHOUSE_FILE);
    long before;
    try (Zipper zipper = Zipper.start(folder, List.of())) {
      TestTable table = bulkyTable(zipper.api());
      before = Files.size(file);
      zipper
          .context()
          .getBean(ScheduledTaskHolder.class)
          .getScheduledTasks()
          .forEach(ScheduledTask::cancel);
      table.post("purge?before=" + D4).ok();
    }
    assertThat(Files.size(file)).isGreaterThan(before / 2);
    try (Zipper zipper = Zipper.start(folder, List.of())) {
      await().atMost(Duration.ofSeconds(30)).until(() -> Files.size(file) < before / 2);
      await().until(() -> Files.notExists(zipper.dataDir().resolve("compaction-due")));
    }
  }

  @Test
  void anErasedKeysBytesLeaveByThemselvesEvenAcrossAKill() throws IOException {
    try (ZipperProcess service = new ZipperProcess(List.of("-XX:TieredStopAtLevel=1"), List.of())) {
      TestTable table = service.api().table();
      table.csv("loads/full?date=" + D1, "id,v\nperson-4711,A\nother,B\n").ok();
      table
          .csv("loads/full?date=" + D2, "id,v\nperson-4711,B\nperson-4711,C\n")
          .refused(422, "duplicate-key", "person-4711");
      assertThat(filesWith("person-4711", service))
          .anyMatch(name -> name.startsWith("ledger"))
          .anyMatch(name -> name.startsWith("warehouse"));
      service.api().call("DELETE", table.path() + "/history/person-4711").ok();
      service.kill();
      service.start();
      await()
          .atMost(Duration.ofMinutes(1))
          .ignoreExceptions()
          .until(() -> filesWith("person-4711", service).isEmpty());
      assertThat(table.spans("id")).containsExactly("other 1-");
    }
  }

  /** In the data folder, or the log beside it. */
  private static List<String> filesWith(String text, ZipperProcess service) throws IOException {
    try (Stream<Path> stored = Files.walk(service.dataDir())) {
      return Stream.concat(stored, Stream.of(service.log()))
          .filter(file -> Files.isRegularFile(file) && Processes.read(file).contains(text))
          .map(file -> file.getFileName().toString())
          .toList();
    }
  }

  @Test
  void whatIsLoggedOfAFailureQuotesNoValue() {
    SqlFailure failure =
        new SqlFailure(
            new SQLException(
                "Conversion Error: Could not convert string 'person-4711' to INT32\n"
                    + "Original Line: person-4711"));
    assertThat(failure.reason()).contains("person-4711");
    assertThat(
            List.of(
                failure,
                Problem.from(failure),
                Problem.loggable(
                    new IllegalStateException(
                        new NumberFormatException("For input string: \"person-4711\"")))))
        .noneMatch(logged ->
            Stream.iterate(logged, Objects::nonNull, Throwable::getCause)
                .anyMatch(cause -> cause.toString().contains("4711")));
  }

  @Test
  void definitionsInAFolderAreAppliedAndCheckedAtStartUp(@TempDir Path folder) throws IOException {
    Files.writeString(
        folder.resolve("shops.yaml"),
"""
key: [id]
intervals: closed
openEnd: 9999-99-99
deletedWhen: {column: gone, equals: 1}
""");
    try (Zipper zipper = Zipper.start("--zipper.tables-dir=" + folder)) {
      JsonNode definition = zipper.api().get("/tables/shops").ok().json().get("definition");
      assertThat(lines(List.of(definition), "openEnd", "deletedWhen"))
          .containsExactly("9999-99-99 {\"column\":\"gone\",\"equals\":\"1\"}");
    }
    Files.writeString(folder.resolve("broken.yml"), "key: [id]\ngrian: day\n");
    assertThatThrownBy(
            () -> Zipper.start("--zipper.tables-dir=" + folder, "--logging.level.org=off"))
        .hasMessageContainingAll("broken.yml", "grian");
  }

  @Test
  void metricsAndHealthShowEachTableWithoutTakingTheServiceDown() {
    try (Zipper zipper =
        Zipper.start(
            "--zipper.connections.dead.url=jdbc:mysql://127.0.0.1:"
                + Processes.freePort()
                + "/x")) {
      Api api = zipper.api();
      TestTable table = api.table("'zone': 'UTC'");
      table.full(D1, many(3, "A")).ok();
      table.full(D2, List.of()).is(422);
      assertThat(api.get("/actuator/prometheus").text().replace(table.name(), "T"))
          .contains(
              "zipper_table_last_loaded_date_seconds{table=\"T\"} 1.7092512E9",
                  "zipper_run_failures_total{table=\"T\"} 1.0",
              "zipper_rows_total{effect=\"inserted\",table=\"T\"} 3.0",
                  "zipper_table_queue_depth{table=\"T\"} 0.0",
              "zipper_run_duration_seconds_count{kind=\"full\",table=\"T\"} 1",
                  "zipper_table_last_success_age_seconds{table=\"T\"}");
      await()
          .until(() ->
              api.get("/actuator/health").ok().text().contains("\"dead\":\"source-unreachable\""));
      assertThat(
              api.get("/actuator/health")
                  .json()
                  .at("/components/tables/details/" + table.name() + "/fresh")
                  .asString())
          .isEqualTo("false");
    }
  }

  /** A table whose every row changes on each of four dates, in a file with no free space. */
  private static TestTable bulkyTable(Api api) {
    TestTable table = api.table();
    for (String date : List.of(D1, D2, D3, D4)) {
      table
          .full(
              date,
              IntStream.range(0, 40_000)
                  .mapToObj(
                      id -> row("id", id, "v", UUID.nameUUIDFromBytes((date + id).getBytes(UTF_8))))
                  .toList())
          .ok();
    }
    api.call("POST", "/compact").ok();
    return table;
  }
}
