package io.zipper.contract;

import static io.zipper.support.Rows.D1;
import static io.zipper.support.Rows.D2;
import static io.zipper.support.Rows.D3;
import static org.assertj.core.api.Assertions.assertThat;

import io.zipper.support.Reply;
import io.zipper.support.TestTable;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Change events, and the adoption of an existing zipper table. */
public interface EventContract extends Contract {

  /** A Canal message, committed at a time in March 2024 such as {@code 01T10:00:00}. */
  private static String canal(String type, String time, String data, String old) {
    return "{'database':'shop','table':'users','type':'%s','es':%d,'id':1,'ts':1,'isDdl':false,'mysqlType':{'id':'int','v':'text'},'data':[%s],'old':%s}"
        .formatted(
            type,
            Instant.parse("2024-03-" + time + "Z").toEpochMilli(),
            data,
            old == null ? "null" : "[" + old + "]");
  }

  private static String debezium(String op, int position, String before, String after) {
    return "{'op':'%s','before':%s,'after':%s,'source':{'db':'shop','table':'users','ts_ms':1709287200000,'file':'bin.000001','pos':%d,'row':0}}"
        .formatted(op, before, after, position);
  }

  @Test
  default void canalEventsMayBeLateOutOfOrderOrRedelivered() {
    TestTable table =
        api().table("'zone': 'UTC', 'source': {'connection': 'shop', 'table': 'users'}");
    String[] first = {
      canal("INSERT", "01T10:00:00", "{'id':'1','v':'A'},{'id':'2','v':'A'}", null),
      canal("UPDATE", "03T10:00:00", "{'id':'1','v':'C'}", "{'v':'B'}"),
      canal("DELETE", "03T11:00:00", "{'id':'2','v':'A'}", null),
      canal("INSERT", "03T11:00:00", "{'id':'2','v':'N'}", null),
      canal("INSERT", "03T11:00:00", "{'id':'9','v':'foreign'}", null).replace("users", "orders"),
      "null"
    };
    table.events("canal", first).ok();
    table
        .events(
            "canal",
            canal("UPDATE", "03T09:00:00", "{'id':'1','v':'B'}", "{'v':'L'}"),
            canal("UPDATE", "02T09:00:00", "{'id':'1','v':'L'}", "{'v':'A'}"),
            canal("UPDATE", "04T09:00:00", "{'id':'3','v':'N'}", "{'id':'2'}"),
            first[2])
        .ok();
    assertThat(table.events("canal", first).counts()).isEqualTo("0 0 0 0");
    assertThat(table.spans("id", "v"))
        .containsExactly("1 A 1-2", "1 L 2-3", "1 C 3-", "2 A 1-3", "2 N 3-4", "3 N 4-");
    assertThat(table.lines("journal?key=2", "_op", "v"))
        .containsExactly("put A", "delete NULL", "put N", "delete NULL");
    table.get("loads/" + D1).refused(404, "not-loaded");
  }

  @Test
  default void withinOneSecondCanalsRepeatsAreToldFromItsRetries() {
    String second = "01T10:00:00";
    String insert = canal("INSERT", second, "{'id':'1','v':'A'}", null);
    String toB = canal("UPDATE", second, "{'id':'1','v':'B'}", "{'v':'A'}");
    String toC = canal("UPDATE", second, "{'id':'1','v':'C'}", "{'v':'B'}");
    String delete = canal("DELETE", second, "{'id':'1','v':'B'}", null);
    String[] restarted = {toB.replace("'ts':1", "'ts':2"), toC};
    Map<List<String[]>, String> endings =
        Map.of(
            List.<String[]>of(new String[] {insert, toB, delete, insert, toB}), "B 1-",
            List.of(new String[] {insert}, new String[] {delete, insert}), "A 1-",
            List.of(new String[] {toB}, restarted, restarted), "C 1-");
    endings.forEach((posts, ending) -> {
      TestTable table = api().table("'zone': 'UTC'");
      posts.forEach(post -> table.events("canal", post).ok());
      assertThat(table.spans("v")).containsExactly(ending);
    });
  }

  @Test
  default void debeziumEventsGoByTheirLogPosition() {
    TestTable table = api().table("'zone': 'UTC'");
    table
        .events(
            "debezium",
            debezium("u", 100, "{'id':1,'v':'A'}", "{'id':1,'v':'B'}"),
            "{'schema':null,'payload':null}")
        .ok();
    table.events("debezium", debezium("c", 99, "null", "{'id':1,'v':'A'}")).ok();
    table
        .events("debezium", debezium("d", 101, "{'id':1,'v':'B'}", "null"), "{'op': 'c'")
        .refused(422, "bad-event", "Line 2");
    for (String unwrapped : List.of("{'id':1,'status':'paid'}", "{'id':1,'payload':null}")) {
      table.events("debezium", unwrapped).refused(422, "bad-event", "ExtractNewRecordState");
    }
    table.events("debezium", "{'status':'BEGIN','id':'a:1','event_count':null}").ok();
    assertThat(table.spans("v")).containsExactly("B 1-");
  }

  @Test
  default void aPostThatEndsWithTheNewestEventMayStillHoldKnownAndLateOnes() {
    TestTable table = api().table("'zone': 'UTC'");
    String known = debezium("c", 20, "null", "{'id':1,'v':'A'}");
    String newest = debezium("c", 30, "null", "{'id':2,'v':'B'}");
    table.events("debezium", known).ok();
    table.events("debezium", debezium("c", 10, "null", "{'id':1,'v':'late'}"), known, newest).ok();
    table.events("debezium", debezium("c", 25, "null", "{'id':2,'v':'late'}")).ok();
    table.events("debezium", newest).ok();
    assertThat(table.spans("id", "v")).containsExactly("1 A 1-", "2 B 1-");
    assertThat(table.lines("journal", "id", "v"))
        .containsExactlyInAnyOrder("1 A", "1 late", "2 B", "2 late");
  }

  @Test
  default void anOvertakenEventIsJournaledAndALateOneChangesNothing() {
    TestTable table = api().table("'zone': 'UTC'");
    table.events("canal", canal("INSERT", "01T10:00:00", "{'id':'1','v':'A'}", null)).ok();
    table.events("canal", canal("UPDATE", "02T10:00:00", "{'id':'1','v':'B'}", "{'v':'A'}")).ok();
    table.events("canal", canal("UPDATE", "02T12:00:00", "{'id':'1','v':'C'}", "{'v':'A'}")).ok();
    Reply late =
        table.events("canal", canal("UPDATE", "02T11:00:00", "{'id':'1','v':'A'}", "{'v':'B'}"));
    assertThat(late.counts() + ", " + late.effect()).isEqualTo("0 0 0 0, 0 0 0");
    assertThat(table.spans("v")).containsExactly("A 1-2", "C 2-");
    assertThat(table.lines("journal?from=" + D2, "v", "_effective"))
        .containsExactly("B false", "C true", "A false");
    table.post("verify").ok();
  }

  @Test
  default void ofSeveralTablesInAPostOnlyTheOneOfTheSameNameCounts() {
    TestTable table = api().table("'zone': 'UTC'");
    String own = debezium("c", 1, "null", "{'id':1,'v':'A'}").replace("users", table.name());
    String keyless = debezium("c", 2, "null", "{'sku':1}");
    String foreign = debezium("c", 3, "null", "{'id':2,'v':'B'}");
    table.events("debezium", keyless).refused(422, "bad-event", "Line 1", "no key column");
    table
        .events("debezium", foreign, foreign.replace("users", "orders"))
        .refused(422, "bad-event", "several tables");
    table.csv("loads/full?date=" + D1, "id,v\n1,A\n").ok();
    table
        .events("debezium", debezium("d", 4, "{'id':1,'amount':5}", "null"))
        .refused(422, "bad-event", "another table's");
    assertThat(table.events("debezium", keyless, own).ok().warnings())
        .contains("1 messages were skipped");
    assertThat(table.events("debezium", foreign, own).ok().warnings())
        .contains("1 messages were skipped");
    assertThat(table.events("debezium", foreign).warnings())
        .as("it now knows its own")
        .contains("1 messages were skipped");
    assertThat(
            table.events("debezium", own.replace("shop", "staging").replace("'A'", "'B'")).effect())
        .isEqualTo("0 0 0");
    assertThat(table.spans("id", "v")).containsExactly("1 A 1-");
  }

  @Test
  default void anImportMergesEqualVersionsAndCountsEachChange() {
    String file =
        """
        id,v,w,start_date,end_date
        1,A,0.0,2024-03-01,2024-03-02
        1,A,-0.0,2024-03-02,2024-03-03
        1,B,1,2024-03-03,2024-03-04
        2,A,1,2024-03-01,2024-03-02T10:00:00
        2,X,1,2024-03-02T10:00:00,2024-03-02T11:00:00
        2,A,1,2024-03-02T11:00:00,
        3,A,1,2024-03-01,2024-03-02
        3,B,1,2024-03-02,2024-03-03
        3,C,1,2024-03-04,
        """;
    for (String policy : List.of("", ", 'original': ['w']")) {
      TestTable table = api().table("'columns': {'w': 'double'}" + policy);
      assertThat(table.csv("import", file).counts()).isEqualTo("4 2 2 2");
      assertThat(table.spans("id", "v"))
          .containsExactly("1 A 1-3", "1 B 3-4", "2 A 1-", "3 A 1-2", "3 B 2-3", "3 C 4-");
      table.post("verify").ok();
    }
  }

  @Test
  default void anImportedTableLoadsAndRevertsLikeAnyOther() {
    TestTable table = api().table();
    String adopt = "import?startColumn=s&endColumn=e&intervals=closed";
    table
        .csv(adopt, "id,v,s,e\n7,A,2024-03-01,2024-03-02\n7,B,2024-03-02,\n")
        .refused(422, "bad-history", "'7'", "overlap");
    table
        .csv(adopt, "id,v,s,e\n7,A,2024-03-01,\n7,B,2024-03-02,9999-12-31\n")
        .refused(422, "bad-history", "'7'", "two open");
    table
        .csv(adopt, "id,v,s,e\n7,A,2024-03-05,2024-03-01\n")
        .refused(422, "bad-history", "'7'", "before it starts");
    Reply run =
        table.csv(
            adopt,
"""
id,v,s,e
1,A,2024-03-01,2024-03-01
1,X,2024-03-02,2024-03-01
1,B,2024-03-02,9999-99-99
2,A,2024-03-01,2024-03-02
2,A,2024-03-04,
""");
    assertThat(run.warnings()).contains("1 versions were left out");
    assertThat(table.spans("id", "v")).containsExactly("1 A 1-2", "1 B 2-", "2 A 1-3", "2 A 4-");
    table.csv(adopt, "id,v,s,e\n").refused(409, "table-not-empty");
    table.revert(D3).ok();
    table.csv("loads/incremental?date=" + D3, "id,v\n1,C\n").ok();
    assertThat(table.spans("id", "v")).containsExactly("1 A 1-2", "1 B 2-3", "1 C 3-", "2 A 1-");
  }
}
