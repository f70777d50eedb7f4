package io.zipper.source;

import static io.zipper.contract.NightlyPullContract.change;
import static io.zipper.contract.NightlyPullContract.tracked;
import static io.zipper.support.Rows.D1;
import static io.zipper.support.Rows.D2;
import static io.zipper.support.Rows.D3;
import static io.zipper.support.Rows.D4;
import static io.zipper.support.Rows.daysAgo;
import static org.assertj.core.api.Assertions.assertThat;

import io.zipper.support.Api;
import io.zipper.support.Reply;
import io.zipper.support.TestTable;
import io.zipper.support.Zipper;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Things that live sources do, each of which could leave a wrong history behind a 200. */
class LivePullTest {
  private final Api api = Zipper.shared().api();

  @Test
  void twoRowsOfOneKeyAreRefusedUnlessTheSourceIsAppendOnly() {
    TestTable table = tracked(api, daysAgo(2), "");
    change(table, "INSERT INTO %s VALUES (1, 'B', '" + daysAgo(1) + " 08:00')");
    table.pull("incremental", daysAgo(1)).refused(422, "duplicate-key", "'1'", "appendOnly");
    change(table, "INSERT INTO %s VALUES (1, 'C', '" + daysAgo(0) + "')");
    table.pull("full", daysAgo(1)).refused(422, "duplicate-key");
    table
        .define(
            "'changedAt': ['at'], 'source': {'connection': 'shop', 'appendOnly': true, 'table': '"
                + table.name()
                + "'}")
        .ok();
    assertThat(table.pull("full", daysAgo(1)).ok().json().at("/rows/superseded").asInt())
        .isEqualTo(1);
    assertThat(table.lines("snapshot", "v")).containsExactly("B", "A", "A");
  }

  @Test
  void aSourceThatArchivesKeysLosesNoneToAnyPull() {
    TestTable table = tracked(api, daysAgo(2), ", 'hardDeletes': 'ignore'");
    change(table, "DELETE FROM %s WHERE id = 1");
    assertThat(table.pull("incremental", daysAgo(1)).effect()).isEqualTo("0 0 0");
    assertThat(table.pull("full", daysAgo(0)).effect()).isEqualTo("0 0 0");
  }

  @Test
  void anOldDateSeesNoHardDeleteButSaysWhatItLeaves() {
    TestTable table = tracked(api, D1, "");
    change(table, "DELETE FROM %s WHERE id = 1;\nUPDATE %s SET at = '2024-03-04' WHERE id = 2");
    Reply run = table.pull("incremental", D2);
    assertThat(run.effect()).isEqualTo("0 0 0");
    assertThat(run.warnings()).contains("1 rows changed after " + D2);
  }

  @Test
  void hardDeletesMeetTheGuardAndSpareWhatWasCapturedOrErased() {
    TestTable table = tracked(api, daysAgo(2), "");
    change(
        table,
        "INSERT INTO %s SELECT 100 + a.id * 81 + b.id * 27 + c.id * 9 + d.id * 3 + e.id, 'A',"
            + " '2019-01-01' FROM %s a, %s b, %s c, %s d, %s e");
    assertThat(table.pull("incremental", daysAgo(1)).effect()).isEqualTo("243 0 0");
    change(table, "DELETE FROM %s WHERE id > 100");
    assertThat(table.pull("incremental", daysAgo(1)).effect()).isEqualTo("0 0 0");
    table.pull("incremental", daysAgo(0)).refused(422, "mass-delete", "243");
    api.call("DELETE", table.path() + "/history/1").ok();
    assertThat(table.pull("incremental", daysAgo(0) + "&force=mass-delete").effect())
        .isEqualTo("0 0 243");
  }

  @Test
  void aSoftDeleteKeepsItsValuesInTheJournalAndIsSeenWithoutANewChangeTime() {
    TestTable table = api.table();
    change(
        table,
        "CREATE TABLE %s (id binary(2), v text, gone date, at date);\n"
            + "INSERT INTO %s VALUES (x'00ff', 'A', NULL, '2020-01-01'), (x'0100', 'A', NULL,"
            + " '2021-01-01')");
    table
        .pullsFrom(
            "shop",
            ", 'zone': 'UTC', 'changedAt': ['at'], 'deletedWhen': {'column': 'gone', 'notNull':"
                + " true}")
        .pull("full", daysAgo(2))
        .ok();
    change(table, "UPDATE %s SET v = 'closed', gone = '2024-01-31' WHERE at = '2020-01-01'");
    assertThat(table.pull("incremental", daysAgo(1)).effect()).isEqualTo("0 0 1");
    assertThat(table.lines("journal", "_op", "v", "gone"))
        .containsExactly("delete closed 2024-01-31");
    assertThat(table.pull("incremental", daysAgo(0)).json().at("/rows/read").asInt()).isEqualTo(1);
  }

  @Test
  void aBackfillWritesNoLaterColumnIntoThePast() {
    TestTable table = tracked(api, D1, "");
    table.pull("incremental", D3).ok();
    change(
        table,
        "UPDATE %s SET v = 'B', at = '2024-03-02' WHERE id = 1;\n"
            + "ALTER TABLE %s ADD channel char(3) DEFAULT 'web'");
    table.pull("incremental", D4).ok();
    assertThat(table.pull("incremental", D2).warnings()).contains("'channel' was left out");
    assertThat(table.lines("versions?filter=id:1", "v", "channel"))
        .containsExactly("A NULL", "B NULL", "B web");
  }

  @Test
  void aColumnThatAnEventBroughtIsReadForEveryRow() {
    TestTable table = tracked(api, D1, "");
    change(table, "ALTER TABLE %s ADD channel char(3) DEFAULT 'web'");
    table
        .events(
            "canal",
            "{'type':'INSERT','es':1709373600000,'data':[{'id':'3','v':'A','at':'2021-01-01','channel':'web'}]}")
        .ok();
    table.pull("incremental", D2).ok();
    assertThat(table.lines("snapshot", "channel")).containsExactly("web", "web", "web");
  }

  @Test
  void withoutAChangeTimeYesterdayCannotFollowToday() {
    TestTable table = api.table();
    change(table, "CREATE TABLE %s AS SELECT 1 AS id UNION SELECT 2");
    table.pullsFrom("shop", ", 'zone': 'UTC'").pull("full", daysAgo(2)).ok();
    change(table, "DELETE FROM %s WHERE id = 2");
    assertThat(table.pull("incremental", daysAgo(0)).effect()).isEqualTo("0 0 1");
    table.pull("incremental", daysAgo(1)).refused(409, "source-has-moved-on");
  }

  @Test
  void aWatermarkEndsWithItsSourceOrItsChangeTime() {
    TestTable table = tracked(api, D1, "");
    change(table, "CREATE TABLE %s_new AS SELECT id, 'B' AS v, at FROM %s");
    String source = "'source': {'connection': 'shop', 'table': '" + table.name() + "_new'}";
    table.define(source + ", 'changedAt': ['at']").ok();
    assertThat(table.pull("incremental", D2).effect()).isEqualTo("0 3 0");
    change(
        table,
        "ALTER TABLE %s_new ADD edited date DEFAULT '2010-01-01';\nUPDATE %s_new SET v = 'C'");
    table.define(source + ", 'changedAt': ['edited'], 'exclude': ['edited']").ok();
    assertThat(table.pull("incremental", D3).effect()).isEqualTo("0 3 0");
  }

  @ParameterizedTest
  @CsvSource({
    "bigint, epoch-millis, 1577836800000, 1709373600000",
    "int, epoch-seconds, 1577836800, 1709373600",
    "int, yyyyMMdd, 20200101, 20240302",
    "char(10), yyyy/MM/dd, 2020/01/01, 2024/03/02"
  })
  void aFormattedChangeTimeIsFilteredInTheSource(
      String type, String format, String old, String changed) {
    TestTable table = api.table();
    change(
        table,
        "CREATE TABLE %s (id int, at "
            + type
            + ");\nINSERT INTO %s VALUES (1, '"
            + old
            + "'), (2, '"
            + changed
            + "')");
    table
        .pullsFrom(
            "shop", ", 'zone': 'UTC', 'changedAt': ['at'], 'formats': {'at': '" + format + "'}")
        .pull("full", D2)
        .ok();
    assertThat(table.lines("snapshot", "at").get(1)).startsWith(D2);
    assertThat(table.pull("incremental", D3).json().at("/rows/read").asInt()).isEqualTo(1);
  }

  @Test
  void anInvisibleColumnIsRead() {
    TestTable table = api.table();
    change(
        table,
        "CREATE TABLE %s (id int, tier char(4) INVISIBLE);\n"
            + "INSERT INTO %s (id, tier) VALUES (1, 'gold')");
    table.pullsFrom("shop", "").pull("full", D1).ok();
    assertThat(table.lines("snapshot", "tier")).containsExactly("gold");
  }

  @Test
  void aFileThatIsImportedTakesItsSourcesTypes() {
    TestTable table = api.table();
    change(
        table,
        "CREATE TABLE %s (id int, price decimal(6,2), born date);\n"
            + "INSERT INTO %s VALUES (1, 1200.5, '2024-01-31')");
    table
        .pullsFrom("shop", ", 'zone': 'UTC'")
        .csv("import", "id,price,born,start_date,end_date\n1,\"1,200.5\",31 Jan 2024,2024-03-01,\n")
        .ok();
    assertThat(table.pull("full", daysAgo(0)).counts()).isEqualTo("0 0 0 1");
  }

  @Test
  void aRetryDoesNotLoseALateCommitWithAnOlderTime() {
    TestTable table = tracked(api, D1, "");
    for (String row :
        List.of("v = 'B', at = '2024-03-02 10:00:05'", "v = 'C', at = '2024-03-02 10:00:03'")) {
      change(table, "UPDATE %s SET " + row + " WHERE id = 1");
      table.pull("incremental", D2).ok();
    }
    table.pull("incremental", D3).ok();
    assertThat(table.lines("snapshot", "v")).containsExactly("C", "A", "A");
  }

  @Test
  void aNewColumnIsReadAgainWhenThePullThatReadItHasGone() {
    TestTable table = tracked(api, D1, "");
    change(table, "ALTER TABLE %s ADD channel char(3) DEFAULT 'web'");
    table.pull("incremental", D2).ok();
    assertThat(table.pull("incremental", D2 + "&replace=true").effect()).isEqualTo("0 0 0");
    table.pull("incremental", D3).ok();
    table.revert(D2 + "?force=only-copy").ok();
    table.pull("incremental", D4).ok();
    assertThat(table.lines("snapshot", "channel")).containsExactly("web", "web", "web");
  }

  @Test
  void revertingABackfillLeavesTheRowsOfALaterPull() {
    TestTable table = tracked(api, D1, "");
    change(table, "UPDATE %s SET v = 'B', at = '2024-03-02' WHERE id = 1");
    table.pull("incremental", D4).ok();
    table.pull("incremental", D3).ok();
    table.revert(D3).ok();
    assertThat(table.lines("history/1", "v", "start_date")).containsExactly("A " + D1, "B " + D2);
  }

  @Test
  void textIsReadTheSameWayInEveryPull() {
    TestTable table = api.table();
    change(
        table,
        "CREATE TABLE %s (id char(10), v text, at date);\n"
            + "INSERT INTO %s VALUES ('31.01.2024', '3,5', '2020-01-01'), ('15.02.2024', '7',"
            + " '2021-01-01')");
    table
        .pullsFrom(
            "shop",
            ", 'zone': 'UTC', 'changedAt': ['at'], 'columns': {'id': 'date', 'v': 'decimal(9,2)'}")
        .pull("full", daysAgo(2))
        .ok();
    assertThat(table.pull("incremental", daysAgo(1)).effect()).isEqualTo("0 0 0");
    change(table, "UPDATE %s SET v = '1.200', at = '" + daysAgo(0) + "' WHERE v = '7'");
    table.pull("incremental", daysAgo(0)).refused(422, "bad-value", "'1.200'", "'formats'");
  }
}
