package io.zipper.support;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.zipper.source.file.JsonFile;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * The calls on one table. A date may be followed by more parameters, as in {@code D1 +
 * "&replace=true"}.
 */
public record TestTable(Api api, String name) {

  public String path() {
    return "/tables/" + name;
  }

  public TestTable on(Api other) {
    return new TestTable(other, name);
  }

  public Reply define(String fields) {
    String all =
        fields.contains("'key'")
            ? fields
            : "'key': ['id']" + (fields.isEmpty() ? "" : ", " + fields);
    return api.put(path(), "{" + all + "}");
  }

  public Reply post(String action, String type, byte[] body) {
    return api.call("POST", path() + "/" + action, body, "Content-Type", type);
  }

  public Reply post(String action) {
    return api.call("POST", path() + "/" + action);
  }

  public Reply csv(String action, String text) {
    return post(action, "text/csv", text.getBytes(UTF_8));
  }

  public Reply full(String date, List<Map<String, Object>> rows) {
    return post(
        "loads/full?date=" + date, "application/json", JsonFile.MAPPER.writeValueAsBytes(rows));
  }

  public Reply incremental(String date, List<Map<String, Object>> rows) {
    return post(
        "loads/incremental?date=" + date,
        "application/json",
        JsonFile.MAPPER.writeValueAsBytes(rows));
  }

  public Reply pull(String kind, String date) {
    return post("loads/" + kind + "?date=" + date);
  }

  /** Posts change events, in which ' stands for ". */
  public Reply events(String format, String... lines) {
    return post(
        "changes?format=" + format,
        "application/x-ndjson",
        String.join("\n", lines).replace('\'', '"').replace('`', '\'').getBytes(UTF_8));
  }

  public Reply revert(String date) {
    return api.call("DELETE", path() + "/loads/" + date);
  }

  public Reply get(String query) {
    return api.get(path() + "/" + query);
  }

  /** Every page of a query. */
  public List<JsonNode> rows(String query) {
    List<JsonNode> rows = new ArrayList<>();
    for (String after = ""; ; ) {
      Reply page = get(query + after);
      rows.addAll(page.rows());
      if (page.json().get("next").isNull()) {
        return rows;
      }
      after = (query.contains("?") ? "&" : "?") + "after=" + page.json().get("next").asString();
    }
  }

  public List<String> lines(String query, String... columns) {
    return Rows.lines(rows(query), columns);
  }

  /**
   * Each version as its values in these columns, then its first and end days of March 2024, as in
   * {@code A 1-3} or {@code B 3-}.
   */
  public List<String> spans(String... columns) {
    return rows("versions").stream()
        .map(version ->
            Rows.lines(List.of(version), columns).get(0)
                + " "
                + day(version.get("start_date"))
                + "-"
                + day(version.get("end_date")))
        .toList();
  }

  private static String day(JsonNode date) {
    return date.asString().replace(Rows.OPEN, "").replaceFirst("^2024-03-0?", "");
  }

  /** Defines the table to pull from the source table of its own name, with any further fields. */
  public TestTable pullsFrom(String connection, String fields) {
    define("'source': {'connection': '%s', 'table': '%s'}%s".formatted(connection, name(), fields))
        .ok();
    return this;
  }

  /** Defines the table to follow the source table of its own name, with any further fields. */
  public Reply follow(String connection, String fields) {
    return define(
        "'source': {'connection': '%s', 'table': '%s', 'follow': true}%s"
            .formatted(connection, name(), fields));
  }

  public Reply sync() {
    return post("sync");
  }

  /** A field of the table's {@code following}. */
  public JsonNode following(String field) {
    return api.get(path()).ok().json().get("following").get(field);
  }

  /** Asserts that a sync leaves the current rows as the source has them, in these columns. */
  public void agreesWith(Database source, String... columns) {
    sync().ok();
    assertThat(lines("snapshot?limit=10000", columns))
        .containsExactlyInAnyOrderElementsOf(
            source.lines("SELECT %s FROM %s".formatted(String.join(", ", columns), name)).stream()
                .map(line -> line.replace("null", "NULL"))
                .toList());
  }

  /** The journal's events, each as its operation and its values in these columns. */
  public List<String> changes(String... columns) {
    return Rows.lines(
        rows("journal?limit=10000").stream()
            .filter(entry -> entry.get("_origin").asString().equals("event"))
            .toList(),
        Stream.concat(Stream.of("_op"), Stream.of(columns)).toArray(String[]::new));
  }
}
