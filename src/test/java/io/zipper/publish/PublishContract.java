package io.zipper.publish;

import static io.zipper.support.Rows.D1;
import static io.zipper.support.Rows.D2;
import static io.zipper.support.Rows.D3;
import static io.zipper.support.Rows.D4;
import static io.zipper.support.Rows.many;
import static io.zipper.support.Rows.one;
import static io.zipper.support.Rows.row;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.zipper.history.Layout;
import io.zipper.history.Part;
import io.zipper.sql.Cancellation;
import io.zipper.support.Database;
import io.zipper.support.PublishedCopy;
import io.zipper.support.RandomWalk;
import io.zipper.support.Reply;
import io.zipper.support.Servers;
import io.zipper.support.TestTable;
import io.zipper.support.Wire;
import io.zipper.support.Zipper;
import io.zipper.support.ZipperProcess;
import io.zipper.table.DateRange;
import io.zipper.table.TableName;
import io.zipper.warehouse.Reading;
import io.zipper.warehouse.Warehouse;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * What a copy promises, in any database. The service reaches that through a wire that can be cut.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class PublishContract {
  Database target;
  private Wire wire;
  private List<String> settings;
  private Zipper zipper;

  abstract Database target();

  /** The statement that keeps a table from being written until its transaction ends. */
  abstract String lock(String table);

  /** The statements that drop a table, and make it again as it is now, as a dump does. */
  abstract String dump(String table);

  @BeforeAll
  void start() throws IOException {
    target = target();
    wire = new Wire(target.port());
    Database wired = target.via(wire.port());
    // In the clear, so that the wire can tell statements apart.
    String clear =
        wired.url().contains("mysql") ? "?sslMode=DISABLED&allowPublicKeyRetrieval=true" : "";
    settings =
        new Database(wired.url() + clear, wired.user(), wired.password())
            .settings("zipper.connections.bi");
    zipper = Zipper.withShop(settings);
  }

  @AfterAll
  void stop() throws IOException {
    zipper.close();
    wire.close();
  }

  TestTable published(String fields) {
    return zipper.api().table(publishing(fields));
  }

  static String publishing(String fields) {
    return "'publish': {'connection': 'bi'}" + (fields.isEmpty() ? "" : ", " + fields);
  }

  PublishedCopy copyOf(TestTable table) {
    return new PublishedCopy(table, "bi", target, table.name());
  }

  /** It is another each time that the copy is built whole. */
  private String build(TestTable table) {
    return target
        .lines(
            target.url().contains("mysql")
                ? "SELECT table_comment FROM information_schema.tables WHERE table_name = '%s'"
                    .formatted(table.name())
                : "SELECT obj_description('%s'::regclass)".formatted(table.name()))
        .getFirst();
  }

  @ParameterizedTest
  @ValueSource(longs = {20, 21})
  void aRandomWalkReachesTheCopyAndAReaderSeesNoMix(long seed) {
    RandomWalk walk = new RandomWalk(zipper.api(), seed);
    walk.publish("bi", target).assertNoMixDuring(() -> walk.take(40));
  }

  @Test
  void killsAndCutsInMidCommitCostNothing() {
    List<String> all = new ArrayList<>(settings);
    all.addAll(Servers.mySql().settings("zipper.connections.shop"));
    try (ZipperProcess service = new ZipperProcess(List.of("-XX:TieredStopAtLevel=1"), all)) {
      RandomWalk walk = new RandomWalk(service.api(), 30);
      PublishedCopy copy = walk.publish("bi", target);
      AtomicInteger disturbed = new AtomicInteger();
      walk.writeThrough(write -> {
        // The rows are changed by then, and their bookmark is not.
        CompletableFuture<Void> release = wire.stall("(name, bookmark)");
        CompletableFuture<Reply> reply =
            CompletableFuture.supplyAsync(write, task -> Thread.ofPlatform().start(task));
        await()
            .pollInterval(Duration.ofMillis(10))
            .atMost(Duration.ofMinutes(1))
            .until(() -> reply.isDone() || !wire.isArmed());
        boolean kills = !wire.isArmed() && disturbed.getAndIncrement() % 5 == 0;
        if (kills) {
          service.kill();
        } else if (wire.isArmed()) {
          reply.join().ok();
        }
        wire.cut();
        wire.disarm();
        release.complete(null);
        if (kills) {
          service.start();
        } else if (reply.join().status() != 200) {
          reply.join().refused(502, "publish-failed", "The history is committed");
        }
        copy.awaitCurrent();
      });
      copy.assertNoMixDuring(() -> walk.take(16));
      assertThat(disturbed).hasValueGreaterThan(6);
    }
  }

  @Test
  void everyValueAndKeyArrivesAsItIs() {
    String types =
        "'columns': {'id': 'string', 't': 'string', 'b': 'boolean', 'i': 'int', 'l': 'bigint', 'd':"
            + " 'double', 'n': 'decimal(38,10)', 'day': 'date', 'at': 'timestamp', 'raw':"
            + " 'binary'}";
    TestTable table = published(types);
    List<Map<String, Object>> rows = new ArrayList<>();
    for (String text :
        List.of(
            "abc",
            "ABC",
            "abc ",
            "",
            "\\.",
            "\\N",
            "NULL",
            "键😀",
            "a'b\"c\\d`{e}?;--",
            "\r\n\t\u0001\u001a\u2028",
            "é".repeat(500))) {
      rows.add(
          row(
              "id",
              text,
              "t",
              text,
              "b",
              text.isEmpty(),
              "i",
              Integer.MIN_VALUE,
              "l",
              Long.MAX_VALUE,
              "d",
              0.1 + 0.2e-300 * text.length() - (text.isEmpty() ? Double.MAX_VALUE : 0),
              "n",
              "-1234567890123456789012345678.0123456789",
              "day",
              "0001-01-01",
              "at",
              "2024-03-10 02:30:00.000001",
              "raw",
              Base64.getEncoder().encodeToString((text + "\0").getBytes(StandardCharsets.UTF_16))));
    }
    rows.add(row("id", "nulls"));
    table.full(D1, rows.subList(0, 4)).ok();
    table.incremental(D2, rows).ok();
    table.post("verify").ok();
    // Read back by a pull, which shares no code with verify. MySQL 5.7 has the key as bytes.
    TestTable readBack =
        zipper
            .api()
            .table(
                "'key': ['version_id'], 'exclude': ['id', 'start_date', 'end_date'], 'columns':"
                    + " {'b': 'boolean'}, 'source': {'connection': 'bi', 'table': '"
                    + table.name()
                    + "'}");
    readBack.pull("full", D1).ok();
    String[] columns = {"t", "b", "i", "l", "d", "n", "day", "at", "raw"};
    assertThat(readBack.lines("snapshot", columns))
        .hasSize(rows.size())
        .containsExactlyInAnyOrderElementsOf(table.lines("versions", columns));
    assertThat(target.lines("SELECT count(*) FROM " + table.name() + " WHERE id = 'abc'"))
        .containsExactly("1");
  }

  @Test
  void aValueThatTheTargetCannotHoldIsAnErrorUntilItIsCorrected() {
    TestTable table = published("'columns': {'d': 'double'}");
    table.full(D1, List.of(row("id", 1, "v", "A", "d", 1.5))).ok();
    table
        .full(D2, List.of(row("id", 1, "v", "A\0", "d", "NaN")))
        .refused(502, "publish-failed", "The history is committed", "The database said");
    assertThat(target.lines("SELECT d, end_date FROM " + table.name()))
        .containsExactly("1.5 9999-12-31");
    table.get("loads/" + D2).refused(404, "not-loaded", "is committed");
    assertThat(copyOf(table).status().at("/error/code").asString()).isEqualTo("publish-failed");
    assertThat(
            zipper
                .api()
                .get("/actuator/health")
                .ok()
                .json()
                .at("/components/copies/details/" + table.name() + "/current")
                .toString())
        .isEqualTo("false");
    assertThat(zipper.api().get("/actuator/prometheus").text())
        .contains(
            "zipper_publish_current{table=\"" + table.name() + "\"} 0.0",
            "zipper_publish_lag_seconds{table=\"" + table.name())
        .containsPattern("zipper_publish_failures_total\\{table=\"" + table.name() + "\"} [1-9]");
    table.full(D2, List.of(row("id", 1, "v", "B", "d", 2.5))).ok();
    copyOf(table).assertAgrees("corrected");
    table.get("loads/" + D2).ok();
  }

  @Test
  void smallChangesAndNewNamesDoNotRebuildTheCopyOrChangeItsIds() {
    TestTable table = published("");
    table
        .full(
            D1,
            List.of(row("id", 1, "v", "A", "later", null), row("id", 2, "v", "A", "later", null)))
        .ok();
    String built = build(table);
    List<String> ids = target.lines("SELECT version_id FROM " + table.name());
    table.incremental(D3, List.of(row("id", 1, "v", "B", "later", 7))).ok();
    table.incremental(D2, List.of(row("id", 2, "v", "C", "later", 8))).ok();
    table
        .incremental(D4, List.of(row("id", 3, "v", "A", "later", 9, "it's \"new\" `50%?`", "x")))
        .ok();
    copyOf(table).assertAgrees("a new column");
    table.revert(D4).ok();
    table.define(publishing("'renamed': {'v': 'w'}, 'startColumn': 'since'")).ok();
    copyOf(table).assertAgrees("renamed");
    assertThat(target.lines("SELECT version_id FROM " + table.name())).containsAll(ids);
    table.api().call("DELETE", table.path() + "/history/1").ok();
    table.post("purge?before=" + D2).ok();
    copyOf(table).assertAgrees("erased and purged");
    assertThat(build(table)).isEqualTo(built);
    ids = target.lines("SELECT version_id FROM " + table.name());
    table
        .define(
            publishing(
                "'renamed': {'v': 'w'}, 'columns': {'id': 'string'}, 'intervals': 'closed',"
                    + " 'openEnd': '9999-99-99'"))
        .ok();
    copyOf(table).assertAgrees("other types");
    assertThat(target.lines("SELECT version_id FROM " + table.name())).isEqualTo(ids);
  }

  @Test
  void aCopyThatWasDroppedEmptiedOrRestoredIsRebuilt() {
    TestTable table = published("");
    table.full(D1, many(3, "A")).ok();
    String dump = dump(table.name());
    table.full(D2, many(3, "B")).ok();
    String dropBoth = "DROP VIEW %s_current;\nDROP TABLE %s".replace("%s", table.name());
    for (String damage :
        List.of(
            dropBoth + ";\n" + dump,
            "TRUNCATE TABLE " + table.name(),
            "DROP VIEW " + table.name() + "_current",
            dropBoth,
            "DROP TABLE zipper_copies")) {
      target.run(damage);
      table.get("loads/" + D2).ok();
      copyOf(table).assertAgrees(damage);
    }
  }

  @Test
  void aRestoredDatabaseCatchesUpWithNoCall() {
    TestTable table = published("");
    table.full(D1, many(3, "A")).ok();
    String where = " WHERE name = '" + table.name() + "'";
    target.run(
        "CREATE TABLE %s_rows AS SELECT * FROM %s;\nCREATE TABLE %s_mark AS SELECT * FROM zipper_copies"
                .replace("%s", table.name())
            + where);
    table.full(D2, many(3, "B")).ok();
    target.run(
        "DELETE FROM %s;\nINSERT INTO %s SELECT * FROM %s_rows;\nUPDATE zipper_copies SET bookmark = (SELECT bookmark FROM %s_mark)"
                .replace("%s", table.name())
            + where);
    await()
        .atMost(Duration.ofSeconds(40))
        .untilAsserted(() -> copyOf(table).assertAgrees("restored"));
  }

  @Test
  void valuesThatWereRestoredIntoTheSameTableAreNoticed() {
    TestTable table = published("'overwrite': ['v']");
    table.full(D1, many(3, "A")).ok();
    table.full(D2, many(3, "B")).ok();
    target.run("UPDATE " + table.name() + " SET v = 'A'");
    table.get("loads/" + D2).ok();
    copyOf(table).assertAgrees("restored");
  }

  @Test
  void factsThatPointAtAVersionOutlastItsClosingAndARebuild() {
    TestTable table = published("");
    table.full(D1, one("A")).ok();
    target.run(
        """
        CREATE TABLE %s_facts AS SELECT version_id FROM %s;
        ALTER TABLE %s_facts ADD FOREIGN KEY (version_id) REFERENCES %s (version_id) ON DELETE CASCADE\
        """
            .replace("%s", table.name()));
    table.full(D2, one("B")).ok();
    Reply rebuilt = table.define(publishing("'intervals': 'closed'"));
    if (target.url().contains("mysql")) {
      rebuilt.refused(502, "publish-failed", "_facts' has a foreign key");
    } else {
      rebuilt.ok();
    }
    assertThat(
            target.lines(
                "SELECT v FROM %s JOIN %s_facts USING (version_id)".replace("%s", table.name())))
        .containsExactly("A");
    target.run("DROP TABLE " + table.name() + "_facts");
    table.post("verify").ok();
  }

  @Test
  void verifyFindsAChangedRowAndHasItMended() {
    TestTable table = published("");
    table.full(D1, many(30, "A")).ok();
    target.run("UPDATE " + table.name() + " SET v = 'a' WHERE id = 17");
    table.post("verify").refused(409, "history-damaged", "'17' differ in its copy");
    table.post("verify").ok();
    copyOf(table).assertAgrees("mended");
  }

  @Test
  void aSlowCopyHoldsUpOnlyItsOwnAnswers() throws SQLException {
    TestTable slow = published("");
    slow.full(D1, one("A")).ok();
    String id;
    try (Connection locker = target.connect();
        Statement statement = locker.createStatement()) {
      locker.setAutoCommit(false);
      statement.execute(lock(slow.name()));
      id =
          slow.api()
              .call(
                  "POST",
                  slow.path() + "/loads/full?date=" + D2,
                  "id,v\n1,B".getBytes(UTF_8),
                  "Content-Type",
                  "text/csv",
                  "Prefer",
                  "respond-async")
              .is(202)
              .json()
              .get("id")
              .asString();
      await()
          .until(() ->
              slow.api().get("/runs/" + id).json().path("phase").asString("").equals("publishing"));
      published("").full(D1, one("A")).ok();
      slow.api().call("POST", slow.path() + "/verify", "Prefer", "respond-async").is(202);
      slow.incremental(D3 + "&dryRun=true", one("C")).ok();
      assertThat(slow.spans("v")).containsExactly("A 1-2", "B 2-");
      assertThat(copyOf(slow).status().get("current").asBoolean()).isFalse();
    }
    slow.api().awaitRun(id, "succeeded");
    copyOf(slow).assertAgrees("unlocked");
  }

  @Test
  void nothingOfAnothersIsWrittenAndACopyOutlivesItsTable() {
    TestTable table = zipper.api().table();
    table.full(D1, one("A")).ok();
    for (String theirs : List.of("TABLE " + table.name(), "VIEW " + table.name() + "_current")) {
      target.run("CREATE " + theirs + " AS SELECT 7 AS version_id");
      table.define(publishing("")).refused(409, "publish-conflict");
      assertThat(target.lines("SELECT * FROM " + theirs.split(" ", 2)[1])).containsExactly("7");
      target.run("DROP " + theirs);
    }
    assertThat(table.define(publishing("")).ok().json().at("/published/current").asBoolean())
        .isTrue();
    String sameCopy = "'publish': {'connection': 'bi', 'table': '" + table.name() + "'}";
    zipper.api().table().define(sameCopy).refused(409, "publish-conflict", "already published");
    table.define("").ok();
    table.full(D2, one("B")).ok();
    table.api().call("DELETE", table.path() + "?confirm=" + table.name()).ok();
    zipper.api().table().define(sameCopy).refused(409, "publish-conflict", "did not create");
    table.define(publishing("'key': ['k']")).is(201);
    assertThat(target.lines("SELECT v FROM " + table.name())).containsExactly("A");
    table.full(D1, List.of(row("k", "x", "n", 1))).ok();
    copyOf(table).assertAgrees("a new table of that name");
    table.revert(D1).ok();
    copyOf(table).assertAgrees("emptied");
  }

  @Test
  void aDefinitionThatCannotBePublishedIsRefused() {
    TestTable table = zipper.api().table();
    table
        .define("'publish': {'connection': 'nowhere'}")
        .refused(400, "bad-definition", "'nowhere'");
    table
        .define("'publish': {'connection': 'bi', 'table': 'a; b'}")
        .refused(400, "bad-definition", "publish.table");
    table.full(D1, List.of(row("id", 1, "Version_Id", 2))).ok();
    table.define(publishing("")).refused(422, "column-clash", "'renamed'");
    table.define(publishing("'renamed': {'version_id': 'source_version'}")).ok();
    copyOf(table).assertAgrees("renamed");
  }

  @Test
  void anErasedKeyLeavesTheChangeSetsThoughTheCopyIsAway() {
    TestTable table = published("");
    table.full(D1, List.of(row("id", "gone"), row("id", "kept"))).ok();
    target.run(
        "ALTER TABLE %s RENAME TO %s_away;\nCREATE TABLE %s (id int)".replace("%s", table.name()));
    table
        .api()
        .call("DELETE", table.path() + "/history/gone")
        .refused(409, "publish-conflict", "The history is committed");
    await()
        .untilAsserted(() -> {
          try (Reading stored =
              zipper
                  .context()
                  .getBean(Warehouse.class)
                  .read(new TableName(table.name()), new Cancellation())) {
            assertThat(stored.rows(new Layout(stored.table()), Part.CHANGED, DateRange.ALL).count())
                .isZero();
          }
        });
    target.run("DROP TABLE %s;\nALTER TABLE %s_away RENAME TO %s".replace("%s", table.name()));
    copyOf(table).awaitCurrent();
    assertThat(target.lines("SELECT count(*) FROM " + table.name())).containsExactly("1");
  }
}
