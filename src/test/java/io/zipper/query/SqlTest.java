package io.zipper.query;

import static io.zipper.support.Rows.D1;
import static io.zipper.support.Rows.D2;
import static io.zipper.support.Rows.D3;
import static io.zipper.support.Rows.many;
import static io.zipper.support.Rows.one;
import static io.zipper.support.Rows.row;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.zipper.local.LocalEngine;
import io.zipper.local.LocalSession;
import io.zipper.source.file.FileFormat;
import io.zipper.sql.Cancellation;
import io.zipper.support.Api;
import io.zipper.support.Reply;
import io.zipper.support.Rows;
import io.zipper.support.TestTable;
import io.zipper.support.Zipper;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** POST /sql reads the tables, and reaches nothing else. */
class SqlTest {
  private static Api api;
  private static TestTable users;

  @BeforeAll
  static void load() {
    api = Zipper.shared().api();
    users = api.table();
    users.full(D1, one("A")).ok();
    users.full(D3, one("B")).ok();
  }

  private static Reply sql(String statement) {
    return api.sql(statement.replace("users", users.name()));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
              SELECT v FROM users ORDER BY start_date DESC; -- newest first            | B A
              FROM users_current                                                       | B
              FROM "users_recent"                                                      | B
              FROM users_at('20240302')                                                | A
              FROM users_AT(DATE '2024-03-04' - 1)                                     | B
              FROM users_at(DATE '2024-03-03' - INTERVAL 1 HOUR)                       | A
          FROM users_at(now())                                                     | B
          FROM users_at((SELECT min(start_date) FROM users))                       | A
              FROM users_at('2024-03-03') UNION ALL FROM users_at('2024-03-01')        | B A
              WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 2) SELECT v.lower() AS v FROM n, users_current | b b
              SELECT v FROM range(1), unnest(['x']) t(v)                               | x
              SELECT A + B AS v FROM (PIVOT users ON v IN ('A', 'B') USING count(*) GROUP BY id) | 2
              SELECT first(v) OVER (ORDER BY start_date) AS v FROM users               | A A
              SELECT u.v FROM (VALUES (DATE '2024-03-02')) f(day) ASOF JOIN users u ON f.day >= u.start_date | A
          """)
  void aSelectReadsTheTables(String statement, String values) {
    assertThat(String.join(" ", Rows.lines(sql(statement).rows(), "v"))).isEqualTo(values);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "DROP VIEW users",
        "SELECT 1; SELECT 2",
        "SET memory_limit = '1MB'",
        "INSTALL httpfs",
        "CHECKPOINT",
        "PRAGMA version",
        "EXPLAIN SELECT 1",
        "COPY users TO 'x.csv'",
        "WITH gone AS (DELETE FROM zipper.tables RETURNING *) SELECT 1",
        "WITH gone AS (DELETE FROM users) SELECT 1",
        "SHOW TABLES",
        "SELECT * FROM (SUMMARIZE users)",
        "FROM zipper.tables",
        "FROM zipper.users__log",
        "FROM duckdb_tables",
        "FROM pg_settings",
        "FROM information_schema.tables",
        "FROM 'data.csv'",
        "FROM read_text('x')",
        "FROM glob('*')",
        "FROM duckdb_settings()",
        "FROM query('FROM zipper.tables')",
        "FROM query_table('zipper.tables')",
        "SELECT current_setting('temp_directory')",
        "SELECT 'temp_directory'.current_setting()",
        "SELECT list_transform(['threads'], lambda x: current_setting(x))",
        "SELECT 1 FROM users WHERE id IN (SELECT 1 FROM zipper.format)",
        "SELECT 1 LIMIT (SELECT version FROM zipper.format)",
        "FROM range((SELECT version FROM zipper.format))",
        "FROM range(len(current_setting('temp_directory')))",
        "FROM users_at((SELECT max(dt) FROM zipper.batches))",
        "FROM (WITH duckdb_tables AS (SELECT 1) SELECT 1), duckdb_tables",
        "FROM (WITH \"x.csv\" AS (SELECT 1) SELECT 1), 'x.csv'",
        "WITH tables AS (SELECT 1) FROM zipper.tables",
        "FROM (WITH tables AS (SELECT 1) SELECT 1), tables",
        "UNPIVOT zipper.tables ON name",
        "SELECT 1\0; DROP VIEW users",
        "SELECT $1",
        "FROM users u, users_at(u.start_date)",
        "FROM users_at()",
        "FROM users_at(NULL)"
      })
  void anythingElseIsRefused(String statement) {
    sql(statement).refused(400, "bad-sql");
  }

  @Test
  void everyListedFunctionIsOneOfTheEngines() throws IOException {
    try (LocalSession local =
        Zipper.shared().context().getBean(LocalEngine.class).open(new Cancellation())) {
      List<String> known =
          local.list(
              "SELECT lower(function_name) FROM duckdb_functions() UNION SELECT 'unlist'",
              row -> row.getString(1));
      assertThat(
              Files.readString(Path.of("src/main/resources/sql-functions.txt"))
                  .strip()
                  .split("\\s+"))
          .isSubsetOf(known);
    }
  }

  @Test
  void aRefusalGivesTheCauseAndThePosition() {
    sql("SELECT 'é',\n  1 +* FROM").refused(400, "bad-sql", "line 2, column", "syntax error");
    sql("SELECT 'é' FROM nothing").refused(400, "bad-sql", "'nothing' at line 1, column 17");
    sql("SELECT 1;\nSELECT 2").refused(400, "bad-sql", "second statement at line 2");
    sql("SELECT id,\n  nope FROM users")
        .refused(400, "bad-sql", "line 2, column 3", "\"nope\" not found");
    sql("SELECT CAST(v AS INT) FROM users").refused(400, "bad-sql", "Could not convert");
    sql("SELECT " + "(".repeat(100_000) + "1" + ")".repeat(100_000)).refused(400, "bad-sql");
    sql("SELECT 1" + " + 1".repeat(100_000)).refused(400, "bad-sql");
    sql(" ".repeat(1 << 20) + "SELECT 1").refused(413, "too-large");
    sql("FROM users_at('soon')").refused(400, "bad-date");
    sql("FROM " + api.table().name()).refused(400, "bad-sql", "Load it first");
    TestTable purged = api.table();
    purged.full(D1, one("A")).ok();
    purged.full(D2, one("B")).ok();
    purged.post("purge?before=" + D2).ok();
    sql("FROM " + purged.name() + "_at('" + D1 + "')").refused(410, "purged");
  }

  @Test
  void aSnapshotIsThatOfTheSnapshotCallInAnyZoneAndStyle() {
    TestTable table =
        api.table(
            "'grain': 'hour', 'zone': 'Asia/Kolkata', 'intervals': 'closed', 'openEnd': null");
    table.full("2024-03-01T10:00:00", List.of(row("id", 1, "asked", "A"))).ok();
    table.full("2024-03-01T12:00:00", List.of(row("id", 1, "asked", "B"))).ok();
    for (String hour :
        List.of("2024-03-01T09:00:00", "2024-03-01T11:00:00", "2024-03-01T12:00:00")) {
      assertThat(sql("FROM " + table.name() + "_at('" + hour + "')").rows())
          .isEqualTo(table.rows("snapshot?date=" + hour));
    }
  }

  @Test
  void valuesKeepTheirDigitsAndNamesTheirText() {
    Reply reply =
        sql(
            """
            SELECT sum(9007199254740993) AS n, 3.14::FLOAT AS n, 0.50::DECIMAL(2,2) AS "a""b", TIMESTAMP '2024-03-01 01:02:03' AS at,
              'ab'::BLOB AS raw, [1, NULL] AS list, {'a': 'x'} AS struct, ['nan'::DOUBLE] AS odd, INTERVAL 1 DAY AS span, NULL AS nothing,
              chr(10) || chr(1) AS text\
            """);
    assertThat(reply.ok().text())
        .contains(
            """
            {"n":9007199254740993,"n_1":3.14,"a\\"b":0.50,"at":"2024-03-01T01:02:03","raw":"YWI=","list":[1,null],"struct":{"a":"x"},\
            "odd":"[NaN]","span":"1 day","nothing":null,"text":"\\n\\u0001"}\
            """);
    assertThat(sql("SELECT ['Smith,Nancy', '\"inf'] AS v").rows().getFirst().get("v").isArray())
        .isTrue();
    assertThat(Rows.lines(reply.json().get("columns").values(), "type"))
        .startsWith("decimal(38,0)", "double", "decimal(2,2)", "timestamp", "binary", "integer[]");
  }

  @Test
  void aLimitCutsTheRowsAndAFormatHasThemAll() {
    for (int rows : List.of(0, 9_999, 10_000, 10_001)) {
      Reply reply =
          api.sql("?limit=10000", "SELECT md5(i::VARCHAR) AS v FROM range(" + rows + ") t(i)");
      assertThat(reply.rows()).hasSize(Math.min(rows, 10_000));
      assertThat(reply.json().get("truncated").asBoolean()).isEqualTo(rows > 10_000);
    }
    assertThat(api.sql("?format=csv", "SELECT '=1+1' AS \"@v\"").ok().text())
        .isEqualTo("'@v\n'=1+1\n");
    for (String format : List.of("csv", "ndjson", "parquet", "xlsx")) {
      Reply file =
          api.sql(
                  "?format=" + format,
                  "SELECT i AS id, sum(i) AS total FROM range(1500) t(i) GROUP BY i")
              .ok();
      assertThat(
              api.table()
                  .post(
                      "loads/full?date=" + D1,
                      FileFormat.named("." + format).orElseThrow().mediaType(),
                      file.response().body())
                  .counts())
          .isEqualTo("1500 0 0 0");
    }
  }

  @Test
  void curlsDefaultTypeAndAByteOrderMarkAreTaken() {
    Reply reply =
        api.call(
            "POST",
            "/sql?limit=1",
            "\uFEFFSELECT 'a+b%20&c=' AS v\r\n".getBytes(UTF_8),
            "Content-Type",
            "application/x-www-form-urlencoded");
    assertThat(Rows.lines(reply.rows(), "v")).containsExactly("a+b%20&c=");
    api.call("POST", "/sql", "SELECT 1".getBytes(StandardCharsets.UTF_16))
        .refused(400, "bad-sql", "UTF-8");
  }

  @Test
  void aSelectIsBoundedAndLoadsGoOn() {
    try (Zipper zipper =
        Zipper.start("--zipper.queries.timeout=3s", "--zipper.duckdb.memory-limit=200MB")) {
      Api bounded = zipper.api();
      TestTable table = bounded.table();
      CompletableFuture<Reply> greedy =
          CompletableFuture.supplyAsync(
              () -> bounded.sql("SELECT len(list(md5(i::VARCHAR))) FROM range(1000000000) t(i)"));
      table.full(D1, many(20_000, "A")).ok();
      assertThat(greedy.join().status()).isEqualTo(503);
      bounded.sql("SELECT sum(hash(i)) FROM range(100000000000000) t(i)").refused(504, "timed-out");
      await().until(() -> zipper.context().getBean(Queries.class).active() == 0);
      table.full(D2, many(20_000, "B")).ok();
    }
  }
}
