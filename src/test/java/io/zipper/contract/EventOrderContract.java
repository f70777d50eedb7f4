package io.zipper.contract;

import static io.zipper.support.Rows.D1;
import static io.zipper.support.Rows.one;
import static org.assertj.core.api.Assertions.assertThat;

import io.zipper.support.Api;
import io.zipper.support.TestTable;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

/**
 * The order of the source's log decides among a key's events, and not their times or their arrival.
 */
public interface EventOrderContract extends Contract {

  /**
   * A change to key 1, at a time in March 2024 such as {@code 01T10:00:00}. An empty value is no
   * row.
   */
  static String change(String time, String position, String before, String after) {
    String[] place = position.split("[:@]", -1);
    return "{'op':'%s','before':%s,'after':%s,'source':{'table':'users','ts_ms':%d,'server_id':%s,'file':'bin.00000%s','pos':%s,'row':0}}"
        .formatted(
            after.isEmpty() ? "d" : before.isEmpty() ? "c" : "u",
            image(before),
            image(after),
            millis(time),
            place.length > 2 ? place[2] : "1",
            place[0],
            place[1]);
  }

  static String snapshot(String time, String position, String value) {
    return change(time, position + "@0", "", value).replace("'op':'c'", "'op':'r'");
  }

  static String canal(String time, String before, String after) {
    return "{'table':'users','type':'UPDATE','es':%d,'id':1,'ts':1,'data':[%s],'old':[{'v':'%s'}]}"
        .formatted(millis(time), image(after), before);
  }

  private static String image(String value) {
    return value.isEmpty() ? "null" : "{'id':1,'v':'" + value + "'}";
  }

  private static long millis(String time) {
    return Instant.parse("2024-03-" + time + "Z").toEpochMilli();
  }

  /** The versions after the events were sent, one in each post. */
  static List<String> after(Api api, String format, List<String> posts) {
    TestTable table = api.table("'zone': 'UTC'");
    posts.forEach(post -> table.events(format, post).ok());
    table.post("verify").ok();
    return table.spans("v");
  }

  @Test
  default void aStatementThatWaitedForALockComesLastAndTakesEffectWithTheChangeBeforeIt() {
    String created = change("01T10:00:00", "7:100", "", "new");
    String paid = change("02T00:00:02", "7:500", "new", "paid");
    String sent = change("01T23:59:59", "7:800", "paid", "sent");
    assertThat(after(api(), "debezium", List.of(created, paid, sent)))
        .containsExactly("new 1-2", "sent 2-");
    assertThat(after(api(), "debezium", List.of(created, sent, paid, sent)))
        .containsExactly("new 1-2", "sent 2-");
    assertThat(
            after(
                api(),
                "canal",
                List.of(canal("02T00:00:02", "new", "paid"), canal("01T23:59:59", "paid", "sent"))))
        .containsExactly("sent 2-");
  }

  @Test
  default void aSnapshotsRowNeitherOutranksNorDelaysAChangeThatFollowsIt() {
    String found = snapshot("02T00:00:30", "7:100", "old");
    assertThat(
            after(api(), "debezium", List.of(found, change("01T23:59:05", "7:200", "old", "new"))))
        .containsExactly("new 1-");
  }

  @Test
  default void noLoadLetsAnOlderEventWin() {
    TestTable table = api().table("'zone': 'UTC'");
    table.events("debezium", change("01T11:00:00", "7:300", "C", "D")).ok();
    table.full(D1, one("D")).ok();
    table.events("debezium", change("01T10:00:00", "7:200", "B", "C")).ok();
    table.incremental(D1 + "&replace=true", one("D")).ok();
    table.events("debezium", change("01T09:00:00", "7:100", "A", "B")).ok();
    assertThat(table.spans("v")).containsExactly("D 1-");
  }
}
