package io.zipper.query;

import static io.zipper.support.Rows.D1;
import static io.zipper.support.Rows.D2;
import static io.zipper.support.Rows.D3;
import static io.zipper.support.Rows.many;
import static io.zipper.support.Rows.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.zipper.local.Admission;
import io.zipper.local.LocalEngine;
import io.zipper.local.LocalSession;
import io.zipper.problem.Limits;
import io.zipper.sql.Cancellation;
import io.zipper.sql.SqlFailure;
import io.zipper.support.Reply;
import io.zipper.support.TestTable;
import io.zipper.support.Zipper;
import java.io.IOException;
import java.io.InputStream;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.util.unit.DataSize;

/** Work up to the stated limits of width and size, with little memory. */
class MemoryTest {
  private static Zipper zipper;

  @BeforeAll
  static void start() {
    zipper =
        Zipper.start(
            "--zipper.duckdb.memory-limit=1GB",
            "--zipper.queries.concurrent=1",
            "--zipper.queries.max-waiting=1");
  }

  @AfterAll
  static void stop() {
    zipper.close();
  }

  private static List<Map<String, Object>> wide(int columns, String value) {
    return IntStream.range(0, 20)
        .mapToObj(id -> {
          Map<String, Object> row = row("id", id);
          IntStream.range(1, columns).forEach(column -> row.put("c" + column, value + id));
          return row;
        })
        .toList();
  }

  @Test
  void theWidestTableTakesEveryOperation() {
    TestTable table = zipper.api().table();
    table.full(D1, wide(Limits.COLUMNS, "=a")).ok();
    table.full(D3, wide(Limits.COLUMNS, "b")).ok();
    assertThat(table.incremental(D3, wide(Limits.COLUMNS, "c")).effect()).isEqualTo("0 20 0");
    assertThat(table.full(D2, wide(Limits.COLUMNS, "d")).effect()).isEqualTo("0 20 0");
    assertThat(table.rows("diff?from=" + D1 + "&to=" + D3)).hasSize(20);
    assertThat(table.get("versions?format=csv").ok().text()).contains("'=a19").hasLineCount(61);
    table.post("verify").ok();
  }

  @Test
  void theLargestCellsLoadSideBySide() {
    String cell = "x".repeat(Limits.CELL_BYTES);
    Stream.generate(() -> zipper.api().table())
        .limit(6)
        .map(table ->
            CompletableFuture.runAsync(
                () ->
                    List.of(D1, D2)
                        .forEach(date ->
                            table
                                .csv(
                                    "loads/full?date=" + date,
                                    "id,v,w\n1," + cell + "," + date + "\n")
                                .ok()),
                work -> new Thread(work).start()))
        .toList()
        .forEach(CompletableFuture::join);
  }

  @Test
  void whatIsPastALimitIsRefusedAsTooLarge() {
    TestTable table = zipper.api().table();
    String third = "é".repeat(Limits.ROW_BYTES / 6 + 9);
    table
        .csv("loads/full?date=" + D1, "id,a,b,c\n1," + String.join(",", third, third, third) + "\n")
        .refused(413, "too-large");
    table
        .csv(
            "loads/full?date=" + D1,
            "id,a\n1,\"" + "line\n".repeat(Limits.CELL_BYTES / 5 + 9) + "\"\n")
        .refused(413, "too-large");
    String wider = "x".repeat(Limits.ROW_BYTES + 9);
    for (String end : List.of("", "\n\n", "\n2,b\n")) {
      table.csv("loads/full?date=" + D1, "id,a\n0,a\n1," + wider + end).refused(413, "too-large");
    }
    table
        .events(
            "canal",
            "{'type':'INSERT','es':1,'data':[{'id':'" + "x".repeat(Limits.CELL_BYTES + 1) + "'}]}")
        .refused(413, "too-large");
  }

  @Test
  void aLoadTakesItsMemoryBackFromAQuery() {
    LocalEngine localEngine = zipper.context().getBean(LocalEngine.class);
    TestTable table = zipper.api().table();
    Cancellation query = new Cancellation();
    CompletableFuture<Reply> load;
    try (Admission.Place _ = localEngine.admission().forQuery(query);
        LocalSession hog = localEngine.open(query)) {
      // An index cannot be evicted, so this takes nearly all of the memory for good.
      hog.execute("CREATE TEMP TABLE filler (text VARCHAR PRIMARY KEY)");
      String used = "SELECT memory_usage_bytes FROM duckdb_memory() WHERE tag = 'ART_INDEX'";
      for (int step = 0;
          hog.one(used, row -> row.getLong(1)) < DataSize.ofMegabytes(970).toBytes();
          step++) {
        hog.execute(
            "INSERT INTO filler SELECT md5((i + %d * 2000)::VARCHAR) || repeat('x', 1000) FROM range(2000) r(i)"
                .formatted(step));
      }
      load = CompletableFuture.supplyAsync(() -> table.full(D1, many(200_000, "x".repeat(300))));
      await()
          .atMost(Duration.ofMinutes(1))
          .untilAsserted(
              () -> assertThatThrownBy(query::check).hasMessageContaining("A load needed"));
    }
    assertThat(load.join().counts()).isEqualTo("200000 0 0 0");
  }

  @Test
  void aFailedCommitHasTheDatabaseOpenedAgain() {
    LocalEngine localEngine = zipper.context().getBean(LocalEngine.class);
    try (LocalSession bench = localEngine.open(new Cancellation())) {
      bench.execute("ATTACH ':memory:' AS witness");
      assertThatThrownBy(() -> bench.commit(() -> bench.execute("SELECT error('no')")))
          .isInstanceOf(SqlFailure.class);
    }
    try (LocalSession bench = localEngine.open(new Cancellation())) {
      assertThat(bench.list("FROM duckdb_databases() WHERE database_name = 'witness'", row -> true))
          .isEmpty();
    }
  }

  @Test
  void slowDownloadsHoldOnlySoManyCopies() throws IOException {
    TestTable table = zipper.api().table();
    table.full(D1, many(40_000, "x".repeat(1_000))).ok();
    String download = table.path() + "/snapshot?format=csv";
    Supplier<InputStream> begun =
        () ->
            zipper
                .api()
                .send(
                    "GET",
                    download,
                    HttpRequest.BodyPublishers.noBody(),
                    HttpResponse.BodyHandlers.ofInputStream())
                .body();
    CompletableFuture<Reply> third;
    try (InputStream first = begun.get();
        InputStream second = begun.get()) {
      assertThat(first.read()).isEqualTo(second.read());
      third = CompletableFuture.supplyAsync(() -> zipper.api().get(download));
      await().during(Duration.ofSeconds(2)).until(() -> !third.isDone());
      zipper.api().get(download).refused(503, "busy", "downloads");
    }
    third.join().ok();
  }
}
