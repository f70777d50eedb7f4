package io.zipper.source;

import static io.zipper.support.Rows.D1;
import static io.zipper.support.Rows.D2;
import static io.zipper.support.Rows.D3;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.zipper.support.Database;
import io.zipper.support.Processes;
import io.zipper.support.Reply;
import io.zipper.support.Servers;
import io.zipper.support.TestTable;
import io.zipper.support.Zipper;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each PostgreSQL type arrives as the source holds it. */
class PostgresTest {
  private static Database source;
  private static Zipper zipper;

  @BeforeAll
  static void start() {
    source = Servers.postgres();
    source.run("CREATE ROLE limited LOGIN;\nALTER ROLE limited SET statement_timeout = '2s'");
    List<String> settings = new ArrayList<>(source.settings("zipper.connections.pg"));
    settings.addAll(
        new Database(source.url(), "limited", "").settings("zipper.connections.limited"));
    zipper = Zipper.start(Processes.folder("data"), settings);
  }

  @AfterAll
  static void stop() {
    Optional.ofNullable(zipper).ifPresent(Zipper::close);
  }

  private static TestTable pulling(String columns, String values, String fields) {
    TestTable table = zipper.api().table();
    source.run(
        "CREATE TABLE %s (id int, %s);\nINSERT INTO %s VALUES %s"
            .formatted(table.name(), columns, table.name(), values));
    table
        .define(
            "'zone': 'Europe/Berlin', 'source': {'connection': 'pg', 'table': 'public."
                + table.name()
                + "'}"
                + fields)
        .ok();
    return table;
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          smallint      | -32768                                | int            | -32768
          bigint        | 9223372036854775807                   | bigint         | 9223372036854775807
          numeric(12,2) | 1.5                                   | decimal(12,2)  | 1.50
          numeric       | 1.25                                  | decimal(38,18) | 1.250000000000000000
          real          | 3.14                                  | double         | 3.14
          float8        | -Infinity                             | double         | -inf
          boolean       | yes                                   | boolean        | true
          char(3)       | a                                     | string         | ~a  ~
          text          | a,"b"😀                               | string         | a,"b"😀
          bytea         | \\x00ff                               | binary         | AP8=
          date          | 1500-02-28                            | date           | 1500-02-28
          timestamp     | 2024-03-31 02:30:00.000001            | timestamp      | 2024-03-31T02:30:00.000001
          timestamptz   | 2023-07-01 12:00:00+00                | timestamp      | 2023-07-01T14:00:00
          time          | 23:59:59.5                            | string         | 23:59:59.5
          interval      | 1 day 02:00:00                        | string         | 1 day 02:00:00
          uuid          | a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11  | string         | a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11
          jsonb         | {"a":1}                               | string         | {"a": 1}
          int[]         | {1,2}                                 | string         | {1,2}
          inet          | 192.0.2.1                             | string         | 192.0.2.1
          """)
  void aValueArrivesUnchanged(String type, String stored, String expectedType, String expected) {
    TestTable table = pulling("v " + type, "(1, '" + stored + "'), (2, NULL)", "");
    table.pull("full", D1).ok();
    assertThat(table.lines("snapshot", "v")).containsExactly(expected, "NULL");
    assertThat(zipper.api().get(table.path()).json().at("/columns/1/type").asString())
        .isEqualTo(expectedType);
  }

  @ParameterizedTest
  @CsvSource({"numeric, NaN", "date, infinity", "timestamp, 0044-03-15 BC"})
  void whatNoColumnCanHoldIsRefused(String type, String stored) {
    pulling("v " + type, "(1, '" + stored + "')", "")
        .pull("full", D1)
        .refused(422, "bad-value", "'v'");
  }

  @Test
  void aDefinitionCannotWriteToItsSource() {
    TestTable table = zipper.api().table();
    source.run("CREATE SEQUENCE " + table.name());
    for (String query :
        List.of(
            "SELECT nextval(\\u0027%s\\u0027) AS id",
            "SELECT 1 AS id) x; COMMIT; SELECT * FROM (SELECT nextval(\\u0027%s\\u0027) AS id")) {
      table
          .define(
              "'source': {'connection': 'pg', 'query': '" + query.formatted(table.name()) + "'}")
          .ok();
      table
          .pull("full", D1)
          .refused(422, "source-query-failed", query.contains(";") ? "semicolon" : "read-only");
    }
    assertThat(source.lines("SELECT nextval('" + table.name() + "')")).containsExactly("1");
  }

  @Test
  void aZipperTableIsImportedFromItsSource() {
    TestTable table =
        pulling(
            "v text, start_date date, end_date text",
            "(1, 'A', '2024-03-01', '2024-03-02'), (1, 'B', '2024-03-03', '9999-99-99')",
            "");
    table.post("import?intervals=closed").ok();
    assertThat(table.spans("id", "v")).containsExactly("1 A 1-3", "1 B 3-");
  }

  @Test
  void anEmptyJsonObjectAsksForAPull() {
    assertThat(
            pulling("v text", "(1, 'A')", "")
                .post("loads/full?date=20240301", "application/json", "{}".getBytes(UTF_8))
                .counts())
        .isEqualTo("1 0 0 0");
  }

  @Test
  void wideRowsMayFollowNarrowOnes() {
    TestTable table = pulling("v text", "(0, NULL), (1, NULL), (2, NULL)", "");
    Servers.postgres()
        .run(
            "INSERT INTO " + table.name() + " SELECT generate_series(3, 19999), repeat('x', 4000)");
    assertThat(table.pull("full", D1).counts()).isEqualTo("20000 0 0 0");
  }

  @Test
  void aDateEndsInTheTablesZone() {
    TestTable table =
        pulling(
            "at timestamptz",
            "(1, '2024-03-01 08:00Z'), (2, '2024-03-02 22:59Z'), (3, '2024-03-02 23:00Z')",
            ", 'changedAt': ['at']");
    table.pull("full", D1).ok();
    table.pull("incremental", D2).ok();
    assertThat(table.spans("id")).containsExactly("1 1-", "2 2-");
  }

  @Test
  void aNumericWithoutAPrecisionKeepsEveryDigit() {
    TestTable table = pulling("v numeric", "(1, 1200.5)", "");
    table.pull("full", D1).ok();
    source.run("INSERT INTO " + table.name() + " VALUES (2, 1.0 / 3)");
    assertThat(table.pull("full", D2 + "&force=source-has-moved-on").counts()).isEqualTo("1 0 0 1");
    assertThat(table.lines("snapshot", "v"))
        .containsExactly("1200.50000000000000000000", "0.33333333333333333333");
    source.run("UPDATE " + table.name() + " SET v = 1e-36");
    table
        .pull("full", D3 + "&force=source-has-moved-on")
        .refused(422, "bad-value", "'v'", "string");
    TestTable wide = pulling("v numeric", "(1, 1e30), (2, 1.0 / 3)", "");
    wide.pull("full", D1).ok();
    assertThat(wide.lines("snapshot", "v"))
        .containsExactly("1" + "0".repeat(30), "0.33333333333333333333");
  }

  @Test
  void rowsThatAPolicyHidesAreNotDeletes() {
    TestTable table = zipper.api().table().pullsFrom("limited", "");
    source.run(
        "CREATE TABLE %s AS SELECT generate_series(1, 3) AS id;\nGRANT SELECT ON %s TO limited;\nALTER TABLE %s ENABLE ROW LEVEL SECURITY;\nCREATE POLICY few ON %s USING (id < 3)"
            .replace("%s", table.name()));
    table.pull("full", D1).refused(502, "source-denied", "BYPASSRLS");
  }

  @Test
  void aSourceThatEndsThePullMayBeRetried() {
    zipper
        .api()
        .table("'source': {'connection': 'limited', 'query': 'SELECT 1 AS id FROM pg_sleep(9)'}")
        .pull("full", D1)
        .refused(502, "source-cut", "retry");
  }

  @ParameterizedTest
  @CsvSource({"table, %s", "query, SELECT * FROM %s"})
  void aTableThatIsRefilledMeanwhileDoesNotLookEmpty(String field, String text)
      throws SQLException {
    TestTable table = pulling("v text", "(1, 'A')", "");
    table
        .define(
            "'source': {'connection': 'pg', '"
                + field
                + "': '"
                + text.formatted(table.name())
                + "'}")
        .ok();
    try (Connection refill = source.connect();
        Statement statement = refill.createStatement()) {
      statement.execute(
          "BEGIN; TRUNCATE %s; INSERT INTO %s VALUES (1, 'B')".replace("%s", table.name()));
      CompletableFuture<Reply> pull = CompletableFuture.supplyAsync(() -> table.pull("full", D1));
      await().until(() -> !source.lines("SELECT 1 FROM pg_locks WHERE NOT granted").isEmpty());
      statement.execute("COMMIT");
      pull.join().ok();
    }
    assertThat(table.lines("snapshot", "v")).containsExactly("B");
  }

  @Test
  void anInfiniteEndIsOpen() {
    TestTable table =
        pulling(
            "start_date timestamptz, end_date timestamptz",
            "(1, '2024-03-01 00:00+01', 'infinity'), (2, '2024-03-01 00:00+01', '9999-12-31"
                + " 23:59:59+00')",
            "");
    table.post("import").ok();
    assertThat(table.spans("id")).containsExactly("1 1-", "2 1-");
  }
}
