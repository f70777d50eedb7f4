package io.zipper.history;

import static io.zipper.support.Rows.D1;
import static io.zipper.support.Rows.D2;
import static io.zipper.support.Rows.D3;
import static io.zipper.support.Rows.D4;
import static org.assertj.core.api.Assertions.assertThat;

import io.zipper.support.Api;
import io.zipper.support.Servers;
import io.zipper.support.TestTable;
import io.zipper.support.Zipper;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Rare sequences of writes, each of which could record a wrong history without anyone noticing. */
class CornerTest {
  private final Api api = Zipper.shared().api();

  /** A table whose source has keys 1 and 2, pulled in full for the first date. */
  private TestTable tracked() {
    TestTable table = api.table();
    change(
        table,
        "CREATE TABLE %s (id int, v text, at datetime);\n"
            + "INSERT INTO %s VALUES (1, 'A', '2024-03-01'), (2, 'A', '2024-03-01')");
    table.pullsFrom("shop", ", 'changedAt': ['at']");
    table.pull("full", D1).ok();
    return table;
  }

  private static void change(TestTable table, String statement) {
    Servers.mySql().run(statement.replace("%s", table.name()));
  }

  @Test
  void aKeyThatCameAndWentInOneDayIsNotBroughtBackByItsEarlierRow() {
    TestTable table =
        api.table("'changedAt': ['at'], 'deletedWhen': {'column': 'v', 'equals': 'gone'}");
    table.csv("loads/full?date=" + D1, "id,v,at\n1,A,2024-03-01\n").ok();
    table.csv("loads/full?date=" + D2, "id,v,at\n1,A,2024-03-01\n2,gone,2024-03-02 12:00\n").ok();
    table.csv("loads/incremental?date=" + D2, "id,v,at\n2,B,2024-03-02 10:00\n").ok();
    assertThat(table.spans("id")).containsExactly("1 1-");
  }

  @Test
  void aRewindOutlivesThePullThatUsedIt() {
    TestTable table = tracked();
    change(
        table,
        "UPDATE %s SET v = 'B', at = '2024-03-02 12:00' WHERE id = 1;\n"
            + "UPDATE %s SET at = '2024-03-03 12:00' WHERE id = 2");
    List.of(D2, D3).forEach(date -> table.pull("incremental", date).ok());
    table.revert(D2).ok();
    table.pull("incremental", D4).ok();
    table.pull("incremental", D4 + "&replace=true").ok();
    assertThat(table.lines("snapshot", "v")).containsExactly("B", "A");
    table.revert(D4).ok();
    table.pull("incremental", D4).ok();
    assertThat(table.lines("snapshot", "v")).containsExactly("B", "A");
  }

  @Test
  void revertingAnUploadRewindsTheWatermarkThatItSet() {
    TestTable table = tracked();
    change(
        table,
        "UPDATE %s SET v = 'B', at = '2024-03-02 08:00' WHERE id = 1;\n"
            + "UPDATE %s SET at = '2024-03-03 12:00' WHERE id = 2");
    table.csv("loads/full?date=" + D2, "id,v,at\n1,X,2024-03-02 20:00\n2,A,2024-03-01\n").ok();
    table.pull("incremental", D3).ok();
    table.revert(D2).ok();
    table.pull("incremental", D4).ok();
    assertThat(table.lines("snapshot", "v")).containsExactly("B", "A");
  }

  @Test
  void theNextPullDoesNotUndoACorrection() {
    TestTable table = tracked();
    table.csv("loads/incremental?date=" + D1, "id,v,at\n1,mended,2024-03-01\n").ok();
    table.pull("incremental", D2).ok();
    assertThat(table.spans("v")).containsExactly("mended 1-", "A 1-");
  }

  @Test
  void aKeyThatAPullSawAliveLaterIsNotDeletedByItsRetry() {
    TestTable table = tracked();
    change(table, "UPDATE %s SET at = '2024-03-03' WHERE id = 1");
    table.pull("full", D2).ok();
    change(table, "DELETE FROM %s WHERE id = 1");
    table.pull("full", D2).ok();
    assertThat(table.spans("id")).containsExactly("1 1-", "2 1-");
  }

  @Test
  void aSequenceOrdersAsItsDeclaredType() {
    TestTable table = api.table("'sequence': 'n', 'columns': {'n': 'timestamp'}");
    table.csv("loads/full?date=" + D1, "id,v,n\n1,old,2024/1/9 9:00\n1,new,2024/1/10 8:00\n").ok();
    assertThat(table.spans("v")).containsExactly("new 1-");
  }

  @Test
  void aPartialEventIsRefusedOnTheTablesFirstDateToo() {
    TestTable table = api.table("'zone': 'UTC'");
    table.csv("loads/full?date=" + D1, "id,v,city\n1,A,Oslo\n").ok();
    table
        .events("canal", "{'type':'UPDATE','es':1709287200000,'data':[{'id':'1','v':'B'}]}")
        .refused(422, "bad-event", "'city'", "binlog_row_image");
  }

  @Test
  void aCatchUpOfOneDateLeavesLaterRowsOut() {
    TestTable table = api.table("'changedAt': ['at']");
    table
        .csv("loads/incremental?from=" + D1 + "&to=" + D1, "id,at\n1,2024-03-01\n2,2024-03-02\n")
        .ok();
    assertThat(table.spans("id")).containsExactly("1 1-");
  }

  @Test
  void aColumnGoesWithTheLastBatchThatHadIt() {
    TestTable table = api.table();
    table.csv("loads/full?date=" + D1, "id\n1\n").ok();
    List.of(D2, D3).forEach(date -> table.csv("loads/full?date=" + date, "id,x\n1,a\n").ok());
    List.of(D2, D3).forEach(date -> table.revert(date).ok());
    assertThat(table.csv("loads/full?date=" + D3, "id\n1\n").counts()).isEqualTo("0 0 0 1");
  }
}
