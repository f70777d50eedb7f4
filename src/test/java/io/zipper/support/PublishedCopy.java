package io.zipper.support;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import tools.jackson.databind.JsonNode;

/** A table's copy, as another client of its database reads it. */
public final class PublishedCopy {
  private final TestTable table;
  private final String connection;
  private final Database target;
  private final String name;
  private final Set<List<String>> commits = ConcurrentHashMap.newKeySet();

  public PublishedCopy(TestTable table, String connection, Database target, String name) {
    this.name = name;
    this.table = table;
    this.connection = connection;
    this.target = target;
  }

  /** The field of a definition that publishes it. */
  public String field() {
    return "'publish': {'connection': '" + connection + "', 'table': '" + name + "'}";
  }

  public JsonNode status() {
    return table.api().get(table.path()).json().get("published");
  }

  public void awaitCurrent() {
    await()
        .atMost(Duration.ofMinutes(1))
        .pollDelay(Duration.ZERO)
        .until(() -> status().get("current").asBoolean());
  }

  /** Asserts that it has the rows and columns of /versions, and its view the open ones. */
  public void assertAgrees(String when) {
    if (table.api().get(table.path()).json().get("columns").isEmpty()) {
      assertThat(exists() ? read("") : List.of()).as(when).isEmpty();
      return;
    }
    assertThat(read("")).as(when).containsExactlyInAnyOrderElementsOf(answered("versions"));
    assertThat(read("_current")).as(when).containsExactlyInAnyOrderElementsOf(answered("snapshot"));
  }

  /** Notes what it shows after a step of a random walk. */
  void noteCommit() {
    if (exists()) {
      commits.add(moment());
    }
  }

  private boolean exists() {
    return !target
        .lines("SELECT 1 FROM information_schema.tables WHERE table_name = '" + name + "'")
        .isEmpty();
  }

  private List<Map<String, String>> answered(String query) {
    return table.rows(query).stream()
        .map(row ->
            row.propertyStream()
                .collect(
                    toMap(
                        Map.Entry::getKey,
                        cell -> cell.getValue().isNull() ? "NULL" : cell.getValue().asString())))
        .toList();
  }

  private List<Map<String, String>> read(String suffix) {
    try (Connection client = target.connect();
        Statement statement = client.createStatement();
        ResultSet result = statement.executeQuery("SELECT * FROM " + name + suffix)) {
      List<Map<String, String>> rows = new ArrayList<>();
      while (result.next()) {
        Map<String, String> row = new HashMap<>();
        for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
          byte[] text = result.getBytes(i);
          row.put(
              result.getMetaData().getColumnLabel(i),
              text == null ? "NULL" : new String(text, UTF_8));
        }
        assertThat(UUID.fromString(row.remove("version_id")).version()).isEqualTo(8);
        assertThat(row.remove("is_current")).isNotNull();
        rows.add(row);
      }
      return rows;
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  /** What one statement sees of the columns that a random walk never renames. */
  private List<String> moment() {
    return target.lines("SELECT version_id, end_date, b, c FROM " + name + " ORDER BY 1");
  }

  /**
   * Reads it over and over during the work, and asserts that each reading was one that was
   * compared.
   */
  public void assertNoMixDuring(Runnable work) {
    Set<List<String>> seen = ConcurrentHashMap.newKeySet();
    CompletableFuture<Void> working =
        CompletableFuture.runAsync(work, task -> Thread.ofPlatform().start(task));
    while (!working.isDone()) {
      if (!commits.isEmpty()) {
        seen.add(moment());
      }
      LockSupport.parkNanos(Duration.ofMillis(10).toNanos());
    }
    working.join();
    assertThat(seen).hasSizeGreaterThan(3).isSubsetOf(commits);
  }
}
