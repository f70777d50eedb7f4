package io.zipper.query;

import static io.zipper.support.Rows.D1;
import static io.zipper.support.Rows.many;
import static io.zipper.support.Rows.one;
import static io.zipper.support.Rows.row;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.zipper.local.LocalEngine;
import io.zipper.local.LocalSession;
import io.zipper.source.file.FileFormat;
import io.zipper.sql.Cancellation;
import io.zipper.sql.Field;
import io.zipper.sql.Relation;
import io.zipper.support.Api;
import io.zipper.support.Rows;
import io.zipper.support.TestTable;
import io.zipper.support.Zipper;
import io.zipper.table.ColumnType;
import io.zipper.table.TableName;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.springframework.mock.web.MockHttpServletRequest;
import org.springframework.mock.web.MockHttpServletResponse;

/** A query is bounded in time and number, and stops when nobody waits for it. */
class QueryBoundsTest {

  /**
   * A table whose timeline by value has 90,000 dates for each of 20,000 values, which never
   * finishes.
   */
  private static String endless(Api api) {
    TestTable table = api.table("'grain': 'second', 'zone': 'UTC'");
    table.full("2024-03-01T00:00:00", many(20_000, "A")).ok();
    return table.path() + "/stats/timeline?by=id&from=2024-03-01T00:00:00&to=2024-03-02T01:00:00";
  }

  @Test
  void aSlowQueryTimesOutOrStopsWithItsCallerAndStarvesNoLoad() throws IOException {
    try (Zipper zipper =
        Zipper.start(
            "--zipper.queries.timeout=5s",
            "--zipper.queries.concurrent=1",
            "--zipper.queries.max-waiting=0")) {
      Api api = zipper.api();
      Queries queries = zipper.context().getBean(Queries.class);
      String query = endless(api);
      try (Socket caller =
          new Socket(InetAddress.getLoopbackAddress(), URI.create(api.base()).getPort())) {
        caller
            .getOutputStream()
            .write(("GET " + query + " HTTP/1.1\r\nHost: localhost\r\n\r\n").getBytes(UTF_8));
        await().until(() -> queries.active() == 1);
        api.get(query).refused(503, "busy");
        api.table().full(D1, one("A")).ok();
        api.get("/actuator/health").ok();
        caller.shutdownOutput();
        assertThat(new String(caller.getInputStream().readAllBytes(), UTF_8)).contains("hung up");
      }
      await().until(() -> queries.active() == 0);
      api.get(query + "&format=csv").refused(504, "timed-out", "zipper.queries.timeout");
      await().until(() -> queries.active() == 0);
    }
  }

  @Test
  void workThatDoesNotFitInMemoryNamesTheSetting() {
    try (Zipper zipper =
        Zipper.start("--zipper.duckdb.memory-limit=16MB", "--zipper.duckdb.spill-limit=1MB")) {
      zipper
          .api()
          .table()
          .full(D1, many(5_000, "A".repeat(8_000)))
          .refused(503, "warehouse-failed", "zipper.duckdb.memory-limit");
    }
  }

  @Test
  void aDownloadThatIsSentWhileItIsWrittenIsTheWholeFile() throws IOException {
    TestTable table = Zipper.shared().api().table();
    table.full(D1, List.of(row("id", 1))).ok();
    Field number = new Field("n", ColumnType.BIGINT);
    Field text = new Field("v", ColumnType.STRING);
    List<Field> fields = List.of(number, text);
    String rows = "(SELECT i AS n, sha256(i::VARCHAR) AS v FROM range(1500000) t(i))";
    MockHttpServletResponse response = new MockHttpServletResponse();
    Zipper.shared()
        .context()
        .getBean(Queries.class)
        .answer(
            new TableName(table.name()),
            reading ->
                new Query(
                    Relation.of(reading.local(), "rows", rows, fields),
                    fields,
                    List.of(number),
                    List.of(Cell.of("n", number), Cell.of("v", text))),
            new OutputOptions(null, null, "parquet", null),
            new MockHttpServletRequest(),
            response);
    try (LocalSession bench =
        Zipper.shared().context().getBean(LocalEngine.class).open(new Cancellation())) {
      Path file = Files.write(bench.newFile("parquet"), response.getContentAsByteArray());
      assertThat(
              Relation.of(
                      bench,
                      "right",
                      "(FROM " + bench.literal(file) + " WHERE v = sha256(n::VARCHAR))",
                      fields)
                  .count())
          .isEqualTo(1_500_000);
    }
  }

  @Test
  void aDownloadThatFailsMidwayDoesNotLookComplete() {
    Api api = Zipper.shared().api();
    TestTable table = api.table();
    table.full(D1, List.of(row("id", 1))).ok();
    Queries queries = Zipper.shared().context().getBean(Queries.class);
    // The last row fails, long after the first bytes have gone.
    String failing = "(SELECT i AS n FROM range(6000000) t(i))";
    Field number = new Field("n", ColumnType.BIGINT);
    String json = "CASE WHEN n = 5999999 THEN error('late') ELSE md5(n::VARCHAR) END";
    MockHttpServletResponse response = new MockHttpServletResponse();
    assertThatThrownBy(() ->
            queries.answer(
                new TableName(table.name()),
                reading ->
                    new Query(
                        Relation.of(reading.local(), "failing", failing, List.of(number)),
                        List.of(number),
                        List.of(number),
                        List.of(),
                        json,
                        null,
                        List.of()),
                new OutputOptions(null, null, "ndjson", null),
                new MockHttpServletRequest(),
                response))
        .hasMessageContaining("late");
    assertThat(response.isCommitted()).isTrue();
  }

  @Test
  void aWorkbookKeepsTheCharactersThatXmlCannotHold() {
    TestTable table = Zipper.shared().api().table();
    table.full(D1, Rows.one("a\uFFFE\uFFFF\u0001b")).ok();
    TestTable copy = table.api().table("'exclude': ['start_date', 'end_date']");
    copy.post(
            "loads/full?date=" + D1,
            FileFormat.XLSX.mediaType(),
            table.get("snapshot?format=xlsx").ok().response().body())
        .ok();
    assertThat(copy.lines("snapshot", "v")).isEqualTo(table.lines("snapshot", "v"));
  }
}
