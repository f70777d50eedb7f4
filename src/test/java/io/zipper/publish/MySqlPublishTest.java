package io.zipper.publish;

import static io.zipper.support.Rows.D1;
import static io.zipper.support.Rows.row;
import static org.assertj.core.api.Assertions.assertThat;

import io.zipper.support.Database;
import io.zipper.support.Servers;
import io.zipper.support.TestTable;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Copies in MySQL or MariaDB. */
class MySqlPublishTest extends PublishContract {
  @Override
  Database target() {
    return Servers.mySql();
  }

  @Override
  String lock(String table) {
    return "LOCK TABLES " + table + " READ";
  }

  @Override
  String dump(String table) {
    target.run("CREATE TABLE %s_dump AS SELECT * FROM %s".replace("%s", table));
    return target.lines("SHOW CREATE TABLE " + table).getFirst().substring(table.length())
        + ";\nINSERT INTO %s SELECT * FROM %s_dump".replace("%s", table);
  }

  @Test
  void oneKeysHistoryUsesAnIndex() {
    TestTable table = published("");
    table.full(D1, IntStream.range(0, 500).mapToObj(i -> row("id", "k" + i)).toList()).ok();
    assertThat(
            target.lines("EXPLAIN SELECT * FROM " + table.name() + " WHERE id = 'k7'").getFirst())
        .contains("ref by_key by_key");
  }
}
