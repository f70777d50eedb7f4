package io.zipper.source.event;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;

import io.zipper.problem.Problem;
import io.zipper.progress.Progress;
import io.zipper.source.Floats;
import io.zipper.source.SourceType;
import io.zipper.source.event.order.EventStamp;
import io.zipper.sql.Dialect;
import io.zipper.table.Column;
import io.zipper.table.ColumnType;
import io.zipper.table.SourceColumn;
import io.zipper.table.Table;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.MissingNode;

/** Canal's flat JSON. Every value is text, typed by the message's {@code mysqlType}. */
final class Canal implements Decoder {
  private static final Map<String, EventStamp.Kind> KINDS =
      Map.of(
          "INSERT",
          EventStamp.Kind.INSERT,
          "UPDATE",
          EventStamp.Kind.UPDATE,
          "DELETE",
          EventStamp.Kind.DELETE,
          "INIT",
          EventStamp.Kind.SNAPSHOT);
  private static final Set<String> ASIDES = Set.of("QUERY", "GTID", "MHEARTBEAT");
  private final Table table;
  private final @Nullable ZoneId canalZone;
  private final Progress progress;
  private final Images images;
  private final Map<String, Optional<String>> pulledTypes = new ConcurrentHashMap<>();
  private final Map<String, SourceType> parsedTypes = new ConcurrentHashMap<>();

  /** Canal prints a TIMESTAMP in its own zone, without saying which. */
  Canal(Table table, @Nullable ZoneId canalZone, Progress progress) {
    this.progress = progress;
    this.images = new Images(table.definition());
    this.table = table;
    this.canalZone = canalZone;
  }

  @Override
  public Optional<Subject> table(JsonNode message) {
    if (!message.has("type")) {
      throw new Event.Undecodable(
          "it is not a Canal flat message, since it has no 'type'. Set canal.mq.flatMessage=true,"
              + " or check format=");
    }
    String type = message.path("type").asString("");
    String name = message.path("table").asString("");
    String statement = message.path("sql").asString("");
    if (type.equals("XAROLLBACK")) {
      progress.warn(
          "An XA transaction was rolled back after Canal may have sent its rows. If it touched this"
              + " table, run a full load.");
    }
    if (!hasRows(message) && !removesRows(type) && !Ddl.renames(statement)) {
      return Ddl.emptiedTables(statement)
          .map(tables -> subject(message, tables.isEmpty() || name.isEmpty() ? tables : name));
    }
    return Optional.of(subject(message, name));
  }

  private static Subject subject(JsonNode message, String table) {
    return Subject.of(message.path("database").asString(""), "", table);
  }

  private static boolean hasRows(JsonNode message) {
    String type = message.path("type").asString("");
    return !message.path("isDdl").asBoolean(false)
        && !removesRows(type)
        && !ASIDES.contains(type)
        && !type.startsWith("XA");
  }

  private static boolean removesRows(String type) {
    return type.equals("TRUNCATE") || type.equals("ERASE");
  }

  @Override
  public List<Event> events(JsonNode message) {
    String type = message.path("type").asString("");
    if (removesRows(type)) {
      throw Event.Undecodable.removesRows();
    }
    if (!hasRows(message)) {
      Ddl.check(message.path("sql").asString(""), progress);
      return List.of();
    }
    EventStamp.Kind kind = KINDS.get(type);
    if (kind == null || !message.path("data").isArray()) {
      throw new Event.Undecodable(
          "it is not an INSERT, UPDATE, DELETE or INIT with an array 'data'. Send Canal's flat"
              + " messages unchanged");
    }
    long millis = message.path("es").asLong(0);
    if (millis <= 0 && kind == EventStamp.Kind.SNAPSHOT) {
      millis = message.path("ts").asLong(0);
    }
    if (millis <= 0) {
      throw new Event.Undecodable("it has no time in 'es'. Send Canal's flat messages unchanged");
    }
    String delivery = message.path("id").asString("") + "@" + message.path("ts").asString("");
    BiFunction<String, JsonNode, Event.Value> decoding =
        (name, value) -> value(name, value, message.path("mysqlType"));
    boolean deletes = kind == EventStamp.Kind.DELETE;
    List<Event> events = new ArrayList<>();
    for (JsonNode row : message.get("data")) {
      JsonNode old =
          kind == EventStamp.Kind.UPDATE
              ? message.path("old").path(events.size())
              : MissingNode.getInstance();
      String before =
          deletes
              ? images.digestOfDeleted(row)
              : old.isObject() ? Images.digest(row, old) : EventStamp.NO_IMAGE;
      EventStamp stamp =
          new EventStamp(
              millis,
              "",
              kind,
              before,
              deletes ? EventStamp.NO_IMAGE : Images.digest(row),
              "",
              delivery);
      events.add(
          new Event(stamp, images.row(row, deletes, decoding), images.oldKey(old, row, decoding)));
    }
    return List.copyOf(events);
  }

  private Event.Value value(String name, JsonNode value, JsonNode types) {
    String text = value.isNull() ? null : value.asString();
    String declared = types.has(name) ? types.get(name).asString() : pulledType(name).orElse(null);
    if (declared == null) {
      return Event.Value.of(text, null);
    }
    SourceType type = parsedTypes.computeIfAbsent(declared, SourceType::parse);
    if (type.isWideDecimal()) {
      return text == null ? Event.Value.NULL : Event.Value.ofDigits(new BigDecimal(text));
    }
    return Event.Value.of(text == null ? null : decode(name, text, type), type.columnType());
  }

  private Optional<String> pulledType(String name) {
    return pulledTypes.computeIfAbsent(
        name, _ -> table.column(name).map(Column::source).map(SourceColumn::type));
  }

  private @Nullable String decode(String name, String text, SourceType type) {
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
      case "float" -> Floats.ofFloat(text);
      // MariaDB's JSON is text, which it keeps as it was written.
      case "json" -> pulledType(name).orElse("json").equals("json") ? MySqlText.ofJson(text) : text;
      case "timestamp" -> inTableZone(name, text);
      default -> text;
    };
  }

  private String inTableZone(String name, String text) {
    if (canalZone == null) {
      throw new Event.Undecodable(
          name,
          "is a TIMESTAMP, which Canal prints in its own zone without saying which",
          "Send the zone of Canal's JVM, as in zone=Asia/Shanghai");
    }
    return Dialect.WALL_TIME.format(
        LocalDateTime.parse(text.replace(' ', 'T'))
            .atZone(canalZone)
            .withZoneSameInstant(table.definition().zone()));
  }

  /** An ENUM arrives as its index, and a SET as its bit mask. */
  private static String labels(String name, String text, SourceType type) {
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
