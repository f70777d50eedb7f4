package io.zipper.follow;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.zipper.support.OwnServer;
import io.zipper.support.Servers;
import io.zipper.support.TestTable;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Following on PostgreSQL. */
class PostgresFollowTest extends FollowContract {
  private static final String LARGE =
      "(SELECT string_agg(md5(i::text), '%s') FROM generate_series(1, 500) i)";

  @Override
  OwnServer startServer() {
    return Servers.ownPostgres();
  }

  @Override
  void expireLog() {
    await()
        .ignoreExceptions()
        .until(() ->
            source
                    .lines(
                        "SELECT pg_replication_slot_advance(slot_name, pg_current_wal_lsn()) FROM"
                            + " pg_replication_slots")
                    .size()
                == 1);
  }

  @Test
  void aRefusalNamesTheStatementThatMendsIt() {
    TestTable table =
        created(
            "CREATE UNLOGGED TABLE @ (id int); INSERT INTO @ VALUES (1); CREATE ROLE weak LOGIN");
    assertThat(String.join("\n", mendUntilFollowed(table)))
        .contains(
            "REPLICATION",
            "GRANT SELECT",
            "SET LOGGED",
            "REPLICA IDENTITY FULL",
            "CREATE PUBLICATION");
    run(table, "UPDATE @ SET id = 2");
    table.agreesWith(source, "id");

    TestTable computed =
        created(
            "CREATE TABLE @ (id int PRIMARY KEY, twice int GENERATED ALWAYS AS (id * 2) STORED)");
    computed.follow("shop", "").refused(422, "cannot-follow", "'twice'", "exclude");
    computed.follow("shop", ", 'exclude': 'twice'").is(201);
    run(computed, "INSERT INTO @ VALUES (1)");
    computed.agreesWith(source, "id");
  }

  @Test
  void domainsAndRangesAreTheSameByLogAsByPull() {
    source.run("CREATE DOMAIN price AS numeric(8,2)");
    assertSameAsPulled(
        List.of("price", "timestamptz[]", "text"),
        List.of("1.5", "'{2024-01-01 20:00:00.5+00}'", "''"));
  }

  @Test
  void aLargeValueThatIsNotSentAgainFollowsItsRow() {
    TestTable table =
        followed(
            "CREATE TABLE @ (id int PRIMARY KEY, n int, body text, gone int); INSERT INTO @ VALUES (1, 0, %s, 0), (2, 0, %s, 0)"
                .formatted(LARGE.formatted("a"), LARGE.formatted("b")),
            ", 'deletedWhen': {'column': 'gone', 'equals': '1'}");
    run(
        table,
        "BEGIN; UPDATE @ SET n = 1; UPDATE @ SET id = 3 WHERE id = 1; UPDATE @ SET id = 1 WHERE id"
            + " = 2; UPDATE @ SET id = 2 WHERE id = 3; "
            + "INSERT INTO @ VALUES (4, 0, %s, 0); UPDATE @ SET n = 2; COMMIT"
                .formatted(LARGE.formatted("c")));
    table.agreesWith(source, "id", "n", "body");
    assertThat(runsOf(table)).hasSize(1);

    run(table, "UPDATE @ SET gone = 1 WHERE id = 4");
    table.sync().ok();
    run(table, "UPDATE @ SET gone = 0 WHERE id = 4");
    table.agreesWith(source, "id", "n", "body");
  }

  @Test
  void aWriteThatWasOpenBeforeTheTableWasPublishedIsNotLost() throws SQLException {
    twoRows("");
    TestTable table = created("CREATE TABLE @ (id int PRIMARY KEY)");
    try (Connection open = source.connect();
        Statement write = open.createStatement()) {
      open.setAutoCommit(false);
      write.execute("INSERT INTO " + table.name() + " VALUES (1)");
      table.follow("shop", "").is(201);
      await()
          .until(() ->
              source.lines("SELECT tablename FROM pg_publication_tables").contains(table.name()));
      run(table, "INSERT INTO @ VALUES (2)");
      open.commit();
    }
    table.agreesWith(source, "id");
  }

  @Test
  void aTableThatNeverStartsHoldsNoLog() {
    TestTable table =
        created(
            "CREATE TABLE @ AS SELECT 1 AS id, generate_series(1, 2) AS v; ALTER TABLE @ REPLICA"
                + " IDENTITY FULL");
    table.follow("shop", "").is(201);
    await().until(() -> table.following("state").asString().equals("stopped"));
    awaitAllConfirmed();
  }

  private void awaitAllConfirmed() {
    created("CREATE TABLE @ AS SELECT generate_series(1, 10000) AS n");
    String written = source.lines("SELECT pg_current_wal_lsn()").getFirst();
    String confirmed = "SELECT confirmed_flush_lsn >= '" + written + "' FROM pg_replication_slots";
    await().until(() -> source.lines(confirmed).equals(List.of("t")));
  }

  @Test
  void theSourceKeepsNothingThatIsNotNeeded() {
    TestTable table = twoRows("");
    awaitAllConfirmed();
    TestTable resumed = runUnseen(table, () -> run(table, "UPDATE @ SET v = 'C'"));
    resumed.agreesWith(source, "id", "v");
    assertThat(runsOf(resumed)).hasSize(1);

    run(table, "ALTER TABLE @ DROP CONSTRAINT @_pkey");
    await().ignoreExceptions().untilAsserted(() -> run(table, "UPDATE @ SET v = 'D'"));
    resumed.sync().refused(409, "follow-stopped", "REPLICA IDENTITY");
    dropTables();
    assertThat(source.lines("SELECT slot_name FROM pg_replication_slots")).isEmpty();
  }
}
