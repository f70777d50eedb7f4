package io.zipper.support;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;

/**
 * Writes two tables of a real server at random: transactions, changes of key, rollbacks and DDL.
 * Each committed put has a number of its own, and each transaction leaves the sum of {@code n} at
 * zero.
 */
public final class RandomSource {
  private static final int KEYS = 40;

  private final Database source;
  private final List<String> tables;
  private final Random random;
  private final Map<String, List<Long>> puts = new HashMap<>();
  private final Map<String, List<String>> extras = new HashMap<>();
  private long serial;

  public RandomSource(Database source, List<String> tables, long seed) {
    this.source = source;
    this.tables = tables;
    this.random = new Random(seed);
    for (String table : tables) {
      source.run(
          "CREATE TABLE %s (id int PRIMARY KEY, n int, serial bigint, note varchar(9));\nINSERT INTO %1$s VALUES (-1, 0, 0, 'balance')"
              .formatted(table));
      puts.put(table, new ArrayList<>());
      extras.put(table, new ArrayList<>());
    }
  }

  /** A burst of writes. The server must stay up during it. */
  public synchronized void write() {
    try (Connection connection = source.connect();
        Statement statement = connection.createStatement()) {
      if (random.nextInt(6) == 0) {
        alter(statement, tables.get(random.nextInt(tables.size())));
      }
      connection.setAutoCommit(false);
      for (int transactions = 1 + random.nextInt(8); transactions > 0; transactions--) {
        Map<Long, String> written = transaction(statement);
        if (random.nextInt(5) == 0) {
          connection.rollback();
        } else {
          connection.commit();
          written.forEach((number, table) -> puts.get(table).add(number));
        }
      }
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  private Map<Long, String> transaction(Statement statement) throws SQLException {
    Map<Long, String> written = new HashMap<>();
    for (int side = 0; side < 2; side++) {
      String table = tables.get(side);
      statement.execute(
          "UPDATE %s SET n = n + %d, serial = %d WHERE id = -1"
              .formatted(table, 2 * side - 1, ++serial));
      written.put(serial, table);
      for (int changes = random.nextInt(4); changes > 0; changes--) {
        int key = random.nextInt(KEYS);
        int other = random.nextInt(KEYS);
        List<String> keys = Database.lines(statement.getConnection(), "SELECT id FROM " + table);
        String extra =
            extras.get(table).stream()
                .filter(_ -> random.nextBoolean())
                .map(column -> ", " + column + " = " + other)
                .collect(joining());
        if (!keys.contains("" + key)) {
          statement.execute(
              "INSERT INTO %s (id, n, serial) VALUES (%d, 0, %d)".formatted(table, key, ++serial));
        } else if (random.nextInt(4) == 0) {
          statement.execute("DELETE FROM %s WHERE id = %d".formatted(table, key));
          continue;
        } else {
          statement.execute(
              "UPDATE %s SET id = %d, serial = %d, note = 'é,\"%2$d'%s WHERE id = %d"
                  .formatted(table, keys.contains("" + other) ? key : other, ++serial, extra, key));
        }
        written.put(serial, table);
      }
    }
    return written;
  }

  private void alter(Statement statement, String table) throws SQLException {
    List<String> columns = extras.get(table);
    String fresh = "x" + ++serial;
    String clause;
    if (columns.size() < 2) {
      clause =
          "ADD %s int DEFAULT %d%s"
              .formatted(
                  fresh,
                  random.nextInt(9),
                  source.isPostgres() || random.nextBoolean() ? "" : " AFTER id");
      columns.add(fresh);
    } else {
      String old = columns.remove(random.nextInt(columns.size()));
      int kind = random.nextInt(3);
      clause =
          switch (kind) {
            case 0 -> "DROP COLUMN " + old;
            case 1 ->
                (source.isPostgres() ? "RENAME %s TO %s" : "CHANGE %s %s bigint FIRST")
                    .formatted(old, fresh);
            default ->
                (source.isPostgres() ? "ALTER %s TYPE bigint" : "MODIFY %s bigint").formatted(old);
          };
      columns.addAll(List.of(List.<String>of(), List.of(fresh), List.of(old)).get(kind));
    }
    statement.execute("ALTER TABLE " + table + " " + clause);
  }

  /** Asserts that no reader sees a part of a transaction. */
  public void checkBalance(Api api) {
    String sum =
        "SELECT (SELECT sum(n) FROM %s_current) + (SELECT sum(n) FROM %s_current) AS total"
            .formatted(tables.get(0), tables.get(1));
    assertThat(Rows.lines(api.sql(sum).rows(), "total")).containsExactly("0");
  }

  /** Asserts that the current rows are the source's, and that the journal has each put once. */
  public synchronized void checkHistory(Api api) {
    for (String name : tables) {
      TestTable table = new TestTable(api, name);
      table.agreesWith(
          source,
          Stream.concat(Stream.of("id", "n", "serial", "note"), extras.get(name).stream())
              .toArray(String[]::new));
      assertThat(
              table.changes("serial").stream()
                  .filter(change -> change.startsWith("put"))
                  .map(change -> Long.valueOf(change.substring(4)))
                  .sorted()
                  .toList())
          .isEqualTo(puts.get(name).stream().sorted().toList());
      table.post("verify").ok();
    }
  }
}
