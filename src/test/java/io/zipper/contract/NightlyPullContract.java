package io.zipper.contract;

import static io.zipper.support.Rows.D1;
import static io.zipper.support.Rows.D2;
import static io.zipper.support.Rows.D3;
import static io.zipper.support.Rows.daysAgo;
import static org.assertj.core.api.Assertions.assertThat;

import io.zipper.support.Api;
import io.zipper.support.Reply;
import io.zipper.support.Servers;
import io.zipper.support.TestTable;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What a live source does between two nights, which a change time alone does not show. */
public interface NightlyPullContract extends Contract {

  /**
   * A table whose source has keys 1 to 3, pulled in full for that date. Only key 3 is within the
   * lookback.
   */
  static TestTable tracked(Api api, String date, String fields) {
    TestTable table = api.table();
    change(
        table,
        "CREATE TABLE %s (id int, v varchar(9), at datetime);\n"
            + "INSERT INTO %s VALUES (1, 'A', '2020-01-01'), (2, 'A', '2020-01-01'), (3, 'A',"
            + " '2021-01-01')");
    table
        .pullsFrom("shop", ", 'zone': 'UTC', 'changedAt': ['at']" + fields)
        .pull("full", date)
        .ok();
    return table;
  }

  static void change(TestTable table, String statement) {
    Servers.mySql().run(statement.replace("%s", table.name()));
  }

  @Test
  default void anIncrementalPullSeesHardDeletesAndRowsWithOldChangeTimes() {
    TestTable table = tracked(api(), daysAgo(2), "");
    change(
        table,
        "DELETE FROM %s WHERE id = 2;\n"
            + "INSERT INTO %s VALUES (4, 'old', '2019-01-01'), (5, 'later', '"
            + daysAgo(0)
            + "')");
    Reply run = table.pull("incremental", daysAgo(1));
    assertThat(run.effect()).isEqualTo("1 0 1");
    assertThat(run.warnings()).contains("1 rows changed after");
    assertThat(table.pull("incremental", daysAgo(1)).effect()).isEqualTo("0 0 0");
    change(table, "INSERT INTO %s VALUES (2, 'A', '2020-01-01')");
    table.pull("incremental", daysAgo(0)).ok();
    assertThat(table.lines("snapshot?date=" + daysAgo(1), "id")).containsExactly("1", "3", "4");
    assertThat(table.lines("snapshot", "id")).containsExactly("1", "2", "3", "4", "5");
  }

  @Test
  default void aChangeOfAMissedNightKeepsItsDateAndGoesWithItsPull() {
    for (String kind : List.of("incremental", "full")) {
      TestTable table = tracked(api(), D1, "");
      change(
          table,
          "UPDATE %s SET v = 'B', at = '2024-03-02 10:00' WHERE id = 1;\n"
              + "ALTER TABLE %s ADD channel char(3) DEFAULT 'web'");
      table.pull(kind, D3).ok();
      assertThat(table.lines("versions?filter=id:1", "v", "channel", "start_date"))
          .containsExactly("A NULL " + D1, "B NULL " + D2, "B web " + D3);
      assertThat(table.lines("snapshot", "channel")).containsExactly("web", "web", "web");
      table.get("loads/" + D2).is(404);
      table.revert(D3).ok();
      assertThat(table.spans("id", "v")).containsExactly("1 A 1-", "2 A 1-", "3 A 1-");
      table.post("verify").ok();
    }
  }

  @Test
  default void aPulledRowThatTheSourceNoLongerHoldsIsNotDiscarded() {
    TestTable table = tracked(api(), D1, "");
    for (String date : List.of(D2, D3)) {
      change(
          table, "UPDATE %s SET v = '" + date.substring(8) + "', at = '" + date + "' WHERE id = 1");
      table.pull("incremental", date).ok();
    }
    table.revert(D2).refused(409, "only-copy", "force=only-copy");
    table
        .csv("loads/incremental?replace=true&date=" + D2, "id,v,at\n1,X,2024-03-02\n")
        .refused(409, "only-copy");
    table.revert(D2 + "?force=only-copy&force=mass-delete").ok();
  }

  @Test
  default void aChangeTimeThatIsAddedLaterOrdersTheStoredRowsToo() {
    TestTable table = api().table();
    table
        .csv("loads/full?date=" + D1, "id,v,at\n1,A,2024-03-01 10:00:00\n2,A,2024-03-01 10:00:00\n")
        .ok();
    table
        .csv("loads/full?date=" + D2, "id,v,at\n1,A,2024-03-01 10:00:00\n2,B,2024-03-02 10:00:00\n")
        .ok();
    table.define("'changedAt': ['at']").ok();
    assertThat(
            table
                .csv(
                    "loads/incremental?date=" + D2,
                    "id,v,at\n1,older,2024-03-01 09:00:00\n2,older,2024-03-02 09:00:00\n")
                .effect())
        .isEqualTo("0 0 0");
    table.post("verify").ok();
  }
}
