package io.zipper.support;

import static io.zipper.support.Rows.row;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.zipper.source.file.JsonFile;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;

/** Makes seeded random writes to a table and to the {@link Model}, and compares them after each. */
public final class RandomWalk {
  private static final int DATES = 9;
  private static final int KEYS = 6;
  private static final List<List<String>> OVERWRITES =
      List.of(List.of(), List.of("b"), List.of("b"), List.of("a", "c"), List.of());
  private static final List<List<String>> ORIGINALS =
      List.of(List.of(), List.of("c"), List.of(), List.of(), List.of("b"));

  private static final List<List<String>> UNTRACKED =
      List.of(List.of(), List.of(), List.of("c"), List.of("b"), List.of("c"));

  private final Random random;
  private final long seed;
  private final Database source = Servers.mySql();
  private final Model model = new Model();
  private final TestTable table;
  private int policy;
  private int clock;

  public RandomWalk(Api api, long seed) {
    this.random = new Random(seed * 7919);
    this.seed = seed;
    this.table = api.table();
    this.policy = (int) (seed % OVERWRITES.size());
    source.run(
        "CREATE TABLE " + table.name() + " (id int, a text, b text, c text, op text, at datetime)");
    define();
  }

  public void take(int steps) {
    for (int step = 0; step < steps; step++) {
      // Half of the writes move forward, as most real ones do, and the rest land anywhere.
      String date =
          "2024-03-0"
              + (random.nextBoolean() ? Math.min(++clock, DATES) : 1 + random.nextInt(DATES));
      String action =
          pick(
              "full",
              "full",
              "pull",
              "pull",
              "overlay",
              "overlay",
              "overlay",
              "replace",
              "revert",
              "policy",
              "catch-up");
      act(action, date);
      compare("step %d: %s %s".formatted(step, action, date));
    }
    table.post("verify").ok();
  }

  /** Lays several batches over each date before it moves on, as a stream of changes does. */
  public void stream(int dates, int batchesEach) {
    for (int step = 0; step < dates * batchesEach; step++) {
      String date = "2024-03-0" + (1 + step / batchesEach);
      Map<Integer, Map<String, Object>> rows = someRows();
      JsonNode preview = table.incremental(date + "&dryRun=true", sent(rows, null)).ok().json();
      List<String> before = table.lines("snapshot", "id");
      Reply run = table.incremental(date, sent(rows, null));
      assertThat(run.ok().json().get("effect")).isEqualTo(preview.get("effect"));
      assertThat(run.json().get("effect").valueStream().mapToInt(JsonNode::asInt).sum())
          .isEqualTo(preview.get("sample").size());
      if (random.nextBoolean()) {
        Reply retry = table.incremental(date, sent(rows, null));
        assertThat(retry.counts()).as("a retry").isEqualTo(run.counts());
        assertThat(retry.effect()).isEqualTo("0 0 0");
      }
      model.overlay(date, rows);
      compare("step %d: stream %s".formatted(step, date));
      List<String> expected = new ArrayList<>(before);
      for (JsonNode change : preview.get("sample")) {
        String key = change.get("key").get(0).asString();
        assertThat(expected.remove(key))
            .isNotEqualTo(change.get("change").asString().equals("inserted"));
        if (!change.get("change").asString().equals("deleted")) {
          expected.add(key);
        }
      }
      assertThat(table.lines("snapshot", "id")).containsExactlyInAnyOrderElementsOf(expected);
    }
    table.post("verify").ok();
  }

  private void compare(String after) {
    List<JsonNode> versions =
        model.versions(OVERWRITES.get(policy), ORIGINALS.get(policy), UNTRACKED.get(policy));
    assertThat(table.rows("versions")).as("seed %d, %s", seed, after).isEqualTo(versions);
    JsonNode described = table.api().get(table.path()).json();
    assertThat(described.get("versions").asInt()).isEqualTo(versions.size());
    assertThat(described.get("keys").asLong())
        .isEqualTo(
            versions.stream()
                .filter(row -> row.get("end_date").asString().equals("9999-12-31"))
                .count());
  }

  private void act(String action, String date) {
    Map<Integer, Map<String, Object>> rows = someRows();
    switch (action) {
      case "full" -> {
        table.full(date + "&replace=true&force=only-copy", sent(rows, null)).ok();
        model.full(date, rows, Set.of());
      }
      case "pull" -> pull(date, rows);
      case "overlay", "replace" -> {
        table
            .incremental(
                date + "&force=only-copy&replace=" + action.equals("replace"), sent(rows, null))
            .ok();
        if (action.equals("replace")) {
          model.revert(date);
        }
        model.overlay(date, rows);
      }
      case "revert" -> table.revert(date + "?force=only-copy").is(model.revert(date) ? 200 : 404);
      case "policy" -> {
        policy = random.nextInt(OVERWRITES.size());
        define();
      }
      default -> catchUp(date, rows);
    }
  }

  private void pull(String date, Map<Integer, Map<String, Object>> rows) {
    Set<Integer> deferred =
        rows.keySet().stream().filter(key -> random.nextInt(3) == 0).collect(Collectors.toSet());
    // A table's first columns come from a row that puts a key.
    deferred.remove(rows.keySet().iterator().next());
    source.run(
        "DELETE FROM %s;\nINSERT INTO %s VALUES %s"
            .formatted(
                table.name(),
                table.name(),
                sent(rows, null).stream()
                    .map(
                        row ->
                            "(%s, '%s', nullif('%s', 'null'), nullif('%s', 'null'), '%s', %s)"
                                .formatted(
                                    row.get("id"),
                                    row.get("a"),
                                    row.get("b"),
                                    row.get("c"),
                                    row.get("op"),
                                    deferred.contains(row.get("id")) ? "'2025-01-01'" : "NULL"))
                    .collect(joining(", "))));
    table.pull("full", date + "&replace=true&force=source-has-moved-on&force=only-copy").ok();
    rows.keySet().removeAll(deferred);
    model.full(date, rows, deferred);
  }

  /**
   * Each date's rows are stamped with its start, so only their arrival orders them against others.
   */
  private void catchUp(String date, Map<Integer, Map<String, Object>> rows) {
    String middle = LocalDate.parse(date).plusDays(1).toString();
    String last = LocalDate.parse(date).plusDays(2).toString();
    Map<Integer, Map<String, Object>> later = someRows();
    List<Map<String, Object>> file = new ArrayList<>(sent(later, last));
    file.addAll(sent(rows, date));
    table
        .post(
            "loads/incremental?from=" + date + "&to=" + last,
            "application/json",
            JsonFile.MAPPER.writeValueAsBytes(file))
        .ok();
    model.overlay(date, rows);
    model.overlay(middle, Map.of());
    model.overlay(last, later);
  }

  private Map<Integer, Map<String, Object>> someRows() {
    Map<Integer, Map<String, Object>> rows = new LinkedHashMap<>();
    for (int key : random.ints(1 + random.nextInt(KEYS + 2), 0, KEYS).distinct().toArray()) {
      boolean deletes = !rows.isEmpty() && random.nextInt(5) == 0;
      rows.put(
          key,
          deletes
              ? null
              : row(
                  "id",
                  key,
                  "a",
                  pick("x", "x", "y"),
                  "b",
                  pick("p", "p", "q", null),
                  "c",
                  pick("m", "n", null)));
    }
    return rows;
  }

  private static List<Map<String, Object>> sent(
      Map<Integer, Map<String, Object>> rows, String changedAt) {
    List<Map<String, Object>> sent = new ArrayList<>();
    rows.forEach(
        (key, row) -> {
          Map<String, Object> full = row == null ? row("id", key) : new LinkedHashMap<>(row);
          full.putAll(row("op", row == null ? "D" : "U", "at", changedAt));
          sent.add(full);
        });
    return sent;
  }

  private void define() {
    table
        .define(
            """
            'source': {'connection': 'shop', 'table': '%s'}, 'changedAt': ['at'], 'exclude': ['op', 'at'],
            'deletedWhen': {'column': 'op', 'equals': 'D'}, 'overwrite': %s, 'original': %s, 'untracked': %s\
            """
                .formatted(
                    table.name(),
                    JsonFile.MAPPER.writeValueAsString(OVERWRITES.get(policy)),
                    JsonFile.MAPPER.writeValueAsString(ORIGINALS.get(policy)),
                    JsonFile.MAPPER.writeValueAsString(UNTRACKED.get(policy))))
        .ok();
  }

  private String pick(String... choices) {
    return choices[random.nextInt(choices.length)];
  }
}
