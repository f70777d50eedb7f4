package io.zipper.source;

import static io.zipper.support.Rows.D1;
import static io.zipper.support.Rows.D2;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.zipper.support.Api;
import io.zipper.support.Servers;
import io.zipper.support.TestTable;
import io.zipper.support.Zipper;
import java.util.Base64;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Messages that carry no row, and values that could be misread. */
class EventMessageTest {
  private static final String CANAL_ROW =
      "{'database':'shop','table':'users','type':'INSERT','es':1709287200000,'data':[{'id':'1','v':'A'}]}";

  private final Api api = Zipper.shared().api();

  private static String change(String after, String source) {
    return "{'op':'c','after':%s,'source':{'ts_ms':1709460000000%s}}".formatted(after, source);
  }

  private TestTable pulled(String column, String value) {
    TestTable table = api.table().pullsFrom("shop", ", 'zone': 'UTC'");
    Servers.mySql()
        .run(
            "CREATE TABLE %s (id int, v %s);\nINSERT INTO %s VALUES (1, %s)"
                .formatted(table.name(), column, table.name(), value));
    table.pull("full", D1).ok();
    return table;
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          TRUNCATE TABLE users                                   | 422
          /* app */ truncate shop.users                          | 422
          DROP TABLE IF EXISTS orders, users /* by the server */ | 422
          ALTER TABLE users DROP PARTITION p2023                 | 422
          alter table users truncate partition p1, p2            | 422
          ALTER TABLE users EXCHANGE PARTITION p1 WITH TABLE x   | 422
          CREATE OR REPLACE TABLE users (id int)                 | 422
          DROP DATABASE shop                                     | 422
          TRUNCATE orders                                        | 200
          DROP TEMPORARY TABLE users                             | 200
          ALTER TABLE users ADD x int COMMENT `drop partition`   | 200
          ALTER TABLE users ADD PARTITION (PARTITION p9)         | 200
          """)
  void aStatementThatRemovesRowsIsRefused(String statement, int status) {
    TestTable table = api.table();
    table.events("canal", CANAL_ROW).ok();
    table
        .events(
            "canal",
            "{'database':'shop','table':'','type':'QUERY','isDdl':true,'sql':'" + statement + "'}")
        .is(status);
    String debezium =
        "{'source':{'db':'shop','table':null,'snapshot':'%s'},'ddl':'" + statement + "'}";
    table.events("debezium", debezium.formatted("false")).is(status);
    table.events("debezium", debezium.formatted("true")).ok();
  }

  @Test
  void canalsOwnKindsOfMessageAreKnown() {
    TestTable table = api.table("'zone': 'UTC'");
    String ddl = "{'database':'shop','table':'%s','type':'%s','isDdl':true,'sql':'%s'}";
    table
        .events(
            "canal",
            "{'type':'XACOMMIT','isDdl':false,'database':'','table':'','sql':'XA COMMIT'}",
            CANAL_ROW.replace("INSERT", "INIT"))
        .ok();
    table
        .events("canal", ddl.formatted("users", "ERASE", ""))
        .refused(422, "bad-event", "full load");
    table.events("canal", ddl.formatted("orders", "ERASE", "")).ok();
    assertThat(
            table
                .events("canal", ddl.formatted("users", "RENAME", "RENAME TABLE x TO users"))
                .warnings())
        .contains("swapped");
    assertThat(table.spans("v")).containsExactly("A 1-");
  }

  @Test
  void canalsValuesAreThoseOfAPull() {
    TestTable table = api.table("'zone': 'UTC'");
    String message =
        "{'type':'INSERT','es':1709287200000,'mysqlType':{'p':'point','j':'json','t':'timestamp'},'data':[{'id':'1','p':'\\u0000ÿ','j':'{\\'bb\\':[1.0E-4,1.0E20,1.50],\\'a\\':1}','t':'2024-03-01"
            + " 08:00:00'}]}";
    table.events("canal", message).refused(422, "bad-event", "'t'", "zone=");
    table.events("canal&zone=Asia/Shanghai", message).ok();
    assertThat(table.lines("snapshot", "p", "j", "t"))
        .containsExactly("AP8= {\"a\": 1, \"bb\": [0.0001, 1e20, 1.50]} 2024-03-01T00:00:00");
  }

  @Test
  void aBareDecimalIsReadOnlyWhileItsScaleIsCertain() {
    TestTable table = pulled("decimal(10,2)", "12.5");
    assertThat(table.events("debezium", change("{'id':1,'v':'BOI='}", "")).counts())
        .isEqualTo("0 0 0 1");
    Servers.mySql().run("ALTER TABLE " + table.name() + " MODIFY v decimal(12,4)");
    table
        .events("debezium", change("{'id':1,'v':'AfvQ'}", ""))
        .refused(422, "bad-event", "decimal.handling.mode");
    table.pull("full", D2 + "&force=source-has-moved-on").ok();
    table
        .events("debezium", change("{'id':2,'v':'BOI='}", ""))
        .refused(422, "bad-event", "decimal.handling.mode");
  }

  @Test
  void aBareNumberIsADateIfTheSourceSaysSoAndIsRefusedIfNothingDoes() {
    TestTable table = pulled("int", "1");
    Servers.mySql().run("ALTER TABLE " + table.name() + " ADD born date");
    String message = change("{'id':20000,'v':1,'born':19783}", "");
    table.events("debezium", message).ok();
    assertThat(table.lines("snapshot", "born")).containsExactly("NULL", D1);
    api.table()
        .events("debezium", message)
        .refused(422, "bad-event", "'born'", "schemas.enable", "'columns'");
    api.table("'columns': {'born': 'int'}").events("debezium", message).ok();
  }

  @Test
  void theEpochIsAZeroDateOnlyWhereThatIsCertainOrSaid() {
    TestTable stamped = pulled("timestamp NULL", "NULL");
    assertThat(
            stamped.events("debezium", change("{'id':1,'v':'1970-01-01T00:00:00Z'}", "")).counts())
        .isEqualTo("0 0 0 1");
    TestTable dated = pulled("date NOT NULL", "'2024-01-01'");
    dated.events("debezium", change("{'id':2,'v':0}", "")).refused(422, "bad-event", "zeroDates");
    dated.events("debezium&zeroDates=true", change("{'id':2,'v':0}", "")).ok();
    dated.events("debezium&zeroDates=false", change("{'id':3,'v':0}", "")).ok();
    assertThat(dated.lines("snapshot", "v")).containsExactly("2024-01-01", "NULL", "1970-01-01");
  }

  @Test
  void aValueThatWasNotSentIsRefusedWithItsOwnDatabasesRemedy() {
    TestTable table = api.table("'columns': {'v': 'binary'}");
    String marker =
        Base64.getEncoder().encodeToString("__debezium_unavailable_value".getBytes(UTF_8));
    table
        .events("debezium", change("{'id':1,'v':'" + marker + "'}", ""))
        .refused(422, "bad-event", "binlog_row_image");
    table
        .events("debezium", change("{'id':1,'v':'" + marker + "'}", ",'lsn':5"))
        .refused(422, "bad-event", "REPLICA IDENTITY FULL");
    api.table("'exclude': ['v']")
        .events("debezium", change("{'id':1,'v':'" + marker + "'}", ""))
        .ok();
  }

  @Test
  void aSnapshotRowOfVersionOnePointOneHasTheEnvelopesTime() {
    TestTable table = api.table("'zone': 'UTC'");
    table
        .events(
            "debezium",
            "{'op':'c','after':{'id':1,'v':'A'},'ts_ms':1709287200000,'source':{'ts_ms':0,'snapshot':'true'}}")
        .ok();
    assertThat(table.spans("v")).containsExactly("A 1-");
  }
}
