package io.zipper.source.event;

import io.zipper.problem.Problem;
import io.zipper.table.Table;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/**
 * Debezium's JSON from its MySQL connector, bare or under {@code payload} beside a {@code schema}.
 */
final class Debezium implements Decoder {
  private final DebeziumValues values;

  Debezium(Table table) {
    this.values = new DebeziumValues(table);
  }

  @Override
  public Optional<String> table(JsonNode message) {
    JsonNode change = change(message);
    // Tombstones, heartbeats, transaction marks and schema changes carry no row.
    boolean aside =
        change.isNull()
            || (change.has("ddl") && change.has("source"))
            || (change.has("status") && change.has("event_count"))
            || (change.size() == 1 && change.has("ts_ms"));
    if (aside) {
      return Optional.empty();
    }
    if (!change.has("op")) {
      throw new Event.Undecodable(
          "it is not a Debezium change event, since it has no 'op'. Send the whole envelope,"
              + " without ExtractNewRecordState, or check format=");
    }
    return Optional.of(
        change.path("source").path("db").asString("")
            + "."
            + change.path("source").path("table").asString(""));
  }

  private static JsonNode change(JsonNode message) {
    // An unwrapped row may have a column of that name.
    boolean wrapped =
        message.path("payload").isObject()
            || (message.has("payload") && (message.has("schema") || message.size() == 1));
    return wrapped ? message.get("payload") : message;
  }

  @Override
  public List<Event> events(JsonNode message) {
    JsonNode change = change(message);
    String op = change.path("op").asString("");
    Event.Kind kind =
        switch (op) {
          case "c", "r" -> Event.Kind.INSERT;
          case "u" -> Event.Kind.UPDATE;
          case "d" -> Event.Kind.DELETE;
          case "t" -> throw Event.Undecodable.truncate();
          default ->
              throw new Event.Undecodable(
                  "its 'op' is " + Problem.quote(op) + ", and not c, u, d or r. Remove the line");
        };
    String image = kind == Event.Kind.DELETE ? "before" : "after";
    if (!change.path(image).isObject()) {
      throw new Event.Undecodable(
          "it has no row under '" + image + "'. Set binlog_row_image=FULL on the source");
    }
    Map<String, JsonNode> schemas = new HashMap<>();
    for (JsonNode part : message.path("schema").path("fields")) {
      if (part.path("field").asString("").equals(image)) {
        part.path("fields").forEach(field -> schemas.put(field.path("field").asString(""), field));
      }
    }
    JsonNode source = change.path("source");
    String position =
        source.path("file").asString("")
            + ":"
            + Event.sortable(source.path("pos").asLong(0), 12)
            + ":"
            + Event.sortable(source.path("row").asLong(0), 6);
    JsonNode row = change.get(image);
    Map<String, Event.Value> after = values.of(row, schemas);
    return List.of(
        new Event(
            kind,
            committed(change, op.equals("r")),
            source.has("pos") ? position : "",
            after,
            kind == Event.Kind.UPDATE
                ? values.before(change.path("before"), row, after, schemas)
                : Map.of(),
            source.has("pos") ? "" : change.path("ts_ms").asString("")));
  }

  private static Instant committed(JsonNode change, boolean snapshot) {
    long millis = change.path("source").path("ts_ms").asLong(0);
    if (millis <= 0 && snapshot) {
      millis = change.path("ts_ms").asLong(0);
    }
    if (millis <= 0) {
      throw new Event.Undecodable(
          "it has no commit time in 'source.ts_ms'. Send Debezium's envelope unchanged");
    }
    // The log's times are whole seconds, so a snapshot row must not outrank a change in its second.
    return Instant.ofEpochMilli(millis)
        .truncatedTo(snapshot ? ChronoUnit.SECONDS : ChronoUnit.MILLIS);
  }
}
