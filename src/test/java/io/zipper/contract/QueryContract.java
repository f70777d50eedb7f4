package io.zipper.contract;

import static io.zipper.support.Rows.D1;
import static io.zipper.support.Rows.D2;
import static io.zipper.support.Rows.D3;
import static io.zipper.support.Rows.D4;
import static io.zipper.support.Rows.row;
import static org.assertj.core.api.Assertions.assertThat;

import io.zipper.support.Rows;
import io.zipper.support.TestTable;
import java.util.List;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** The answers for analysts. */
public interface QueryContract extends Contract {

  @Test
  default void everyQueryAnswersFromOneHistory() {
    TestTable table = api().table("'columns': {'id': 'int', 'price': 'decimal(6,2)'}");
    assertThat(table.rows("snapshot")).isEmpty();
    table.csv("loads/full?date=" + D1, "id,state,price\n1,new,1\n2,new,2\n3,sold,3\n").ok();
    table.csv("loads/full?date=" + D2, "id,state,price\n1,sold,1\n2,new,2.5\n").ok();
    table.csv("loads/full?date=" + D4, "id,state,price\n1,new,1\n2,new,2.5\n4,,4\n").ok();
    checkVersions(table);
    checkDiff(table);
    checkLookup(table);
    checkStatistics(table);
  }

  private static void checkVersions(TestTable table) {
    assertThat(table.lines("snapshot?date=20240303", "id", "state"))
        .containsExactly("1 sold", "2 new");
    assertThat(table.lines("versions?limit=2&from=" + D2 + "&to=" + D3, "id", "start_date"))
        .containsExactly("1 " + D2, "2 " + D2);
    assertThat(table.lines("versions?filter=state:sold&filter=state:&filter=price:4", "id"))
        .containsExactly("4");
    assertThat(table.get("history/3?columns=price&format=csv").ok().text())
        .isEqualTo("price,start_date,end_date\n3.00,2024-03-01,2024-03-02\n");
    table.get("history/5").refused(404, "no-such-key");
  }

  private static void checkDiff(TestTable table) {
    List<JsonNode> diff = table.rows("diff?limit=2&from=" + D1 + "&to=" + D4);
    assertThat(Rows.lines(diff, "key", "change", "columns"))
        .containsExactly(
            "{\"id\":2} updated [\"price\"]", "{\"id\":3} deleted []", "{\"id\":4} inserted []");
    assertThat(
            diff.get(0).at("/before/price").asString()
                + " "
                + diff.get(0).at("/after/price").asString())
        .isEqualTo("2.00 2.50");
    assertThat(diff.get(1).get("after").isNull()).isTrue();
    assertThat(table.get("diff?format=csv&columns=state&from=" + D2 + "&to=" + D1).text().lines())
        .contains(
            "1,updated,state,sold,2024-03-02,2024-03-04,new,2024-03-01,2024-03-02",
            "3,inserted,\"\",,,,sold,2024-03-01,2024-03-02");
  }

  private static void checkLookup(TestTable table) {
    List<JsonNode> joined =
        table
            .csv(
                "lookup?dateColumn=at",
"""
at,id,price
2024-03-03 23:59,1,9
2024-03-02,3,8
2024/3/1,3,7
,1,6
2024-03-09,1,5
""")
            .rows();
    assertThat(Rows.lines(joined, "price", "state", table.name() + "_price"))
        .containsExactly("9 sold 1.00", "8 NULL NULL", "7 sold 3.00", "6 NULL NULL", "5 new 1.00");
    table
        .csv("lookup?dateColumn=at", "at,id\n01/02/2024,1\n")
        .refused(422, "bad-value", "row 1", "'at'");
  }

  private static void checkStatistics(TestTable table) {
    String[] counts = {"live", "inserted", "updated", "deleted"};
    assertThat(table.lines("stats/timeline", counts))
        .containsExactly("3 3 0 0", "2 0 2 1", "2 0 0 0", "3 1 1 0");
    assertThat(
            table.lines(
                "stats/timeline?by=state&from=" + D2 + "&to=" + D2,
                "value",
                "live",
                "updated",
                "deleted"))
        .containsExactly("new 1 1 0", "sold 1 1 1");
    assertThat(
            table.lines(
                "stats/values?column=state&limit=2",
                "value",
                "firstSeen",
                "lastSeen",
                "keys",
                "entered"))
        .containsExactly(
            "new 2024-03-01 2024-03-04 2 3",
            "sold 2024-03-01 2024-03-03 2 2",
            "NULL 2024-03-04 2024-03-04 1 1");
    assertThat(table.lines("stats/keys?limit=3", "id", "changes"))
        .containsExactly("1 2", "2 1", "3 0", "4 0");
  }

  @Test
  default void aLongKeyCanEndAPageAndACsvTellsTheEmptyTextFromNull() {
    TestTable table = api().table();
    String stem = "键".repeat(7_000);
    table
        .full(
            D1,
            List.of(
                row("id", stem + 1, "v", ""),
                row("id", stem + 2, "v", null),
                row("id", stem + 3, "v", "A")))
        .ok();
    assertThat(table.lines("snapshot?limit=1", "v")).containsExactly("", "NULL", "A");
    assertThat(
            table
                .get("snapshot?format=csv&columns=v")
                .ok()
                .text()
                .lines()
                .skip(1)
                .map(line -> line.substring(0, line.indexOf(','))))
        .containsExactly("\"\"", "", "A");
  }
}
