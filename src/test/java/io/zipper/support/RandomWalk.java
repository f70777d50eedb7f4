package io.zipper.support;

import static io.zipper.support.Rows.lines;
import static io.zipper.support.Rows.row;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.zipper.source.file.JsonFile;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Makes seeded random writes to a table and to the {@link Model}, and compares them after each. */
public final class RandomWalk {

  private static final int DATES = 9;
  private static final int KEYS = 6;
  private static final List<String> KEY_TYPES = List.of("int", "bigint", "string");
  private static final List<Policies> POLICIES =
      List.of(
          new Policies(List.of(), List.of(), List.of()),
          new Policies(List.of("b"), List.of("c"), List.of()),
          new Policies(List.of("b"), List.of(), List.of("c")),
          new Policies(List.of("a", "c"), List.of(), List.of("b")),
          new Policies(List.of(), List.of("b"), List.of("c")));

  private final Random random;
  private final long seed;
  private final Database source = Servers.mySql();
  private final SourceLog log;
  private final TestTable table;
  private Model model = new Model();
  private Policies policies;
  private int keyType;
  private boolean renamed;
  private int clock;
  private PublishedCopy copy;

  /** Makes a write, which must commit. */
  private Consumer<Supplier<Reply>> writer = write -> write.get().ok();

  private record Policies(List<String> overwrite, List<String> original, List<String> untracked) {}

  /** What can be done to a table, and how often in a long walk. */
  private enum Action {
    FULL(4),
    EVENTS(7),
    OVERLAY(5),
    PULL(4),
    CATCH_UP(2),
    REPLACE(2),
    REVERT(3),
    POLICY(2),
    WIDEN_KEY(1),
    RENAME(1),
    ERASE(1),
    PURGE(1),
    IMPORT(1);

    private final int weight;

    Action(int weight) {
      this.weight = weight;
    }
  }

  public RandomWalk(Api api, long seed) {
    this.random = new Random(seed * 7919);
    this.seed = seed;
    this.table = api.table("'zone': 'UTC'");
    this.policies = POLICIES.get((int) (seed % POLICIES.size()));
    this.log = new SourceLog(random, DATES, KEYS, this::anyRow);
    source.run(
        "CREATE TABLE " + table.name() + " (id int, a text, b text, c text, op text, at datetime)");
    define();
  }

  public TestTable table() {
    return table;
  }

  /** From now on the table is published, and its copy is compared too. */
  public PublishedCopy publish(String connection, Database target) {
    copy = new PublishedCopy(table, connection, target, table.name() + "_copy");
    define();
    return copy;
  }

  /** Has each write made by one who may disturb it, and returns once the copy is current. */
  public void writeThrough(Consumer<Supplier<Reply>> disturber) {
    writer = disturber;
  }

  public void take(int steps) {
    List<Action> weighted =
        Stream.of(Action.values())
            .flatMap(action -> Collections.nCopies(action.weight, action).stream())
            .toList();
    take(random.ints(steps, 0, weighted.size()).mapToObj(weighted::get).toList());
  }

  /** Does each kind of write once, for a warehouse on which a long walk would take too long. */
  public void takeEach() {
    take(List.of(Action.values()));
  }

  private void take(List<Action> actions) {
    for (int step = 0; step < actions.size(); step++) {
      // Half of the writes move forward, as most real ones do, and the rest land anywhere.
      String date =
          "2024-03-0"
              + (random.nextBoolean() ? Math.min(++clock, DATES) : 1 + random.nextInt(DATES));
      act(
          actions.get(step),
          date.compareTo(model.purgedThrough()) > 0 ? date : dayAfter(model.purgedThrough()));
      compare("step %d: %s %s".formatted(step, actions.get(step), date));
    }
    table.post("verify").ok();
  }

  /** Lays several batches over each date before it moves on, as a stream of changes does. */
  public void stream(int dates, int batchesEach) {
    for (int step = 0; step < dates * batchesEach; step++) {
      String date = "2024-03-0" + (1 + step / batchesEach);
      Map<Integer, Map<String, Object>> rows = someRows(date);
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

  private List<Map<String, Object>> expected() {
    return model.versions(policies.overwrite(), policies.original(), policies.untracked());
  }

  private void compare(String after) {
    List<Map<String, Object>> expected = expected();
    List<JsonNode> versions = table.rows("versions");
    // The column d is there only while some batch has had it.
    versions.forEach(version -> version.asObject().putIfAbsent("d", null));
    assertThat(lines(versions, "id", renamed ? "a2" : "a", "b", "c", "d", "start_date", "end_date"))
        .as("seed %d, %s", seed, after)
        .isEqualTo(
            lines(
                expected.stream().<JsonNode>map(JsonFile.MAPPER::valueToTree).toList(),
                "id",
                "a",
                "b",
                "c",
                "d",
                "start_date",
                "end_date"));
    if (copy != null) {
      copy.assertAgrees("seed %d, %s".formatted(seed, after));
      copy.noteCommit();
    }
    JsonNode described = table.api().get(table.path()).json();
    assertThat(described.get("versions").asInt()).isEqualTo(expected.size());
    assertThat(described.get("keys").asLong())
        .isEqualTo(expected.stream().filter(row -> row.get("end_date").equals(Rows.OPEN)).count());
  }

  private void act(Action action, String date) {
    Map<Integer, Map<String, Object>> rows = someRows(date);
    switch (action) {
      case FULL -> {
        writer.accept(() -> table.full(date + "&replace=true&force=only-copy", sent(rows, null)));
        model.replace(date, rows, true);
      }
      case REPLACE -> {
        writer.accept(
            () -> table.incremental(date + "&replace=true&force=only-copy", sent(rows, null)));
        model.replace(date, rows, false);
      }
      case OVERLAY -> {
        writer.accept(() -> table.incremental(date, sent(rows, null)));
        model.overlay(date, rows);
      }
      case PULL -> pull(date, rows);
      case CATCH_UP -> catchUp(date, rows);
      case EVENTS -> post(log.someOf(date, random));
      case REVERT -> {
        if (model.revert(date)) {
          writer.accept(() -> table.revert(date + "?force=only-copy"));
        } else {
          table.revert(date).is(404);
        }
      }
      case POLICY, WIDEN_KEY, RENAME -> redefine(action);
      case ERASE ->
          expected().stream().findAny().ifPresent(version -> erase((Integer) version.get("id")));
      case PURGE -> purge();
      case IMPORT -> reimport();
    }
  }

  private void post(List<SourceLog.Event> events) {
    UnaryOperator<Map<String, Object>> asSent =
        row -> {
          Map<String, Object> sent = sent(Map.of(0, row), null).get(0);
          sent.remove("d");
          return sent;
        };
    writer.accept(() ->
        table.events(
            "debezium",
            events.stream()
                .map(event -> event.message(table.name(), asSent))
                .toArray(String[]::new)));
    events.forEach(model::event);
  }

  private void pull(String date, Map<Integer, Map<String, Object>> rows) {
    Set<Integer> deferred =
        rows.keySet().stream().filter(key -> random.nextInt(3) == 0).collect(Collectors.toSet());
    // A table's first columns come from a row that puts a key.
    deferred.remove(rows.keySet().iterator().next());
    rows.values().stream().filter(Objects::nonNull).forEach(row -> row.put("d", null));
    source.run(
        "DELETE FROM %s;\nINSERT INTO %s VALUES %s"
            .formatted(
                table.name(),
                table.name(),
                sent(rows, null).stream()
                    .map(row ->
                        "(%s, '%s', nullif('%s', 'null'), nullif('%s', 'null'), '%s', %s)"
                            .formatted(
                                row.get("id"),
                                row.get("a"),
                                row.get("b"),
                                row.get("c"),
                                row.get("op"),
                                deferred.contains(row.get("id")) ? "'2025-01-01'" : "NULL"))
                    .collect(joining(", "))));
    writer.accept(
        () -> table.pull("full", date + "&replace=true&force=source-has-moved-on&force=only-copy"));
    model.pull(date, rows, deferred);
  }

  private void catchUp(String date, Map<Integer, Map<String, Object>> rows) {
    String last = dayAfter(dayAfter(date));
    Map<Integer, Map<String, Object>> later = someRows(date);
    List<Map<String, Object>> file = new ArrayList<>(sent(later, last));
    file.addAll(sent(rows, date));
    writer.accept(() ->
        table.post(
            "loads/incremental?from=" + date + "&to=" + last,
            "application/json",
            JsonFile.MAPPER.writeValueAsBytes(file)));
    model.overlayAtMidnight(date, rows);
    model.overlay(dayAfter(date), Map.of());
    model.overlayAtMidnight(last, later);
  }

  private void redefine(Action action) {
    renamed |= action == Action.RENAME;
    keyType = Math.min(keyType + (action == Action.WIDEN_KEY ? 1 : 0), KEY_TYPES.size() - 1);
    // Under another policy, what a purge has dropped would show.
    if (action == Action.POLICY && model.purgedThrough().isEmpty()) {
      policies = POLICIES.get(random.nextInt(POLICIES.size()));
    }
    define();
  }

  private void erase(int key) {
    writer.accept(() -> table.api().call("DELETE", table.path() + "/history/" + key));
    model.erase(key);
  }

  /** Drops the oldest date or two. The model does not know which type 0 values that forgets. */
  private void purge() {
    Optional<String> date =
        model.dates().stream()
            .filter(loaded -> loaded.compareTo(model.purgedThrough()) > 0)
            .skip(1)
            .findFirst();
    if (date.isPresent() && policies.original().isEmpty()) {
      writer.accept(() -> table.post("purge?before=" + date.get()));
      model.purge(date.get());
    }
  }

  /** Drops the table, and imports the versions that it had. */
  private void reimport() {
    List<Map<String, Object>> versions = expected();
    if (!versions.isEmpty()) {
      table.api().call("DELETE", table.path() + "?confirm=" + table.name()).ok();
      table.define("'zone': 'UTC'").is(201);
      define();
      List<Map<String, Object>> file =
          versions.stream().map(version -> sent(Map.of(0, version), null).get(0)).toList();
      writer.accept(() ->
          table.post(
              "import?intervals=half-open",
              "application/json",
              JsonFile.MAPPER.writeValueAsBytes(file)));
      model = Model.importing(versions);
    }
  }

  /**
   * The column d joins some time after the table's start. Only a load of the newest date can add
   * it.
   */
  private Map<Integer, Map<String, Object>> someRows(String date) {
    boolean hasD =
        clock > 2 && model.dates().stream().allMatch(loaded -> loaded.compareTo(date) <= 0);
    Map<Integer, Map<String, Object>> rows = new LinkedHashMap<>();
    for (int key : random.ints(1 + random.nextInt(KEYS + 2), 0, KEYS).distinct().toArray()) {
      Map<String, Object> row = anyRow(key);
      row.put("d", hasD ? pick("k", null) : null);
      rows.put(key, !rows.isEmpty() && random.nextInt(5) == 0 ? null : row);
    }
    return rows;
  }

  private Map<String, Object> anyRow(int key) {
    return row(
        "id",
        key,
        "a",
        pick("x", "x", "y"),
        "b",
        pick("p", "p", "q", null),
        "c",
        pick("m", "n", null),
        "d",
        null);
  }

  private static List<Map<String, Object>> sent(
      Map<Integer, Map<String, Object>> rows, String changedAt) {
    List<Map<String, Object>> sent = new ArrayList<>();
    rows.forEach((key, row) -> {
      Map<String, Object> full = row == null ? row("id", key) : new LinkedHashMap<>(row);
      full.remove("d", null);
      full.putAll(row("op", row == null ? "D" : "U", "at", changedAt));
      sent.add(full);
    });
    return sent;
  }

  private void define() {
    table
        .define(
            """
            'source': {'connection': 'shop', 'table': '%s'}, 'changedAt': ['at'], 'exclude': ['op', 'at'], 'retired': ['d'],
            'deletedWhen': {'column': 'op', 'equals': 'D'}, 'columns': {'id': '%s'}, 'renamed': %s,
            'overwrite': %s, 'original': %s, 'untracked': %s%s\
            """
                .formatted(
                    table.name(),
                    KEY_TYPES.get(keyType),
                    renamed ? "{'a': 'a2'}" : "{}",
                    JsonFile.MAPPER.writeValueAsString(policies.overwrite()),
                    JsonFile.MAPPER.writeValueAsString(policies.original()),
                    JsonFile.MAPPER.writeValueAsString(policies.untracked()),
                    copy == null ? "" : ", " + copy.field()))
        .ok();
  }

  private static String dayAfter(String date) {
    return LocalDate.parse(date).plusDays(1).toString();
  }

  private String pick(String... choices) {
    return choices[random.nextInt(choices.length)];
  }
}
