package io.zipper.source.event;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;

import io.zipper.problem.Problem;
import io.zipper.source.MySqlType;
import io.zipper.sql.Dialect;
import io.zipper.table.Column;
import io.zipper.table.ColumnType;
import io.zipper.table.Table;
import java.math.BigInteger;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.JsonNode;

/** Canal's flat JSON. Every value is text, typed by the message's {@code mysqlType}. */
final class Canal implements Decoder {
  private final Table table;
  private final ZoneId canalZone;
  private final Map<String, MySqlType> parsedTypes = new ConcurrentHashMap<>();

  /** Canal prints a TIMESTAMP in its own zone, without saying which. */
  Canal(Table table, ZoneId canalZone) {
    this.table = table;
    this.canalZone = canalZone;
  }

  @Override
  public Optional<String> table(JsonNode message) {
    if (!message.has("type")) {
      throw new Event.Undecodable(
          "it is not a Canal flat message, since it has no 'type'. Set canal.mq.flatMessage=true,"
              + " or check format=");
    }
    return Optional.of(
        message.path("database").asString("") + "." + message.path("table").asString(""));
  }

  @Override
  public List<Event> events(JsonNode message) {
    String type = message.path("type").asString("");
    if (type.equals("TRUNCATE")) {
      throw Event.Undecodable.truncate();
    }
    if (message.path("isDdl").asBoolean(false) || type.equals("QUERY")) {
      return List.of();
    }
    if (!Set.of("INSERT", "UPDATE", "DELETE").contains(type) || !message.path("data").isArray()) {
      throw new Event.Undecodable(
          "it is not an INSERT, UPDATE or DELETE with an array 'data'. Send Canal's flat messages"
              + " unchanged");
    }
    if (message.path("es").asLong(0) <= 0) {
      throw new Event.Undecodable(
          "it has no commit time in 'es'. Send Canal's flat messages unchanged");
    }
    Instant committed = Instant.ofEpochMilli(message.get("es").asLong());
    String delivery = message.path("id").asString("") + "@" + message.path("ts").asString("");
    JsonNode types = message.path("mysqlType");
    List<Event> events = new ArrayList<>();
    for (JsonNode row : message.get("data")) {
      JsonNode old = message.path("old").path(events.size());
      events.add(
          new Event(
              Event.Kind.valueOf(type),
              committed,
              "",
              values(row, types),
              values(old, types),
              delivery));
    }
    return events;
  }

  private Map<String, Event.Value> values(JsonNode row, JsonNode types) {
    Map<String, Event.Value> values = new LinkedHashMap<>();
    for (Map.Entry<String, JsonNode> cell : row.properties()) {
      String name = cell.getKey();
      String text = cell.getValue().isNull() ? null : cell.getValue().asString();
      String declared =
          types.has(name)
              ? types.get(name).asString()
              : table.column(name).map(Column::sourceType).orElse(null);
      if (declared == null) {
        values.put(name, new Event.Value(text, null, JsonToken.VALUE_STRING));
      } else {
        MySqlType type = parsedTypes.computeIfAbsent(declared, MySqlType::parse);
        values.put(
            name,
            Event.Value.of(text == null ? null : decode(name, text, type), type.columnType()));
      }
    }
    return values;
  }

  private @Nullable String decode(String name, String text, MySqlType type) {
    if (type.columnType().isTemporal() && text.startsWith("0000-00-00")) {
      return null;
    }
    if (type.columnType().equals(ColumnType.BINARY)) {
      byte[] bytes = text.getBytes(ISO_8859_1);
      // The log leaves out the zeros that pad a BINARY(n).
      return Base64.getEncoder()
          .encodeToString(
              type.base().equals("binary")
                  ? Arrays.copyOf(bytes, Math.max(bytes.length, type.size(0)))
                  : bytes);
    }
    return switch (type.base()) {
      case "enum", "set" -> labels(name, text, type);
      case "float" -> MySqlText.ofFloat(text, type.size(1));
      case "json" -> MySqlText.ofJson(text);
      case "timestamp" ->
          Dialect.WALL_TIME.format(
              LocalDateTime.parse(text.replace(' ', 'T'))
                  .atZone(canalZone)
                  .withZoneSameInstant(table.definition().zone()));
      default -> text;
    };
  }

  /** An ENUM arrives as its index, and a SET as its bit mask. */
  private static String labels(String name, String text, MySqlType type) {
    List<String> labels = type.labels();
    if (!text.matches("\\d+")) {
      return text;
    }
    BigInteger number = new BigInteger(text);
    boolean isSet = type.base().equals("set");
    if (isSet
        ? number.bitLength() > labels.size()
        : number.compareTo(BigInteger.valueOf(labels.size())) > 0) {
      throw new Event.Undecodable(
          "the column %s is number %s of an ENUM or SET whose 'mysqlType' lists no such member. Set canal.instance.tsdb.enable=true"
              .formatted(Problem.quote(name), text));
    }
    if (isSet) {
      return IntStream.range(0, labels.size())
          .filter(number::testBit)
          .mapToObj(labels::get)
          .collect(joining(","));
    }
    return number.signum() == 0 ? "" : labels.get(number.intValue() - 1);
  }
}
