package io.zipper.source;

import static io.zipper.support.Rows.D1;
import static io.zipper.support.Rows.D2;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.zipper.support.Database;
import io.zipper.support.Processes;
import io.zipper.support.Servers;
import io.zipper.support.TestTable;
import io.zipper.support.Zipper;
import java.util.List;
import java.util.Optional;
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
    zipper = Zipper.start(Processes.folder("data"), source.settings("zipper.connections.pg"));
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
}
