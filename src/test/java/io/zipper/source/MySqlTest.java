package io.zipper.source;

import static io.zipper.support.Rows.D1;
import static io.zipper.support.Rows.D2;
import static io.zipper.support.Rows.D3;
import static io.zipper.support.Rows.D4;
import static org.assertj.core.api.Assertions.assertThat;

import io.zipper.support.Api;
import io.zipper.support.Database;
import io.zipper.support.Processes;
import io.zipper.support.Reply;
import io.zipper.support.Servers;
import io.zipper.support.TestTable;
import io.zipper.support.Wire;
import io.zipper.support.Zipper;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Each MySQL type arrives as the source holds it, by pull and by event alike; and a failed pull
 * says why.
 */
class MySqlTest {
  private final Database shop = Servers.mySql();

  private TestTable pulling(Api api, String connection, String fields) {
    return api.table().pullsFrom(connection, fields);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          tinyint(1)             | 2                            | 2                            | '2'                          | 2
          year                   | 2024                         | 2024                         | '2024'                       | 2024
          int unsigned           | 4294967295                   | 4294967295                   | '4294967295'                 | 4294967295
          bigint unsigned        | 18446744073709551615         | 18446744073709551615         | '18446744073709551615'       | -1
          decimal(12,2)          | -9999999999.99               | -9999999999.99               | '-9999999999.99'             | '/xcrWvAB'
          decimal(5,2) unsigned  | 999.99                       | 999.99                       | '999.99'                     | '999.99'
          decimal(65,30)         | 1.5                          | 1.500000000000000000         | '1.5'                        | '1.5'
          float                  | 3.14                         | 3.14                         | '3.14'                       | 3.140000104904175
          float                  | 3.14159265                   | 3.1415927                    | '3.1415927'                  | 3.1415927410125732
          double                 | 0.30000000000000004e0        | 0.30000000000000004          | '0.30000000000000004'        | 0.30000000000000004
          bit(1)                 | 1                            | true                         | '1'                          | true
          bit(12)                | 258                          | 258                          | '258'                        | 'AgE='
          date                   | '1000-01-01'                 | 1000-01-01                   | '1000-01-01'                 | -354285
          date                   | '0000-00-00'                 | NULL                         | '0000-00-00'                 | null
          datetime               | '2024-03-10 02:30:00'        | 2024-03-10T02:30:00          | '2024-03-10 02:30:00'        | 1710037800000
          datetime(6)            | '1975-01-01 00:00:00.000001' | 1975-01-01T00:00:00.000001   | '1975-01-01 00:00:00.000001' | 157766400000001
          timestamp null         | '2023-07-01 12:00:00'        | 2023-07-01T14:00:00          | '2023-07-01 14:00:00'        | '2023-07-01T12:00:00Z'
          time(2)                | '-838:59:58.5'               | -838:59:58.50                | '-838:59:58.50'              | -3020398500000
          enum('a','b''c')       | 'b''c'                       | b'c                          | '2'                          | 'b`c'
          set('x','y','z')       | 'x,z'                        | x,z                          | '5'                          | 'x,z'
          varbinary(4)           | x'00ff'                      | AP8=                         | '\\u0000ÿ'                   | 'AP8='
          text                   | 'a"b,😀'                     | a"b,😀                       | 'a\\u0022b,😀'               | 'a\\u0022b,😀'
          varchar(3)             | ''                           | ~~                           | ''                           | ''
          """)
  void aValueIsTheSameByPullAndByEvent(
      String type, String stored, String expected, String byCanal, String byDebezium) {
    TestTable table = pulling(Zipper.shared().api(), "shop", ", 'zone': 'Europe/Berlin'");
    shop.run(
        "SET sql_mode = '', time_zone = '+00:00';\nCREATE TABLE %s (id int, v %s);\nINSERT INTO %s VALUES (1, %s)"
            .formatted(table.name(), type, table.name(), stored));
    table.pull("full", D1).ok();
    assertThat(table.lines("snapshot", "v")).containsExactly(expected);
    assertThat(
            table
                .events(
                    "canal&zone=Europe/Berlin",
                    "{'table':'%s','type':'INSERT','es':1709373600000,'mysqlType':{'id':'int','v':'%s'},'data':[{'id':'1','v':%s}]}"
                        .formatted(table.name(), type.replace('\'', '`'), byCanal))
                .counts())
        .isEqualTo("0 0 0 1");
    assertThat(
            table
                .events(
                    "debezium",
                    "{'op':'c','after':{'id':1,'v':%s},'source':{'table':'%s','ts_ms':1709460000000,'file':'f','pos':4}}"
                        .formatted(byDebezium, table.name()))
                .counts())
        .isEqualTo("0 0 0 1");
  }

  @Test
  void anEventWidensAColumnThatItsSourceHasWidenedSinceThePull() {
    TestTable table = pulling(Zipper.shared().api(), "shop", "");
    shop.run(
        "CREATE TABLE %s (id int, v int);\nINSERT INTO %s VALUES (1, 1)"
            .replace("%s", table.name()));
    table.pull("full", D1).ok();
    table
        .events(
            "debezium",
            "{'op':'c','after':{'id':2,'v':3000000000},'source':{'ts_ms':1709460000000}}")
        .ok();
    assertThat(table.lines("snapshot", "v")).containsExactly("1", "3000000000");
  }

  @Test
  void debeziumGoesByItsSchemaAndRefusesToGuess() {
    TestTable table = Zipper.shared().api().table("'columns': {'n': 'decimal(6,2)'}");
    String change =
        "{'op':'r','after':{'id':1,'n':'BOI=','day':19783},'ts_ms':1709287200000,'source':{'table':'x','ts_ms':0}}";
    table
        .events("debezium", change)
        .refused(422, "bad-event", "Line 1", "'n'", "decimal.handling.mode");
    table
        .events(
            "debezium",
            "{'schema':{'fields':[{'field':'after','fields':[{'field':'day','type':'int32','name':'io.debezium.time.Date'},"
                + "{'field':'n','type':'bytes','name':'org.apache.kafka.connect.data.Decimal','parameters':{'scale':'2'}}]}]},'payload':"
                + change
                + "}")
        .ok();
    assertThat(table.lines("snapshot", "n", "day")).containsExactly("12.50 2024-03-01");
  }

  @Test
  void aFullPullDoesNotDateADeleteThatAnEventPutLater() {
    TestTable table =
        pulling(Zipper.shared().api(), "shop", ", 'zone': 'UTC', 'changedAt': ['at']");
    shop.run(
        "CREATE TABLE %s (id int, at date);\nINSERT INTO %s VALUES (1, '2024-03-01'), (2, '2024-03-01')"
            .replace("%s", table.name()));
    table.pull("full", D1).ok();
    shop.run("DELETE FROM " + table.name() + " WHERE id = 2");
    table
        .events(
            "canal",
            "{'table':'"
                + table.name()
                + "','type':'DELETE','es':1709427600000,'data':[{'id':'2'}]}")
        .ok();
    table.pull("full", D2).ok();
    assertThat(table.spans("id")).containsExactly("1 1-", "2 1-3");
  }

  @Test
  void rowsWithoutAChangeTimeAreReadForTheNewestDate() {
    TestTable table = pulling(Zipper.shared().api(), "shop", ", 'changedAt': ['changed', 'made']");
    String name = table.name();
    shop.run(
        "CREATE TABLE %s (id int, changed datetime, made date);\nINSERT INTO %s VALUES (1, NULL, '2024-03-01')"
            .replace("%s", name));
    table.pull("full", D1).ok();
    shop.run(
        "SET sql_mode = '';\nINSERT INTO "
            + name
            + " VALUES (2, NULL, NULL), (3, '0000-00-00', '2024-03-02'), (4, NULL, '2024-03-04')");
    table.pull("incremental", D3).ok();
    table.pull("incremental", D2).ok();
    assertThat(table.spans("id")).containsExactly("1 1-", "2 3-", "3 2-");
    shop.run("SET sql_mode = '';\nINSERT INTO " + name + " VALUES (5, NULL, '2024-00-10')");
    table.pull("full", D4).refused(422, "bad-value", "'made'", "2024-00-10");
  }

  @Test
  void withoutAChangeTimeOnlyRecentDatesCanBePulled() {
    TestTable table = pulling(Zipper.shared().api(), "shop", ", 'zone': 'UTC'");
    shop.run("CREATE TABLE " + table.name() + " AS SELECT 1 AS id");
    table.pull("full", D1).ok();
    table.pull("full", D2).refused(409, "source-has-moved-on", "changedAt");
    assertThat(table.pull("incremental", LocalDate.now(ZoneOffset.UTC).toString()).counts())
        .isEqualTo("0 0 0 1");
  }

  @Test
  void aFailedPullSaysWhichFailureItWasAndNoPassword() throws IOException {
    try (Wire wire = new Wire(shop.port())) {
      List<String> settings =
          new ArrayList<>(shop.via(wire.port()).settings("zipper.connections.flaky"));
      settings.addAll(shop.via(Processes.freePort()).settings("zipper.connections.down"));
      settings.addAll(
          new Database(shop.url(), "root", "wrong-password").settings("zipper.connections.wrong"));
      try (Zipper zipper = Zipper.withShop(settings)) {
        Api api = zipper.api();
        pulling(api, "down", "")
            .pull("full", D1)
            .refused(502, "source-unreachable", "zipper.connections.down.url");
        pulling(api, "wrong", "").pull("full", D1).refused(502, "source-denied", "password");
        pulling(api, "shop", "")
            .pull("full", D1)
            .refused(422, "source-query-failed", "doesn't exist");
        pulling(api, "nowhere", "").pull("full", D1).refused(422, "no-source", "flaky");
        TestTable cut = pulling(api, "flaky", "");
        shop.run(
            "CREATE TABLE "
                + cut.name()
                + " AS WITH RECURSIVE n (id) AS (SELECT 1 UNION ALL SELECT id + 1 FROM n WHERE id <"
                + " 900) SELECT id, repeat('x', 2000) AS v FROM n");
        wire.cutAfter(500_000);
        cut.pull("full", D1).refused(502, "source-cut");
        assertThat(cut.rows("versions")).isEmpty();
        assertThat(cut.pull("full", D1).counts()).isEqualTo("900 0 0 0");
        assertThat(api.get("/runs").text() + api.get("/actuator/health").ok().text())
            .contains("source-denied")
            .doesNotContain(shop.password(), "wrong-password");
      }
    }
  }

  @Test
  void aSourceThatNeverGreetsIsUnreachableButASlowQueryIsNot() throws IOException {
    try (ServerSocket mute = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
        Zipper zipper =
            Zipper.withShop(shop.via(mute.getLocalPort()).settings("zipper.connections.mute"))) {
      TestTable slow =
          zipper.api().table("'source': {'connection': 'shop', 'query': 'SELECT sleep(21) AS id'}");
      CompletableFuture<Reply> patient = CompletableFuture.supplyAsync(() -> slow.pull("full", D1));
      pulling(zipper.api(), "mute", "").pull("full", D1).refused(502, "source-unreachable");
      patient.join().ok();
    }
  }

  @Test
  void aDefinitionCannotWriteToItsSource() {
    TestTable table = Zipper.shared().api().table();
    String name = table.name();
    shop.run(
        "CREATE TABLE %s (id int);\nCREATE FUNCTION %s_f() RETURNS int DETERMINISTIC BEGIN INSERT INTO %s VALUES (1); RETURN 1; END"
            .replace("%s", name));
    for (String query :
        List.of(
            "SELECT %s_f() AS id",
            "SELECT 1 AS id) x; INSERT INTO %s VALUES (1); SELECT * FROM (SELECT 1 AS id")) {
      table
          .define("'source': {'connection': 'shop', 'query': '" + query.replace("%s", name) + "'}")
          .ok();
      table.pull("full", D1).refused(422, "source-query-failed");
    }
    assertThat(shop.lines("SELECT * FROM " + name)).isEmpty();
  }
}
