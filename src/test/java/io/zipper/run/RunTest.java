package io.zipper.run;

import static io.zipper.support.Rows.D1;
import static io.zipper.support.Rows.lines;
import static io.zipper.support.Rows.one;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.zipper.support.Api;
import io.zipper.support.Reply;
import io.zipper.support.Servers;
import io.zipper.support.TestTable;
import io.zipper.support.Zipper;
import io.zipper.support.ZipperProcess;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.jdbc.core.simple.JdbcClient;
import tools.jackson.databind.JsonNode;

/**
 * The ledger and the queue, on both of the ledger's databases. A sleeping MySQL query holds a run
 * open.
 */
class RunTest {

  static TestTable slow(Api api) {
    Servers.mySql();
    return api.table(
        "'source': {'connection': 'shop', 'query': 'SELECT 1 AS id, CAST(sleep(60) AS char) AS"
            + " v'}");
  }

  static String startPull(TestTable table) {
    Reply accepted =
        table
            .api()
            .call("POST", table.path() + "/loads/full?date=" + D1, "Prefer", "respond-async")
            .is(202);
    String id = accepted.json().get("id").asString();
    assertThat(accepted.response().headers().firstValue("Location")).contains("/runs/" + id);
    return id;
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void runsQueueByTableAndCanBeCancelled(boolean inMySql) {
    List<String> settings = new ArrayList<>(inMySql ? Servers.mySqlLedger() : List.of());
    settings.add("--zipper.runs.max-queued=3");
    try (Zipper zipper = Zipper.withShop(settings)) {
      Api api = zipper.api();
      TestTable table = slow(api);
      String running = startPull(table);
      String queued = startPull(table);
      assertThat(api.awaitRun(running, "running").get("phase").asString()).isEqualTo("reading");
      api.table().csv("loads/full?date=" + D1, "id,v\n中文,1\n中文,2\n").refused(422, "duplicate-key");
      assertThat(table.rows("snapshot")).isEmpty();
      assertThat(api.get("/runs/" + queued).json().get("status").asString()).isEqualTo("queued");
      String third = startPull(table);
      assertThat(
              table
                  .full(D1, one("A"))
                  .refused(503, "busy")
                  .response()
                  .headers()
                  .firstValue("Retry-After"))
          .isPresent();

      for (String id : List.of(third, queued, running)) {
        assertThat(api.call("POST", "/runs/" + id + "/cancel").ok().json().get("status").asString())
            .isEqualTo("cancelled");
      }
      String done = table.full(D1, one("A")).ok().json().get("id").asString();
      api.call("POST", "/runs/" + done + "/cancel").refused(409, "run-not-cancellable");
      JsonNode page = api.get("/runs?limit=3&table=" + table.name()).json();
      assertThat(lines(page.get("runs").values(), "id", "status"))
          .containsExactly(done + " succeeded", third + " cancelled", queued + " cancelled");
      assertThat(
              api.get("/runs?table=" + table.name() + "&after=" + page.get("next").asString())
                  .json()
                  .at("/runs/0/id")
                  .asString())
          .isEqualTo(running);
      assertThat(api.get("/runs?status=failed").json().at("/runs/0/error/detail").asString())
          .contains("'中文'");
      table.get("loads/" + D1).ok();
      assertThat(
              lines(List.of(api.get("/actuator/health").json().at("/components/ledger")), "status"))
          .containsExactly("UP");
    }
  }

  @Test
  void instancesTakeTurnsAndOneThatDiesDoesNotBlockTheTable() {
    List<String> settings = new ArrayList<>(Servers.mySqlLedger());
    settings.add("--zipper.runs.takeover-after=3s");
    try (Zipper survivor = Zipper.withShop(settings)) {
      settings.addAll(Servers.mySql().settings("zipper.connections.shop"));
      try (ZipperProcess doomed = new ZipperProcess(List.of(), settings)) {
        TestTable table = slow(doomed.api());
        Api api = survivor.api();
        table.on(api).define("").is(201);
        String cancelled = startPull(table);
        api.awaitRun(cancelled, "running");
        api.call("POST", "/runs/" + cancelled + "/cancel").ok();
        api.awaitRun(cancelled, "cancelled");

        String held = startPull(table);
        api.awaitRun(held, "running");
        CompletableFuture<Reply> waiting =
            CompletableFuture.supplyAsync(() -> table.on(api).full(D1, one("A")));
        await().during(Duration.ofSeconds(4)).until(() -> !waiting.isDone());
        doomed.kill();
        waiting.join().ok();
        assertThat(api.awaitRun(held, "failed").at("/error/code").asString())
            .isEqualTo("interrupted");
      }
    }
  }

  @Test
  void aLeaseThatTheLedgerCouldNotTakeBackIsGivenUpLater() {
    List<String> settings = new ArrayList<>(Servers.mySqlLedger());
    settings.add("--zipper.runs.takeover-after=3s");
    try (Zipper zipper = Zipper.withShop(settings)) {
      JdbcClient ledger = zipper.context().getBean(JdbcClient.class);
      TestTable table = slow(zipper.api());
      String run = startPull(table);
      zipper.api().awaitRun(run, "running");
      ledger.sql("RENAME TABLE table_lease TO away").update();
      zipper.api().call("POST", "/runs/" + run + "/cancel").ok();
      assertThat(zipper.context().getBean(TableQueues.class).drain(Duration.ofMinutes(1))).isTrue();
      assertThat(ledger.sql("SELECT * FROM away").query().listOfRows()).hasSize(1);
      ledger.sql("RENAME TABLE away TO table_lease").update();
      await().until(() -> ledger.sql("SELECT * FROM table_lease").query().listOfRows().isEmpty());
    }
  }

  @Test
  @ExtendWith(OutputCaptureExtension.class)
  void shutdownFinishesWhatItCanAndInterruptsTheRest(CapturedOutput log) {
    Zipper zipper =
        Zipper.withShop(
            List.of("--zipper.runs.shutdown-grace=4s", "--logging.level.io.zipper=info"));
    TestTable table = slow(zipper.api());
    TestTable brief =
        zipper.api().table("'source': {'connection': 'shop', 'query': 'SELECT sleep(0.7) AS id'}");
    CompletableFuture<Reply> caller = CompletableFuture.supplyAsync(() -> table.pull("full", D1));
    await().until(() -> zipper.api().get("/runs?status=running").json().get("runs").size() == 1);
    String finishing = startPull(brief);
    await().until(() -> zipper.api().get("/runs/" + finishing).json().has("startedAt"));

    zipper.close();

    String id =
        caller.join().refused(503, "interrupted", "service stopped").json().get("runId").asString();
    try (Zipper again = Zipper.start(zipper.dataDir(), List.of())) {
      assertThat(Stream.of(id, finishing).map(run -> again.api().get("/runs/" + run).json()))
          .extracting(run -> run.get("status").asString())
          .containsExactly("failed", "succeeded");
    }
    assertThat(log.getAll())
        .contains("[" + id + "]", "[" + finishing + "]")
        .doesNotContain(Servers.mySql().password());
  }
}
