package io.zipper.contract;

import static io.zipper.support.Rows.D1;
import static io.zipper.support.Rows.D2;
import static io.zipper.support.Rows.D3;
import static io.zipper.support.Rows.D4;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.zipper.support.Reply;
import io.zipper.support.Rows;
import io.zipper.support.TestTable;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/**
 * Dates, numbers and open ends as people and other tools write them, and what a run says of itself.
 */
public interface SpellingContract extends Contract {

  @Test
  default void anImportKnowsEveryOpenEnd() {
    TestTable table = api().table("'zone': 'Asia/Shanghai', 'openEnd': '3000-01-01'");
    String ends =
        "9999-12-31 23:59:59+00|infinity|3000-01-01 00:00:00|3000/1/1|31.12.9999|10000-01-01"
            + " 07:59:59+08|99991231|";
    String[] each = ends.split("\\|", -1);
    table
        .csv(
            "import",
            IntStream.range(0, each.length)
                .mapToObj(i -> i + ",1 Mar 2024," + each[i])
                .collect(joining("\n", "id,start_date,end_date\n", "\n")))
        .ok();
    assertThat(table.lines("snapshot", "start_date", "end_date"))
        .hasSize(each.length)
        .containsOnly(D1 + " 3000-01-01");
  }

  @Test
  default void anImportRefusesIntervalsThatArePlainlyOfTheOtherStyle() {
    String closed =
        """
        id,v,start_date,end_date
        1,A,2024-03-01,2024-03-01 23:59:59
        1,B,2024-03-02,
        2,A,2024-03-01,2024-03-02
        2,B,2024-03-03,
        """;
    TestTable table = api().table();
    table.csv("import", closed).refused(422, "bad-history", "intervals=closed");
    table
        .csv("import", "id,start_date,end_date\n1,2024-03-01,2024-03-01\n1,2024-03-02,\n")
        .refused(422, "bad-history", "intervals=closed");
    api()
        .table("'grain': 'hour'")
        .csv(
            "import?intervals=closed",
            "id,start_date,end_date\n1,2024-03-01,2024-03-02\n1,2024-03-03,\n")
        .refused(422, "bad-history", "no time");
    table.csv("import?intervals=half-open&dryRun=true", closed).ok();
    table.csv("import?intervals=closed", closed).ok();
    assertThat(table.spans("v")).containsExactly("A 1-2", "B 2-", "A 1-3", "B 3-");
  }

  @Test
  default void aLookupJoinsOnTheColumnsThatItIsGiven() {
    TestTable table = api().table();
    table.csv("loads/full?date=" + D1, "id,tier\n1,gold\n2,basic\n").ok();
    String orders = "id,user_id,day\n1,2,31.03.2024\n";
    assertThat(
            Rows.lines(table.csv("lookup?dateColumn=day&on=user_id", orders).rows(), "id", "tier"))
        .containsExactly("1 basic");
    assertThat(table.csv("lookup?dateColumn=day", orders).warnings()).contains("'user_id'", "on=");
    table.csv("lookup?dateColumn=day&on=user_id", "user_id,day\n1,2024-03-01\n").ok();
    table.csv("lookup?dateColumn=day&on=id,user_id", orders).refused(400, "bad-request", "'on'");
  }

  @Test
  default void aRunsEffectIsAgainstTheSnapshotAndAnUncoveredDateIsWarnedOf() {
    TestTable table = api().table();
    table.csv("loads/full?date=" + D1, "id\n1\n").ok();
    table.csv("loads/full?date=" + D3, "id\n1\n2\n").ok();
    Reply preview = table.csv("loads/full?dryRun=true&date=" + D3, "id\n1\n");
    assertThat(preview.counts() + ", " + preview.effect()).isEqualTo("0 0 0 1, 0 0 1");
    assertThat(api().get("/runs/" + preview.json().get("id").asString()).effect())
        .isEqualTo("0 0 1");
    assertThat(table.get("snapshot?date=" + D2).warnings()).contains(D2);
    assertThat(table.get("diff?from=" + D1 + "&to=" + D4).warnings())
        .contains(D4)
        .doesNotContain(D1);
    assertThat(
            table
                .get("snapshot?format=csv&date=" + D2)
                .response()
                .headers()
                .allValues("Zipper-Warning"))
        .hasSize(1);
    assertThat(table.get("snapshot?date=" + D1).json().has("warnings")).isFalse();
  }
}
