package io.zipper.source.event;

import io.zipper.problem.Problem;
import io.zipper.progress.Progress;
import io.zipper.source.event.order.EventStamp;
import io.zipper.stage.RawColumn;
import io.zipper.table.Table;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.MissingNode;

/**
 * Debezium's JSON from its MySQL, MariaDB and PostgreSQL connectors, bare or under {@code payload}
 * beside a {@code schema}.
 */
final class Debezium implements Decoder {
  private static final Set<String> SNAPSHOT_FLAGS =
      Set.of(
          "true",
          "first",
          "last",
          "first_in_data_collection",
          "last_in_data_collection",
          "incremental");

  private final Images images;
  private final DebeziumCells cells;
  private final DebeziumValues values;
  private final Progress progress;

  Debezium(
      Table table,
      EventOptions options,
      Supplier<List<RawColumn>> sourceColumns,
      Progress progress) {
    this.images = new Images(table.definition());
    this.cells = new DebeziumCells(table, sourceColumns);
    this.values = new DebeziumValues(options);
    this.progress = progress;
  }

  @Override
  public Optional<Subject> table(JsonNode message) {
    JsonNode change = change(message);
    JsonNode source = change.path("source");
    String table = source.path("table").asString("");
    if (isDdl(change)) {
      // A snapshot begins by dropping each table from Debezium's own record of the schema.
      String statement = isSnapshot(source) ? "" : change.path("ddl").asString("");
      return Ddl.emptiedTables(statement)
          .map(tables -> tables.isEmpty() || table.isEmpty() ? tables : table)
          .or(() -> Optional.of(table).filter(name -> Ddl.renames(statement)))
          .map(name -> subject(source, name));
    }
    // Tombstones, heartbeats, transaction marks and PostgreSQL's own messages carry no row.
    boolean aside =
        change.isNull()
            || (change.has("message") && change.path("op").asString("").equals("m"))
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
    return Optional.of(subject(source, table));
  }

  private static Subject subject(JsonNode source, String table) {
    return Subject.of(source.path("db").asString(""), source.path("schema").asString(""), table);
  }

  private static boolean isDdl(JsonNode change) {
    return change.has("ddl") && change.has("source");
  }

  private static boolean isSnapshot(JsonNode source) {
    return SNAPSHOT_FLAGS.contains(source.path("snapshot").asString(""));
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
    if (isDdl(change)) {
      Ddl.check(change.path("ddl").asString(""), progress);
      return List.of();
    }
    JsonNode source = change.path("source");
    EventStamp.Kind kind = kind(change.path("op").asString(""), source);
    boolean deletes = kind == EventStamp.Kind.DELETE;
    boolean postgres =
        source.has("lsn") || source.path("connector").asString("").equals("postgresql");
    String image = deletes ? "before" : "after";
    JsonNode row = change.path(image);
    if (!row.isObject()) {
      throw new Event.Undecodable(
          "it has no row under '" + image + "'. " + DebeziumCell.wholeRows(postgres));
    }
    Map<String, JsonNode> schemas = new HashMap<>();
    for (JsonNode part : message.path("schema").path("fields")) {
      if (part.path("field").asString("").equals(image)) {
        part.path("fields").forEach(field -> schemas.put(field.path("field").asString(""), field));
      }
    }
    JsonNode before =
        kind == EventStamp.Kind.UPDATE ? change.path("before") : MissingNode.getInstance();
    String position = position(source);
    long server = source.path("server_id").asLong(0);
    EventStamp stamp =
        new EventStamp(
            millis(change, kind),
            position,
            kind,
            deletes ? images.digestOfDeleted(row) : Images.digest(before),
            deletes ? EventStamp.NO_IMAGE : Images.digest(row),
            server == 0 ? "" : Long.toString(server),
            position.isEmpty() ? change.path("ts_ms").asString("") : "");
    DebeziumCell.Origin origin =
        new DebeziumCell.Origin(
            postgres, source.path("connector").asString("").equals("mariadb"), stamp);
    BiFunction<String, JsonNode, Event.Value> decoding =
        (name, value) ->
            values.of(
                cells.of(
                    name, value, schemas.getOrDefault(name, MissingNode.getInstance()), origin));
    return List.of(
        new Event(stamp, images.row(row, deletes, decoding), images.oldKey(before, row, decoding)));
  }

  private static EventStamp.Kind kind(String op, JsonNode source) {
    return switch (op) {
      case "r" -> EventStamp.Kind.SNAPSHOT;
      // Before version 1.2, a snapshot's rows were creates.
      case "c" -> isSnapshot(source) ? EventStamp.Kind.SNAPSHOT : EventStamp.Kind.INSERT;
      case "u" -> EventStamp.Kind.UPDATE;
      case "d" -> EventStamp.Kind.DELETE;
      case "t" -> throw Event.Undecodable.removesRows();
      default ->
          throw new Event.Undecodable(
              "its 'op' is " + Problem.quote(op) + ", and not c, u, d or r. Remove the line");
    };
  }

  /** An incremental snapshot's rows have none. */
  private static String position(JsonNode source) {
    if (source.path("lsn").asLong(0) > 0) {
      return ":" + EventStamp.sortable(source.get("lsn").asLong(), 19);
    }
    if (!source.hasNonNull("pos") || source.path("snapshot").asString("").equals("incremental")) {
      return "";
    }
    return source.path("file").asString("")
        + ":"
        + EventStamp.sortable(source.path("pos").asLong(0), 12)
        + ":"
        + EventStamp.sortable(source.path("row").asLong(0), 6);
  }

  private static long millis(JsonNode change, EventStamp.Kind kind) {
    long millis = change.path("source").path("ts_ms").asLong(0);
    boolean snapshot = kind == EventStamp.Kind.SNAPSHOT;
    if (millis <= 0 && snapshot) {
      millis = change.path("ts_ms").asLong(0);
    }
    if (millis <= 0) {
      throw new Event.Undecodable(
          "it has no time in 'source.ts_ms'. Send Debezium's envelope unchanged");
    }
    // A binlog's times are whole seconds, and a snapshot's row must not look later than a change in
    // its second.
    return snapshot ? millis / 1000 * 1000 : millis;
  }
}
