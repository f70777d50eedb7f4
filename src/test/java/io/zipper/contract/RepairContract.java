package io.zipper.contract;

import static io.zipper.support.Rows.D1;
import static io.zipper.support.Rows.D2;
import static io.zipper.support.Rows.D3;
import static io.zipper.support.Rows.D4;
import static io.zipper.support.Rows.one;
import static org.assertj.core.api.Assertions.assertThat;

import io.zipper.support.RandomWalk;
import io.zipper.support.Reply;
import io.zipper.support.Servers;
import io.zipper.support.TestTable;
import java.util.List;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** Any date, in any order. */
public interface RepairContract extends Contract {

  @Test
  default void aMiddleDayIsCorrectedAndRevertedWithoutRerunningLaterOnes() {
    TestTable table = api().table();
    List.of(D1, D2, D3).forEach(date -> table.full(date, one("A")).ok());
    table.full(D2, one("A")).ok();
    table.full(D2, one("B")).refused(409, "date-already-loaded", "change 1 of its keys");
    JsonNode preview = table.full(D2 + "&replace=true&dryRun=true", one("B")).ok().json();
    assertThat(preview.get("sample").toString())
        .isEqualTo("[{\"key\":[\"1\"],\"change\":\"updated\"}]");
    assertThat(table.spans("v")).containsExactly("A 1-");
    assertThat(table.full(D2 + "&replace=true", one("B")).counts()).isEqualTo("0 1 0 0");
    assertThat(table.spans("v")).containsExactly("A 1-2", "B 2-3", "A 3-");
    assertThat(table.full(D2 + "&force=date-already-loaded", one("C")).ok().warnings())
        .contains("date-already-loaded was lifted");
    table.revert(D2).ok();
    assertThat(table.spans("v")).containsExactly("A 1-");
    assertThat(table.lines("loads", "date")).containsExactly(D1, D3);
  }

  @Test
  default void aCatchUpFilesEachRowUnderItsOwnDate() {
    TestTable table = api().table("'changedAt': ['at'], 'exclude': ['at']");
    Reply run =
        table.csv(
            "loads/incremental?from=" + D1 + "&to=" + D4,
"""
id,v,at
1,early,2023-01-01
1,A,2024-02-01
1,B,2024-03-03 08:00
1,C,2024-03-03 09:00
2,undated,
3,late,2024-03-05
""");
    assertThat(run.counts()).isEqualTo("2 1 0 0");
    assertThat(run.warnings()).contains("1 rows changed after");
    assertThat(table.spans("id", "v")).containsExactly("1 A 1-3", "1 C 3-", "2 undated 4-");
    assertThat(table.lines("loads", "date")).containsExactly(D1, D2, D3, D4);
  }

  @Test
  default void anHourThatTheClocksRepeatIsTwoDates() {
    TestTable table =
        api()
            .table(
                "'grain': 'hour', 'zone': 'America/New_York', 'intervals': 'closed', 'openEnd':"
                    + " null");
    table.full("2024-11-03T02:00:00", one("C")).ok();
    table.full("2024-11-03T01:30:00", one("A")).ok();
    table.full("2024-11-03T01:00:00-05:00", one("B")).ok();
    table.full("2024-03-10T02:00:00", one("never")).refused(400, "bad-date", "skip");
    assertThat(table.lines("versions?limit=1", "v", "start_date", "end_date"))
        .containsExactly(
            "A 2024-11-03T01:00:00 2024-11-03T01:00:00",
            "B 2024-11-03T01:00:00-05:00 2024-11-03T01:00:00-05:00",
            "C 2024-11-03T02:00:00 NULL");
    assertThat(table.lines("snapshot?date=2024-11-03T06:59:59Z", "v")).containsExactly("B");
  }

  @Test
  default void randomWritesMatchTheModel() {
    RandomWalk walk = new RandomWalk(api(), 1);
    walk.publish("shop", Servers.mySql());
    walk.take(12);
  }

  @Test
  default void batchesLaidOverTheNewestDateMatchTheModel() {
    new RandomWalk(api(), 1).stream(2, 3);
  }
}
