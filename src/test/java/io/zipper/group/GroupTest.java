package io.zipper.group;

import static io.zipper.support.Rows.daysAgo;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.zipper.run.Notes;
import io.zipper.support.Api;
import io.zipper.support.Database;
import io.zipper.support.OwnServer;
import io.zipper.support.Processes;
import io.zipper.support.Reply;
import io.zipper.support.Rows;
import io.zipper.support.Servers;
import io.zipper.support.TestTable;
import io.zipper.support.Wire;
import io.zipper.support.Zipper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Groups, shards and schedules, on a MySQL source {@code shop} and a PostgreSQL one, {@code pg}.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class GroupTest {
  private final Path dataDir = Processes.folder("data");
  private final Map<String, OwnServer> servers = new TreeMap<>();
  private Zipper zipper;
  private Api api;

  @BeforeAll
  void start() {
    servers.putAll(Map.of("shop", Servers.ownMySql(), "pg", Servers.ownPostgres()));
    startZipper();
  }

  private void startZipper(String... more) {
    List<String> settings = new ArrayList<>(List.of(more));
    servers.forEach((name, server) ->
        settings.addAll(server.database().settings("zipper.connections." + name)));
    zipper = Zipper.start(dataDir, settings);
    api = zipper.api();
  }

  @AfterAll
  void stop() {
    zipper.close();
    servers.values().forEach(OwnServer::close);
  }

  private Database source(String connection) {
    return servers.get(connection).database();
  }

  private void run(String connection, String statements) {
    source(connection).run(statements.replace("; ", ";\n"));
  }

  private TestTable table(String name) {
    return new TestTable(api, name);
  }

  private Reply group(String name, String connection, String fields) {
    return api.put(
        "/groups/" + name,
        "{'connection': '%s', 'defaults': {'zone': 'UTC'}, %s}".formatted(connection, fields));
  }

  private Reply load(String group, int daysAgo) {
    return api.call("POST", "/groups/%s/loads?date=%s".formatted(group, daysAgo(daysAgo)));
  }

  private static List<String> lines(Reply reply, String list, String... columns) {
    return Rows.lines(reply.json().get(list).values(), columns);
  }

  @Test
  void discoveryFindsKeysAndChangeTimesAndSaysWhyItSkips() {
    run(
        "shop",
        """
        CREATE TABLE d_users (id int PRIMARY KEY, secret int, pin int, seen timestamp DEFAULT CURRENT_TIMESTAMP ON UPDATE CURRENT_TIMESTAMP); \
        CREATE TABLE `d_Sale-Days` (a int, b int NOT NULL, c int NOT NULL, start_date date, updated_at datetime, UNIQUE (a), UNIQUE (c, b)); \
        CREATE TABLE d_log (line text); CREATE VIEW d_view AS SELECT 1 AS id; CREATE TABLE d_订单 (id int PRIMARY KEY); \
        CREATE TABLE `d_a.b` (id int PRIMARY KEY); CREATE TABLE d_tmp (id int PRIMARY KEY); CREATE TABLE d_taken (id int PRIMARY KEY)\
        """);
    run(
        "shop",
        "CREATE TABLE d_users_old LIKE d_users; CREATE TABLE d_typo (id int PRIMARY KEY, pass_word"
            + " int)");
    assertThat(
            group(
                    "typo",
                    "shop",
                    "'include': 'none', 'tables': {'d_typo': {'exclude': 'password'}}")
                .is(201)
                .json()
                .at("/skipped/0/reason")
                .asString())
        .contains("'password'");
    run("shop", "DROP TABLE d_typo");
    table("x_d_taken").define("").is(201);
    String group =
        "{'connection': 'shop', 'include': 'd_*', 'except': ['*_tmp'], 'prefix': 'x_', 'defaults':"
            + " {'zone': 'UTC', 'exclude': ['secret']}, 'tables': {'%s': {'exclude': ['pin']}}}";
    api.put("/groups/d", group.formatted("d_usres")).refused(400, "bad-definition", "d_usres");
    Reply plan = api.put("/groups/d?dryRun=true", group.formatted("d_users")).ok();
    api.get("/groups/d").refused(404, "no-such-group");
    api.get("/groups/d/loads/" + daysAgo(1)).refused(400, "no-such-group");

    assertThat(lines(plan, "tables", "name")).containsExactly("x_d_sale_days", "x_d_users");
    assertThat(
            Rows.lines(
                plan.json().findValues("definition"), "key", "changedAt", "exclude", "startColumn"))
        .containsExactly(
            "[\"c\",\"b\"] [] [\"secret\"] version_start",
            "[\"id\"] [\"seen\"] [\"secret\",\"pin\"] start_date");
    assertThat(plan.json().at("/tables/0/suggestions/0").asString()).contains("updated_at");
    assertThat(lines(plan, "skipped", "table"))
        .containsExactlyInAnyOrder("d_log", "d_view", "d_订单", "d_a.b", "d_taken", "d_users_old");
    assertThat(api.put("/groups/d", group.formatted("d_users")).is(201).json())
        .isEqualTo(plan.json());
    assertThat(lines(load("d", 1).ok(), "runs", "kind")).containsExactly("full", "full");
    assertThat(lines(load("d", 0).ok(), "runs", "kind")).containsExactly("full", "incremental");
    assertThat(lines(api.get("/connections"), "connections", "name", "kind"))
        .containsExactly("pg postgresql", "shop mysql");
  }

  @Test
  void schemasAndPartitionsGiveOneTableEach() {
    run(
        "pg",
        """
        CREATE SCHEMA sales; CREATE TABLE sales.p_orders (id int PRIMARY KEY) PARTITION BY HASH (id); \
        CREATE TABLE sales.p_part PARTITION OF sales.p_orders FOR VALUES WITH (MODULUS 1, REMAINDER 0); INSERT INTO sales.p_orders VALUES (1); \
        CREATE TABLE "p_Items" (code text NOT NULL, n int NOT NULL); CREATE UNIQUE INDEX ON "p_Items" (lower(code)); \
        CREATE UNIQUE INDEX ON "p_Items" (n) WHERE n > 0; CREATE UNIQUE INDEX ON "p_Items" (n, code); CREATE VIEW p_view AS SELECT 1 AS id\
        """);
    Reply plan = group("p", "pg", "'include': 'p_*', 'tables': {'p_view': {'key': 'id'}}").is(201);
    assertThat(lines(plan, "tables", "name"))
        .containsExactly("p_items", "p_view", "sales_p_orders");
    assertThat(plan.json().at("/tables/0/definition/key").toString()).isEqualTo("[\"n\",\"code\"]");
    load("p", 0).ok();
    assertThat(table("sales_p_orders").lines("snapshot", "id")).containsExactly("1");
  }

  @ParameterizedTest
  @ValueSource(strings = {"shop", "pg"})
  void aLoadReadsOneViewAndOneFailureHoldsBackNoOther(String connection) throws IOException {
    run(
        connection,
        IntStream.range(0, 5)
            .mapToObj(i ->
                "CREATE TABLE v_%d (id int PRIMARY KEY, v int); INSERT INTO v_%1$d VALUES (1, 0)"
                    .formatted(i))
            .collect(joining("; ")));
    try (Wire wire = new Wire(source(connection).port());
        Zipper own =
            Zipper.start(
                Processes.folder("data"),
                source(connection).via(wire.port()).settings("zipper.connections.c").stream()
                    .map(setting ->
                        setting.contains("mysql:")
                            ? setting + "?sslMode=DISABLED&allowPublicKeyRetrieval=true"
                            : setting)
                    .toList())) {
      own.api()
          .put(
              "/groups/v",
              "{'connection': 'c', 'include': 'v_*', 'tables': {'v_1': {'source': {'query': 'SELECT"
                  + " id FROM v_nowhere'}, 'key': 'id'}}, 'except': 'v_1'}")
          .is(201);
      CompletableFuture<Void> stall = wire.stall("v_3");
      CompletableFuture<Reply> load =
          CompletableFuture.supplyAsync(
              () -> own.api().call("POST", "/groups/v/loads?date=" + Rows.D1));
      await().until(() -> !wire.isArmed());
      run(connection, "UPDATE v_0 SET v = 1; UPDATE v_4 SET v = 1");
      stall.complete(null);
      Reply reply = load.join().refused(409, "group-load-failed", "'v_1'");
      assertThat(lines(reply, "runs", "status"))
          .containsExactly("succeeded", "failed", "succeeded", "succeeded", "succeeded");
      assertThat(new TestTable(own.api(), "v_4").lines("snapshot", "v")).containsExactly("0");
      own.api().get("/groups/v/loads/" + Rows.D1).refused(409, "load-failed", "'v_1'");
    }
  }

  @Test
  void tablesComeAndGoWithTheSourceAndEventsFindTheirOwn() {
    run(
        "shop",
        "CREATE TABLE e_a (id int PRIMARY KEY, v int); CREATE TABLE e_b LIKE e_a; INSERT INTO e_b"
            + " VALUES (1, 1)");
    group("e", "shop", "'include': 'e_*'").is(201);
    api.get("/groups/e/loads/" + daysAgo(1)).refused(404, "not-loaded");
    load("e", 1).ok();
    run("shop", "DROP TABLE e_b; CREATE TABLE e_c LIKE e_a");
    assertThat(lines(load("e", 0).ok(), "runs", "table")).containsExactly("e_a", "e_c");
    api.get("/groups/e/loads/" + daysAgo(1)).ok();
    assertThat(table("e_b").rows("snapshot")).hasSize(1);

    String events =
        String.join(
            "\n", event("e_a", "c", 1, 1), event("other", "c", 2, 2), event("e_c", "c", 3, 3));
    Reply posted =
        api.call(
                "POST",
                "/groups/e/changes?format=debezium",
                events.replace('\'', '"').getBytes(UTF_8),
                "Content-Type",
                "application/x-ndjson")
            .ok();
    assertThat(lines(posted, "runs", "table", "warnings")).containsExactly("e_a []", "e_c []");
    assertThat(table("e_c").lines("snapshot", "id")).containsExactly("3");
  }

  private static String event(String table, String op, int id, int position) {
    return "{'op':'%s','%s':{'id':%d,'v':1},'source':{'db':'shop','table':'%s','ts_ms':%d,'file':'b.1','pos':%d}}"
        .formatted(
            op,
            op.equals("d") ? "before" : "after",
            id,
            table,
            LocalDate.now(ZoneOffset.UTC).atStartOfDay(ZoneOffset.UTC).toEpochSecond() * 1000
                + position,
            position);
  }

  @Test
  void shardsOnTwoServersArePulledAsOneTable() {
    run(
        "shop",
        "CREATE TABLE s_0 (id int PRIMARY KEY, v int); CREATE TABLE s_1 LIKE s_0; INSERT INTO s_0"
            + " VALUES (1, 1); INSERT INTO s_1 VALUES (2, 1)");
    run(
        "pg",
        "CREATE TABLE s_2 (id bigint PRIMARY KEY, v int, w date); INSERT INTO s_2 VALUES"
            + " (5000000000, 1, '2024-01-31')");
    TestTable table =
        api.table(
            "'zone': 'UTC', 'source': {'shards': [{'connection': 'shop', 'table': 's_*'},"
                + " {'connection': 'pg', 'table': 's_*'}]}");
    table.pull("full", daysAgo(1)).ok();
    run(
        "shop",
        "CREATE TABLE s_3 LIKE s_0; INSERT INTO s_3 VALUES (1, 1), (3, 1); DELETE FROM s_0");
    assertThat(table.pull("incremental", daysAgo(0)).counts()).isEqualTo("1 0 0 3");
    assertThat(table.lines("snapshot", "id", "w"))
        .containsExactly("1 NULL", "2 NULL", "3 NULL", "5000000000 2024-01-31");

    run("shop", "INSERT INTO s_0 VALUES (2, 9)");
    table.pull("full", daysAgo(0)).refused(422, "duplicate-key");
    run("shop", "DROP TABLE s_0");
    table.pull("full", daysAgo(0)).refused(409, "shard-missing", "shop.shop.s_0");
    table.pull("full", daysAgo(0) + "&force=shard-missing").ok();
    table.pull("full", daysAgo(0)).ok();
  }

  @Test
  void aRowThatEventsMoveBetweenShardsKeepsOneHistory() {
    TestTable table = api.table("'zone': 'UTC', 'source': {'connection': 'shop', 'table': 'm_*'}");
    table
        .events(
            "debezium",
            event("m_0", "c", 1, 1),
            event("m_0", "c", 2, 2),
            event("m_1", "c", 1, 3),
            event("m_0", "d", 1, 4),
            event("m_1", "c", 2, 5))
        .ok();
    table.events("debezium", event("m_0", "d", 2, 6), event("n_0", "c", 9, 7)).ok();
    assertThat(table.lines("snapshot", "id")).containsExactly("1", "2");
    table.events("debezium", event("m_1", "d", 2, 8)).ok();
    assertThat(table.lines("snapshot", "id")).containsExactly("1");

    TestTable named =
        api.table(
            "'key': ['shard', 'id'], 'source': {'connection': 'shop', 'table': 'm_*',"
                + " 'shardColumn': 'shard'}");
    named
        .events(
            "debezium", event("m_0", "c", 1, 1), event("m_1", "c", 1, 2), event("m_0", "d", 1, 3))
        .ok();
    assertThat(named.lines("snapshot", "shard")).containsExactly("shop.shop.m_1");
  }

  @Test
  void shardsOnTwoServersAreFollowedAsOneTable() {
    String create =
        "CREATE TABLE w_%d (id int PRIMARY KEY, v int); INSERT INTO w_%1$d VALUES (%1$d, 0)";
    run("shop", create.formatted(1));
    run("pg", create.formatted(2));
    TestTable table =
        api.table(
            "'grain': 'second', 'untracked': 'shard', 'source': {'follow': true, 'shardColumn':"
                + " 'shard', 'shards': [{'connection': 'shop', 'table': 'w_*'}, {'connection':"
                + " 'pg', 'table': 'w_*'}]}");
    table.sync().ok();
    run("shop", create.formatted(3));
    run("pg", create.formatted(4) + "; INSERT INTO w_2 VALUES (1, 0); SELECT pg_sleep(1)");
    run("shop", "DELETE FROM w_1");
    table.sync().ok();
    run("shop", "UPDATE w_3 SET v = 1");
    run("pg", "UPDATE w_4 SET v = 1");
    table.sync().ok();
    assertThat(table.lines("snapshot", "id", "v", "shard"))
        .containsExactly(
            "1 0 pg.public.w_2", "2 0 pg.public.w_2", "3 1 shop.shop.w_3", "4 1 pg.public.w_4");
    assertThat(table.changes("id", "v")).contains("put 3 1", "put 4 1");
    assertThat(table.rows("history/1")).hasSize(1);

    run("shop", "DROP TABLE w_3");
    table.sync().refused(409, "follow-stopped", "force=shard-missing");
    table.post("sync?force=shard-missing").ok();
    assertThat(table.lines("snapshot", "id")).containsExactly("1", "2", "4");
    api.call("DELETE", table.path() + "?confirm=" + table.name()).ok();
  }

  @Test
  void aFollowedGroupStopsOneTableForItsGuardAndEndsWithTheGroup() {
    run(
        "pg",
        "CREATE TABLE g_a (id int PRIMARY KEY, v int); INSERT INTO g_a VALUES (1, 1), (2, 2);"
            + " CREATE TABLE g_log (id int)");
    Reply plan =
        group(
                "g",
                "pg",
                "'include': 'g_*', 'follow': true, 'tables': {'g_a': {'guards': {'maxUpdated':"
                    + " '50%'}}, 'g_log': {'key': 'id'}}")
            .is(201);
    assertThat(lines(plan, "skipped", "reason").getFirst()).contains("REPLICA IDENTITY FULL");
    api.call("POST", "/groups/g/sync").ok();
    run(
        "pg",
        "UPDATE g_a SET v = NULL; CREATE TABLE g_b (id int PRIMARY KEY); INSERT INTO g_b VALUES"
            + " (7)");
    api.call("POST", "/groups/g/sync").refused(409, "follow-stopped", "'g_a'", "mass-change");
    assertThat(table("g_b").lines("snapshot", "id")).containsExactly("7");
    assertThat(lines(api.call("POST", "/groups/g/sync?force=mass-change").ok(), "skipped", "table"))
        .containsExactly("g_log");
    run("pg", "INSERT INTO g_b VALUES (8); DROP TABLE g_b");
    api.call("POST", "/groups/g/sync").ok();
    assertThat(table("g_b").lines("snapshot", "id")).containsExactly("7", "8");
    assertThat(table("g_a").lines("snapshot", "v")).containsOnly("NULL");

    api.call("DELETE", "/groups/g").ok();
    assertThat(source("pg").lines("SELECT slot_name FROM pg_replication_slots")).isEmpty();
    assertThat(table("g_a").rows("snapshot")).hasSize(2);
  }

  @Test
  void aScheduleMakesUpWhatItMissedOrFailed() throws IOException {
    run("shop", "CREATE TABLE c_a (id int PRIMARY KEY)");
    Path folder = Processes.folder("tables");
    Files.writeString(
        Files.createDirectory(folder.resolve("groups")).resolve("nightly.yaml"),
        "{connection: shop, include: c_*, defaults: {grain: second}, schedule: {cron: '* * * * *"
            + " *'}}");
    api.put(
            "/tables/never",
            "{'key': 'id', 'source': {'connection': 'shop', 'table': 'c_a'}, 'schedule': {'cron':"
                + " '0 1 31 2 *'}}")
        .refused(400, "bad-definition", "never fires");
    TestTable nightly =
        api.table(
            "'zone': 'UTC', 'changedAt': 'seen', 'source': {'connection': 'shop', 'table': 'late'},"
                + " 'schedule': {'cron': '0 0 * * *', 'fullEvery': 'P3D'}");
    nightly.full(daysAgo(4), List.of(Rows.row("id", 1, "seen", "2020-01-01"))).ok();
    Notes notes = zipper.context().getBean(Notes.class);
    await().until(() -> notes.names(Notes.Kind.FIRING).contains("table " + nightly.name()));
    notes.put(
        Notes.Kind.FIRING,
        "table " + nightly.name(),
        LocalDate.parse(daysAgo(3)).atTime(1, 0).toInstant(ZoneOffset.UTC));
    zipper.close();
    startZipper("--zipper.tables-dir=" + folder);

    TestTable table = nightly.on(api);
    await().until(() -> table.get("loads/" + daysAgo(1)).status() == 409);
    await().until(() -> table("c_a").rows("loads").size() > 1);
    api.call("DELETE", "/groups/nightly").ok();
    run("shop", "CREATE TABLE late AS SELECT 1 AS id, '2020-01-01' AS seen");
    await()
        .atMost(Duration.ofMinutes(1))
        .untilAsserted(() ->
            assertThat(table.lines("loads", "kind"))
                .containsExactly("full", "incremental", "incremental", "full"));
  }

  @Test
  void aDefinitionHearsAtOnceWhatItsSourceLacks() {
    run("shop", "CREATE TABLE checked (id int PRIMARY KEY)");
    TestTable table = api.table();
    Function<String, String> warnings =
        fields -> table.define("'source': {'connection': " + fields).warnings();
    assertThat(warnings.apply("'shop', 'table': 'checked'}")).isEqualTo("[]");
    assertThat(warnings.apply("'shop', 'table': 'checked'}, 'changedAt': 'seen'"))
        .contains("missing-column", "'seen'");
    assertThat(warnings.apply("'shop', 'table': 'checked'}, 'exclude': 'pasword'"))
        .contains("'pasword'");
    assertThat(warnings.apply("'shop', 'table': 'chekced'}")).contains("chekced");
    assertThat(warnings.apply("'shpo', 'query': 'SELECT 1'}")).contains("no-source");
  }
}
