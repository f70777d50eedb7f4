package io.zipper.follow;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.zipper.support.OwnServer;
import io.zipper.support.Servers;
import io.zipper.support.TestTable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Following on MariaDB or, with {@code -Dmysqld}, on MySQL. */
class MySqlFollowTest extends FollowContract {
  @Override
  OwnServer startServer() {
    return Servers.ownMySql();
  }

  @Override
  void expireLog() {
    source.run("FLUSH BINARY LOGS");
    String last = source.lines("SHOW BINARY LOGS").getLast().split(" ", 2)[0];
    // The server keeps a file until its readers have gone and its transactions are on disk.
    await()
        .atMost(Duration.ofMinutes(1))
        .until(() -> {
          source.run("PURGE BINARY LOGS TO '" + last + "'");
          return source.lines("SHOW BINARY LOGS").size() == 1;
        });
  }

  private boolean is(String version) {
    return source.lines("SELECT version()").getFirst().matches(version);
  }

  @Test
  void aRefusalNamesTheStatementThatMendsIt() {
    TestTable table = created("CREATE TABLE @ (id int PRIMARY KEY) ENGINE = MyISAM");
    source.run("CREATE USER weak@localhost IDENTIFIED BY 'weak'");
    source.run("GRANT INSERT ON shop.* TO weak@localhost");
    source.run("SET GLOBAL binlog_row_image = 'MINIMAL'");
    assertThat(String.join("\n", mendUntilFollowed(table)))
        .contains("binlog_row_image", "GRANT SELECT", "InnoDB", "GRANT REPLICATION SLAVE");
    run(table, "INSERT INTO @ VALUES (1)");
    table.agreesWith(source, "id");
    created("CREATE VIEW @ AS SELECT 1 AS id")
        .follow("shop", "")
        .refused(422, "cannot-follow", "view");
  }

  @Test
  void textsAndTimesOfEveryKindAreTheSameByLogAsByPull() {
    List<String> cases =
        new ArrayList<>(
            List.of(
                "varchar(9) charset latin1|x'81908d9d80ff'",
                "varchar(9) charset gbk|'拉链表·—'",
                "char(9) charset big5|'拉鏈表'",
                "varchar(9) charset utf16|'é😀'",
                "char(3) charset ucs2|'é'",
                "char(100)|'wide'",
                "time(1)|'-00:00:00.5'",
                "time(4)|'-01:02:03.0004'",
                "time(6)|'-00:00:00.000001'",
                "time|'-838:59:59'",
                "timestamp(3) null|'1991-07-01 12:00:00.5'",
                "decimal(30,10)|-0.0000000001",
                "mediumint|-1",
                "enum('a\\\\b','c\\nd')|2",
                "enum('a')|'none'",
                "set('x','y')|''",
                "varchar(300)|repeat('é', 300)"));
    cases.addAll(
        is(".*MariaDB.*")
            ? List.of(
                "uuid|'123e4567-e89b-12d3-a456-426655440000'",
                "inet4|'192.0.2.0'",
                "inet6|'2001:db8:0:1:0:0:ff:0'",
                "inet6|'::ffff:192.0.2.1'",
                "inet6|'::1'",
                "inet6|'::'",
                "inet6|'1:0:2:3:4:5:6:7'")
            : List.of(
                "text charset gb18030|'拉链😀'",
                "json|json_array(timestamp '2024-01-31 10:00:00', time '-10:00:00.5', x'00ff')"));
    assertSameAsPulled(
        cases.stream().map(one -> one.split("\\|", 2)[0]).toList(),
        cases.stream().map(one -> one.split("\\|", 2)[1]).toList());
  }

  @Test
  void cascadesAreInTheHistoryByTheNextSync() {
    TestTable table =
        followed(
            "CREATE TABLE @_a (id int PRIMARY KEY, v int); CREATE TABLE @_b (id int PRIMARY KEY, a"
                + " int, FOREIGN KEY (a) REFERENCES @_a (id) ON DELETE CASCADE); CREATE TABLE @ (id"
                + " int PRIMARY KEY, b int, FOREIGN KEY (b) REFERENCES @_b (id) ON DELETE CASCADE"
                + " ON UPDATE SET NULL); INSERT INTO @_a VALUES (1, 0), (2, 0); INSERT INTO @_b"
                + " VALUES (1, 1), (2, 2); INSERT INTO @ VALUES (1, 1), (2, 2)",
            ", 'grain': 'second'");
    run(table, "DO sleep(1); DELETE FROM @_a WHERE id = 1");
    String date =
        source.lines("SELECT date_format(utc_timestamp(), '%Y-%m-%dT%H:%i:%s')").getFirst();
    await().until(() -> table.get("loads/" + date).status() == 200);
    assertThat(table.lines("snapshot?date=" + date, "id")).containsExactly("2");
    run(table, "UPDATE @_b SET id = 3");
    table.agreesWith(source, "id", "b");
  }

  @Test
  void onlyWhatWasCommittedCounts() {
    TestTable before = twoRows("");
    run(
        before,
        "CREATE TABLE @_log (n int) ENGINE = MyISAM; BEGIN; UPDATE @ SET v = 'C' WHERE id = 1;"
            + " SAVEPOINT s; UPDATE @ SET v = 'undone'; INSERT INTO @_log VALUES (1); ROLLBACK TO"
            + " s; COMMIT");
    run(
        before,
        "XA START 'no'; UPDATE @ SET v = 'undone'; XA END 'no'; XA PREPARE 'no'; XA ROLLBACK 'no'");
    run(
        before,
        "XA START 'late'; UPDATE @ SET v = 'D' WHERE id = 2; XA END 'late'; XA PREPARE 'late'");
    run(before, "UPDATE @ SET v = 'E' WHERE id = 1");
    before.agreesWith(source, "id", "v");
    TestTable table = runUnseen(before, () -> run(before, "XA COMMIT 'late'"));
    table.agreesWith(source, "id", "v");
    assertThat(table.changes("v")).containsExactly("put C", "put E", "put D");
  }

  @Test
  void aSessionsOwnSettingsLoseNoRow() {
    TestTable table =
        followed(
            "CREATE TABLE @ (id int PRIMARY KEY, v text, n int); INSERT INTO @ VALUES (1, 'A', 1)",
            "");
    if (!is("5.*")) {
      String packing =
          is(".*MariaDB.*")
              ? "SET GLOBAL log_bin_compress = %d"
              : "SET binlog_transaction_compression = %d";
      run(
          table,
          packing.formatted(1)
              + "; UPDATE @ SET v = repeat('B', 999); ALTER TABLE @ ADD w int /* %s */; UPDATE @ SET w = 1; "
                  .formatted("long ".repeat(99))
              + packing.formatted(0));
      table.agreesWith(source, "v", "w");
      assertThat(table.changes()).hasSize(2);
    }
    run(table, "SET binlog_format = STATEMENT; UPDATE @ SET n = 2");
    table.agreesWith(source, "v", "n");
    run(table, "SET binlog_row_image = MINIMAL; UPDATE @ SET n = 3");
    table.agreesWith(source, "v", "n");
    run(table, "SET sql_log_bin = 0; ALTER TABLE @ ADD unlogged int DEFAULT 4");
    table.agreesWith(source, "n", "unlogged");
    assertThat(runsOf(table).toString()).contains("binlog_format=STATEMENT", "binlog_row_image");
  }
}
