package io.zipper.contract;

import static io.zipper.support.Rows.D1;
import static io.zipper.support.Rows.D2;
import static io.zipper.support.Rows.D3;
import static io.zipper.support.Rows.D4;
import static io.zipper.support.Rows.row;
import static org.assertj.core.api.Assertions.assertThat;

import io.zipper.support.Servers;
import io.zipper.support.TestTable;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Pulls from a MySQL table that goes on changing. */
public interface PullContract extends Contract {

  /** A table whose source has keys 1 and 2, pulled in full for the first date. */
  private TestTable tracked() {
    TestTable table = api().table();
    change(table, "CREATE TABLE %s (id int PRIMARY KEY, v varchar(9), at datetime)");
    change(
        table, "INSERT INTO %s VALUES (1, 'A', '2024-03-01 08:00'), (2, 'A', '2024-03-01 08:00')");
    table.pullsFrom("shop", ", 'changedAt': ['at']");
    table.pull("incremental", D1).refused(409, "no-full-load");
    table.pull("full", D1).ok();
    return table;
  }

  private static void change(TestTable table, String statement) {
    Servers.mySql().run(statement.replace("%s", table.name()));
  }

  @Test
  default void aLateCommitAndASkippedDayLoseNothing() {
    TestTable table = tracked();
    table.pull("incremental", D2).ok();
    change(table, "UPDATE %s SET v = 'B', at = '2024-03-02 23:59:58' WHERE id = 1");
    assertThat(table.pull("incremental", D4).counts()).isEqualTo("0 1 0 1");
    assertThat(table.spans("id", "v")).containsExactly("1 A 1-4", "1 B 4-", "2 A 1-");
    assertThat(table.lines("journal", "id", "_date"))
        .as("captured rows are not stored again")
        .containsExactly("1 " + D4);
  }

  @Test
  default void thePresentIsNeverWrittenIntoThePast() {
    TestTable table = tracked();
    change(
        table,
        "UPDATE %s SET v = 'B', at = '2024-03-04 01:00' WHERE id = 1;\n"
            + "DELETE FROM %s WHERE id = 2");
    table.pull("full", D3).ok();
    assertThat(table.pull("full", D1).warnings()).contains("Nothing was changed");
    table.pull("full", D2).refused(409, "source-has-moved-on");
    assertThat(table.spans("id", "v")).containsExactly("1 A 1-", "2 A 1-3");
    table.incremental(D2, List.of(row("id", 1, "v", "late", "at", D2))).ok();
    assertThat(table.spans("id", "v"))
        .as("a backfill reaches past the pull that deferred its key")
        .containsExactly("1 A 1-2", "1 late 2-", "2 A 1-3");
  }

  @Test
  default void pullingAgainKeepsWhatTheSourceNoLongerShows() {
    TestTable table = tracked();
    change(table, "UPDATE %s SET v = 'B', at = '2024-03-02 12:00' WHERE id = 1");
    table.pull("full", D2).ok();
    change(
        table,
        "UPDATE %s SET v = 'C', at = '2024-03-03 01:00' WHERE id = 1;\n"
            + "DELETE FROM %s WHERE id = 2");
    table.pull("full", D2).ok();
    table.pull("incremental", D2).ok();
    table.pull("full", D3).ok();
    assertThat(table.spans("id", "v")).containsExactly("1 A 1-2", "1 B 2-3", "1 C 3-", "2 A 1-3");
  }

  @Test
  default void revertingAPulledDateRewindsTheWatermark() {
    TestTable table = tracked();
    change(
        table,
        "UPDATE %s SET v = 'B', at = '2024-03-02 12:00' WHERE id = 1;\n"
            + "UPDATE %s SET v = 'C', at = '2024-03-03 12:00' WHERE id = 2");
    table.post("loads/incremental?from=" + D2 + "&to=" + D3).ok();
    table.revert(D2).ok();
    table.pull("incremental", D4).ok();
    assertThat(table.spans("id", "v")).containsExactly("1 A 1-4", "1 B 4-", "2 A 1-3", "2 C 3-");
  }

  @Test
  default void aDatedSourceShowsAnyDate() {
    TestTable table = api().table();
    change(
        table,
        "CREATE TABLE %s (id int, v text, dt char(8));\n"
            + "INSERT INTO %s VALUES (1, 'A', '20240301'), (1, 'B', '20240302'), (1, 'B',"
            + " '20240303')");
    table
        .define(
            "'source': {'connection': 'shop', 'table': '" + table.name() + "', 'partition': 'dt'}")
        .ok();
    table.post("loads/incremental?from=" + D2 + "&to=" + D4).refused(409, "source-not-ready", D4);
    table.post("loads/incremental?from=" + D2 + "&to=" + D3).ok();
    table
        .define(
            "'source': {'connection': 'shop', 'dated': true, 'query': 'SELECT id, v FROM "
                + table.name()
                + " WHERE date(dt) = :date'}")
        .ok();
    table.pull("full", D4).refused(409, "source-not-ready");
    table.pull("full", D1).ok();
    assertThat(table.spans("v")).containsExactly("A 1-2", "B 2-");
  }
}
