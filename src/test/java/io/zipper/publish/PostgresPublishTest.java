package io.zipper.publish;

import static io.zipper.support.Rows.D1;
import static io.zipper.support.Rows.D2;
import static io.zipper.support.Rows.many;
import static io.zipper.support.Rows.row;
import static org.assertj.core.api.Assertions.assertThat;

import io.zipper.support.Database;
import io.zipper.support.Servers;
import io.zipper.support.TestTable;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** Copies in PostgreSQL. */
class PostgresPublishTest extends PublishContract {
  @Override
  Database target() {
    return Servers.postgres();
  }

  @Override
  String lock(String table) {
    return "LOCK TABLE " + table + " IN SHARE MODE";
  }

  @Override
  String dump(String table) {
    target.run("CREATE TABLE %s_dump AS SELECT * FROM %s".replace("%s", table));
    String comment = target.lines("SELECT obj_description('" + table + "'::regclass)").getFirst();
    return ("CREATE TABLE %s AS SELECT * FROM %s_dump;\nCOMMENT ON TABLE %s IS '" + comment + "'")
        .replace("%s", table);
  }

  @Test
  void oneKeysHistoryUsesAnIndex() {
    TestTable table = published("");
    table.full(D1, many(5_000, "A")).ok();
    assertThat(target.lines("EXPLAIN SELECT * FROM " + table.name() + " WHERE id = 7").getFirst())
        .contains("Index Scan");
  }

  @Test
  void aUsersViewOnTheCopyOutlastsNewColumnsAndARebuild() {
    TestTable table = published("");
    table.full(D1, many(2, "A")).ok();
    target.run("CREATE VIEW %s_model AS SELECT id, v FROM %s_current".replace("%s", table.name()));
    table
        .full(D2, List.of(row("id", 0, "v", "B", "more", 1), row("id", 1, "v", "B", "more", 2)))
        .ok();
    table.define(publishing("'overwrite': ['v']")).ok();
    assertThat(target.lines("SELECT * FROM " + table.name() + "_model ORDER BY 1"))
        .containsExactly("0 B", "1 B");
  }

  @Test
  void aReaderOfTheViewKeepsItsGrantAndMeetsNoDeadlockAsColumnsChange() throws SQLException {
    TestTable table = published("'columns': {'id': 'int'}");
    table.full(D1, many(2, "A")).ok();
    target.run("CREATE USER %s;\nGRANT SELECT ON %s_current TO %s".replace("%s", table.name()));
    CompletableFuture<Void> changes =
        CompletableFuture.runAsync(() -> {
          Map<String, Object> row = row("id", 0, "v", "A");
          for (int day = 2; day <= 6; day++) {
            row.put("more" + day, day);
            table.incremental("2024-03-0" + day, List.of(row)).ok();
          }
          table.define(publishing("'columns': {'id': 'bigint'}")).ok();
        });
    try (Connection reader = new Database(target.url(), table.name(), "").connect()) {
      for (boolean last = false; !last; ) {
        last = changes.isDone();
        assertThat(Database.lines(reader, "SELECT count(*) FROM " + table.name() + "_current"))
            .containsExactly("2");
      }
    }
    changes.join();
  }

  @Test
  void aNameThatWouldBeCutIsAnError() {
    published("")
        .full(D1, List.of(row("id", 1, "n".repeat(64), 2)))
        .refused(502, "publish-failed", "63 bytes", "'renamed'");
  }
}
