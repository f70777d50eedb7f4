package io.zipper.source.event;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.zipper.source.event.order.EventStamp;
import io.zipper.table.Definition;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import org.apache.commons.codec.digest.MurmurHash2;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.MissingNode;

/**
 * The rows in a message: which of their cells are worth decoding, and a digest by which they are
 * matched.
 */
final class Images {
  private final Definition definition;
  private final Map<String, Use> uses = new ConcurrentHashMap<>();

  private enum Use {
    KEY,
    VALUE,
    NONE
  }

  Images(Definition definition) {
    this.definition = definition;
  }

  private Use use(String name) {
    return uses.computeIfAbsent(
        name,
        _ ->
            definition.lists(definition.key(), name)
                ? Use.KEY
                : definition.ignores(name) ? Use.NONE : Use.VALUE);
  }

  /**
   * A row's cells, but for the excluded. A delete needs only its key, so nothing else can refuse
   * it.
   */
  Map<String, Event.Value> row(
      JsonNode image, boolean deletes, BiFunction<String, JsonNode, Event.Value> decoding) {
    Map<String, Event.Value> values = new LinkedHashMap<>();
    image.forEachEntry((name, value) -> {
      Use use = use(name);
      if (use != Use.NONE) {
        values.put(
            name, deletes && use != Use.KEY ? Event.Value.NULL : decoding.apply(name, value));
      }
    });
    return values;
  }

  /** The key columns in which an earlier image differs from the row. */
  Map<String, Event.Value> oldKey(
      JsonNode before, JsonNode row, BiFunction<String, JsonNode, Event.Value> decoding) {
    Map<String, Event.Value> values = new HashMap<>(0);
    before.forEachEntry((name, value) -> {
      // PostgreSQL leaves the columns outside the replica identity NULL.
      if (use(name) == Use.KEY && !value.isNull() && !value.equals(row.get(name))) {
        values.put(name, decoding.apply(name, value));
      }
    });
    return values;
  }

  /**
   * A digest of a row as it was sent, whatever the order of its columns. It only ever says which
   * event follows which, and which is a redelivery at the same time and position.
   *
   * @param overrides cells that take the place of the row's
   */
  static String digest(JsonNode row, JsonNode overrides) {
    if (!row.isObject()) {
      return EventStamp.NO_IMAGE;
    }
    long sum = 0;
    for (Map.Entry<String, JsonNode> cell : row.properties()) {
      JsonNode value = requireNonNullElse(overrides.get(cell.getKey()), cell.getValue());
      if (!value.isNull()) {
        byte[] bytes = (value.isContainer() ? value.toString() : value.asString()).getBytes(UTF_8);
        sum += MurmurHash2.hash64(bytes, bytes.length, cell.getKey().hashCode());
      }
    }
    return HexFormat.of().toHexDigits(sum);
  }

  static String digest(JsonNode row) {
    return digest(row, MissingNode.getInstance());
  }

  /** The digest of a deleted row, unless the message has only its key. */
  String digestOfDeleted(JsonNode row) {
    return row.size() > definition.key().size() ? digest(row) : EventStamp.NO_IMAGE;
  }
}
