package io.zipper.follow;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.zipper.support.Database;
import io.zipper.support.OwnServer;
import io.zipper.support.Processes;
import io.zipper.support.Reply;
import io.zipper.support.Rows;
import io.zipper.support.TestTable;
import io.zipper.support.TypeCase;
import io.zipper.support.Zipper;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import tools.jackson.databind.JsonNode;

/** What following does on every source. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class FollowContract {
  private final AtomicInteger names = new AtomicInteger();
  private final Path dataDir = Processes.folder("data");
  OwnServer server;
  Database source;
  Zipper zipper;

  abstract OwnServer startServer();

  /** Makes the source lose the log up to now. */
  abstract void expireLog();

  @BeforeAll
  void start() {
    server = startServer();
    source = server.database();
    startZipper();
  }

  void startZipper() {
    List<String> settings = new ArrayList<>(source.settings("zipper.connections.shop"));
    settings.addAll(new Database(source.url(), "weak", "weak").settings("zipper.connections.weak"));
    zipper = Zipper.start(dataDir, settings);
  }

  @AfterEach
  void dropTables() {
    for (JsonNode table : zipper.api().get("/tables").json().get("tables")) {
      zipper
          .api()
          .call("DELETE", "/tables/%s?confirm=%1$s".formatted(table.get("name").asString()))
          .ok();
    }
  }

  @AfterAll
  void stop() {
    zipper.close();
    server.close();
  }

  /** A table of the source, made by statements in which @ is its name. */
  TestTable created(String statements) {
    TestTable table = new TestTable(zipper.api(), "f" + names.incrementAndGet());
    run(table, statements);
    return table;
  }

  TestTable followed(String statements, String fields) {
    TestTable table = created(statements);
    table.follow("shop", ", 'zone': 'UTC'" + fields).is(201);
    table.sync().ok();
    return table;
  }

  TestTable twoRows(String fields) {
    return followed(
        "CREATE TABLE @ (id int PRIMARY KEY, v varchar(9)); INSERT INTO @ VALUES (1, 'A'), (2,"
            + " 'B')",
        fields);
  }

  void run(TestTable table, String statements) {
    source.run(statements.replaceAll("(?<!@)@(?![@'])", table.name()).replace("; ", ";\n"));
  }

  /** Runs them while the service is down, so that the catalog has moved on when it reads them. */
  TestTable runUnseen(TestTable table, Runnable work) {
    zipper.close();
    work.run();
    startZipper();
    return table.on(zipper.api());
  }

  List<JsonNode> runsOf(TestTable table) {
    return List.copyOf(zipper.api().get("/runs?table=" + table.name()).json().get("runs").values());
  }

  String byKind(String mySql, String postgres) {
    return source.isPostgres() ? postgres : mySql;
  }

  /** Asserts that each value is the same in a snapshot and in the log. */
  void assertSameAsPulled(List<String> types, List<String> values) {
    String columns =
        IntStream.range(0, types.size())
            .mapToObj(i -> ", v%d %s".formatted(i, types.get(i)))
            .collect(joining());
    TestTable table = created("SELECT 1");
    String insert =
        TypeCase.lax(source)
            + "INSERT INTO "
            + table.name()
            + " VALUES (%d, "
            + String.join(", ", values).replace("%", "%%")
            + ")";
    source.run(
        TypeCase.lax(source)
            + "CREATE TABLE %s (id int PRIMARY KEY%s)".formatted(table.name(), columns));
    source.run(insert.formatted(1));
    table.follow("shop", ", 'zone': 'Asia/Shanghai'").is(201);
    table.sync().ok();
    source.run(insert.formatted(2));
    table.sync().ok();
    JsonNode pulled = table.rows("snapshot").getFirst();
    assertThat(table.rows("journal")).hasSize(1);
    JsonNode logged = table.rows("journal").getFirst();
    SoftAssertions.assertSoftly(soft ->
        IntStream.range(0, types.size())
            .forEach(i ->
                soft.assertThat(logged.get("v" + i))
                    .as(types.get(i) + " " + values.get(i))
                    .isEqualTo(pulled.get("v" + i))));
  }

  @Test
  void everyTypeIsTheSameByLogAsByPull() throws IOException {
    List<TypeCase> cases = TypeCase.createdIn(source, "typed_");
    assertSameAsPulled(
        cases.stream().map(TypeCase::type).toList(), cases.stream().map(TypeCase::value).toList());
  }

  @Test
  void theJournalHasEachChangeAndTheLedgerOnlyTheSnapshot() {
    TestTable table = twoRows(", 'changedAt': 'seen', 'retired': 'seen'");
    run(
        table,
        "UPDATE @ SET v = 'C' WHERE id = 1; UPDATE @ SET v = 'A' WHERE id = 1; BEGIN; DELETE FROM"
            + " @; ROLLBACK");
    table.agreesWith(source, "id", "v");
    run(
        table,
        "UPDATE @ SET id = 3 WHERE id = 2; INSERT INTO @ VALUES (4, ''); INSERT INTO @ VALUES (5,"
            + " NULL); DELETE FROM @ WHERE id = 1");
    table.agreesWith(source, "id", "v");

    assertThat(table.changes("id", "v"))
        .containsExactly(
            "put 1 C",
            "put 1 A",
            "delete 1 NULL",
            "delete 2 NULL",
            "put 3 B",
            "put 4 ",
            "put 5 NULL");
    assertThat(Rows.lines(runsOf(table), "kind", "requestedBy")).containsExactly("full follow");
    assertThat(table.following("state").asString()).isEqualTo("streaming");
    assertThat(zipper.api().get("/actuator/prometheus").text())
        .contains("zipper_follow_lag_seconds{table=\"" + table.name());
    table.post("verify").ok();
    table.events("canal", "{}").refused(409, "definition-conflict", "recorded twice");
  }

  @Test
  void aLoggedChangeBeatsASnapshotWhateverItsChangeTimeSays() {
    TestTable table =
        followed(
            "CREATE TABLE @ (id int PRIMARY KEY, v int, seen date); INSERT INTO @ VALUES (1, 1,"
                + " '2999-01-01')",
            ", 'changedAt': 'seen'");
    table.agreesWith(source, "id", "v");
    run(table, "UPDATE @ SET v = 2, seen = '2001-01-01'");
    table.agreesWith(source, "id", "v");
  }

  @Test
  void ddlInABacklogLosesNoChangeAndOutlivesTheSameDefinition() {
    String fields = ", 'exclude': 'secret'";
    TestTable before =
        followed(
            "CREATE TABLE @ (id int PRIMARY KEY, a int, b int, secret int); INSERT INTO @ VALUES"
                + " (1, 1, 1, 7), (2, 2, 2, 7)",
            fields);
    TestTable table =
        runUnseen(
            before,
            () ->
                run(
                    before,
                    "UPDATE @ SET a = 10 WHERE id = 1; ALTER TABLE @ ADD tier varchar(9) NOT NULL"
                        + " DEFAULT 'basic'"
                        + byKind(" AFTER id", "")
                        + "; UPDATE @ SET tier = 'gold' WHERE id = 1; ALTER TABLE @ DROP COLUMN b; "
                        + byKind(
                            "ALTER TABLE @ CHANGE id no int, CHANGE secret hidden int FIRST, CHANGE"
                                + " a amount bigint",
                            "ALTER TABLE @ RENAME id TO no; ALTER TABLE @ RENAME secret TO hidden;"
                                + " ALTER TABLE @ RENAME a TO amount; ALTER TABLE @ ALTER amount"
                                + " TYPE bigint")
                        + "; UPDATE @ SET amount = 5000000000 WHERE no = 1"));
    table.agreesWith(source, "no", "amount", "tier");
    assertThat(table.changes("amount", "b", "tier"))
        .containsExactly("put 10 1 NULL", "put 10 1 gold", "put 5000000000 NULL gold");

    JsonNode described = table.follow("shop", fields + ", 'recent': 'P1M'").ok().json();
    assertThat(Rows.lines(described.get("columns").values(), "name", "retired"))
        .containsExactly("no false", "amount false", "b true", "tier false");
    run(table, "ALTER TABLE @ ADD a int DEFAULT 3; ALTER TABLE @ ADD b int DEFAULT 4");
    table.agreesWith(source, "no", "amount", "a", "b");
    table.post("verify").ok();
  }

  @Test
  void aTruncateADroppedPartitionAndASwapNeedNoOperator() {
    String rows = IntStream.range(0, 300).mapToObj(id -> "(" + id + ", 1)").collect(joining(", "));
    TestTable table =
        followed(
            "CREATE TABLE @ (id int PRIMARY KEY, v int) PARTITION BY RANGE (id)"
                + byKind(
                    " (PARTITION low VALUES LESS THAN (200), PARTITION high VALUES LESS THAN"
                        + " (999))",
                    "; CREATE TABLE @_low PARTITION OF @ FOR VALUES FROM (0) TO (200); CREATE TABLE"
                        + " @_high PARTITION OF @ FOR VALUES FROM (200) TO (999)")
                + "; INSERT INTO @ VALUES "
                + rows,
            "");
    run(table, byKind("ALTER TABLE @ DROP PARTITION low", "DROP TABLE @_low"));
    table.agreesWith(source, "id", "v");
    run(
        table,
        "INSERT INTO @ VALUES (500, 2); TRUNCATE TABLE @; INSERT INTO @ VALUES (201, 3), (600, 4)");
    table.agreesWith(source, "id", "v");
    run(
        table,
        "CREATE TABLE @_new (w int, id int PRIMARY KEY, v int); INSERT INTO @_new VALUES (8, 201,"
            + " 3), (9, 700, 5); "
            + byKind(
                "RENAME TABLE @ TO @_old, @_new TO @",
                "BEGIN; ALTER TABLE @ RENAME TO @_old; ALTER TABLE @_new RENAME TO @; COMMIT")
            + "; UPDATE @ SET v = 6 WHERE id = 700; UPDATE @_old SET v = 0");
    table.agreesWith(source, "id", "v", "w");
    assertThat(table.changes("id", "v").contains("put 700 6")).isEqualTo(!source.isPostgres());
    table.post("verify").ok();
  }

  @Test
  void whatCannotBeFollowedStopsOneTableUntilItIsMended() {
    TestTable other = twoRows("");
    TestTable table = twoRows(", 'columns': {'n': 'int'}, 'retired': 'n'");
    run(table, "ALTER TABLE @ ADD n varchar(9); UPDATE @ SET n = 'many' WHERE id = 1");
    table.sync().refused(409, "follow-stopped", "bad-value", "'n'");
    assertThat(table.following("state").asString()).isEqualTo("stopped");
    run(table, "UPDATE @ SET v = 'C' WHERE id = 2");
    run(other, "UPDATE @ SET v = 'D'");
    other.agreesWith(source, "id", "v");

    table.follow("shop", ", 'columns': {'n': 'string'}").ok();
    table.agreesWith(source, "id", "v", "n");
    assertThat(table.changes("id", "v", "n")).containsExactly("put 1 A many", "put 2 C NULL");
    assertThat(other.changes("v")).containsExactly("put D", "put D");
  }

  @Test
  void anEmptyTableSwappedInWaitsForForce() {
    TestTable table = twoRows("");
    run(table, "DROP TABLE @");
    table.sync().refused(409, "follow-stopped", table.name());
    run(table, "CREATE TABLE @ (id int PRIMARY KEY, v varchar(9))");
    table.sync().refused(409, "follow-stopped", "force=mass-delete");
    assertThat(table.rows("snapshot")).hasSize(2);
    table.post("sync?force=mass-delete").ok();
    assertThat(table.rows("snapshot")).isEmpty();
  }

  @Test
  void readersSeeWholeTransactionsAcrossTables() {
    String account = "CREATE TABLE @ (id int PRIMARY KEY, n int); INSERT INTO @ VALUES (1, 0)";
    TestTable from = followed(account, "");
    TestTable to = followed(account, "");
    int transfers = 0;
    String sums =
        "SELECT a.n + b.n AS total, b.n FROM %s_current a, %s_current b"
            .formatted(from.name(), to.name());
    Set<String> seen = new HashSet<>();
    while (seen.size() < 4) {
      run(
          from,
          "BEGIN; UPDATE @ SET n = n - 1; UPDATE %s SET n = n + 1; COMMIT".formatted(to.name()));
      transfers++;
      seen.addAll(Rows.lines(zipper.api().sql(sums).rows(), "total", "n"));
    }
    assertThat(seen).allMatch(line -> line.startsWith("0 "));
    to.agreesWith(source, "n");
    assertThat(to.changes()).hasSize(transfers);
  }

  @Test
  void aDateIsLoadedOnceItsEndIsReadAndCanThenBeRepaired() {
    TestTable table =
        twoRows(
            ", 'grain': 'second', 'publish': {'connection': 'shop', 'table': 'copy_of_followed'}");
    String first = table.rows("loads").getFirst().get("date").asString();
    String second =
        LocalDateTime.parse(first).plusSeconds(1).format(DateTimeFormatter.ISO_LOCAL_DATE_TIME);
    await().until(() -> table.get("loads/" + second).status() == 200);
    table.get("loads/2999-01-01T00:00:00").refused(404, "not-loaded");
    run(table, "UPDATE @ SET v = 'C' WHERE id = 1");
    table.sync().ok();
    assertThat(source.lines("SELECT v FROM copy_of_followed WHERE id = 1 ORDER BY start_date"))
        .containsExactly("A", "C");

    table.csv("loads/incremental?date=" + second, "id,v\n1,X").ok();
    assertThat(table.lines("history/1", "v")).containsExactly("A", "X", "C");
    table.revert(first).refused(409, "only-copy");
    table.revert(first + "?force=only-copy").ok();
    table.get("loads/" + first).is(404);
    table.agreesWith(source, "id", "v");
    zipper.api().call("DELETE", table.path() + "/history/1").ok();
    run(table, "UPDATE @ SET v = 'D' WHERE id = 2");
    table.sync().ok();
    assertThat(source.lines("SELECT v FROM copy_of_followed_current")).containsExactly("D");
    table.post("verify").ok();
  }

  @Test
  void aTableKeepsItsHistoryAndARevertOfThePresentTakesANewSnapshot() {
    TestTable table =
        created("CREATE TABLE @ (id int PRIMARY KEY, v varchar(9)); INSERT INTO @ VALUES (1, 'B')");
    table.define("'zone': 'UTC'").is(201);
    table.full(Rows.D1, Rows.one("A")).ok();
    table.sync().refused(422, "no-source", "follow");
    table.follow("shop", "").ok();
    table.sync().ok();
    String today = table.rows("history/1").getLast().get("start_date").asString();
    table.get("loads/" + today).refused(404, "not-loaded", "past the end");
    table.revert(today).ok();
    table.sync().ok();
    assertThat(table.lines("history/1", "v")).containsExactly("A", "B");
  }

  @Test
  void whatWasErasedComesBackOnlyWithAChangeOfItsRow() {
    TestTable table = twoRows(", 'grain': 'second'");
    table.post("erase?filter=id:1").ok();
    table.post("erase?filter=id:2&redact=v").ok();
    run(table, byKind("DO sleep(1)", "SELECT pg_sleep(1)") + "; ALTER TABLE @ ADD w int DEFAULT 1");
    table.sync().ok();
    assertThat(table.lines("versions", "id", "v", "w")).containsExactly("2 NULL NULL", "2 NULL 1");
    run(table, "UPDATE @ SET v = 'new'; ALTER TABLE @ ADD x int DEFAULT 2");
    table.agreesWith(source, "id", "v", "x");
  }

  @Test
  void aKeyThatTheSourceLetsRepeatIsNotTakenOnTrust() {
    TestTable table =
        followed(
            "CREATE TABLE @ (id int, v int); INSERT INTO @ VALUES (1, 1), (2, 2)"
                + byKind("", "; ALTER TABLE @ REPLICA IDENTITY FULL"),
            "");
    run(table, "UPDATE @ SET id = id + 1");
    table.agreesWith(source, "id", "v");
    run(table, "INSERT INTO @ VALUES (2, 9)");
    table.sync().refused(409, "follow-stopped", "duplicate-key");
  }

  @Test
  void anExpiredPositionGivesANewSnapshotAndAWarning() {
    TestTable before = twoRows("");
    TestTable table =
        runUnseen(
            before,
            () -> {
              run(before, "DELETE FROM @ WHERE id = 1");
              expireLog();
            });
    table.agreesWith(source, "id", "v");
    assertThat(runsOf(table).getFirst().get("warnings").toString()).contains("There is a gap");
    run(table, "UPDATE @ SET v = 'C'");
    table.agreesWith(source, "id", "v");
  }

  @Test
  void aSourceThatIsAwayIsRetried() {
    TestTable table = twoRows("");
    run(table, "UPDATE @ SET v = 'C' WHERE id = 1");
    server.stop();
    try {
      table.sync().refused(502, "source-unreachable");
      await().until(() -> table.following("state").asString().equals("retrying"));
    } finally {
      server.start();
    }
    run(table, "UPDATE @ SET v = 'D' WHERE id = 2");
    await()
        .atMost(Duration.ofMinutes(1))
        .until(() -> table.changes("v").equals(List.of("put C", "put D")));
  }

  /** Follows with the weak account, running each statement that a refusal names. Returns those. */
  List<String> mendUntilFollowed(TestTable table) {
    List<String> statements = new ArrayList<>();
    for (Reply reply = table.follow("weak", "");
        reply.status() != 201;
        reply = table.follow("weak", "")) {
      String detail = reply.refused(422, "cannot-follow").json().get("detail").asString();
      String statement = detail.replaceFirst(".*Run[^:]*: ([^;]*);.*", "$1");
      assertThat(statements).doesNotContain(statement);
      statements.add(statement);
      source.run(statement);
    }
    table.sync().ok();
    return statements;
  }
}
