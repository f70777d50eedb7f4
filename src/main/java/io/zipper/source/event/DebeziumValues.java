package io.zipper.source.event;

import static java.util.Objects.requireNonNull;

import io.zipper.problem.Problem;
import io.zipper.source.MySqlType;
import io.zipper.source.TypeGuess;
import io.zipper.table.Column;
import io.zipper.table.ColumnType;
import io.zipper.table.Table;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.Base64;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.MissingNode;

/**
 * Decodes Debezium's values. What a number means is told by the message's schema if it has one,
 * then by the MySQL type that the last pull saw, then by the column's own type.
 */
final class DebeziumValues {
  private static final String UNAVAILABLE = "__debezium_unavailable_value";
  private static final MySqlType UNKNOWN = MySqlType.parse("");
  private static final Set<String> FLOAT_TYPES = Set.of("float", "float32");
  private static final Pattern BASE64 = Pattern.compile("[A-Za-z0-9+/]+=*");
  private static final long YEAR_1000_MILLIS = Instant.parse("1000-01-01T00:00:00Z").toEpochMilli();
  private static final long YEAR_2200_MILLIS = Instant.parse("2200-01-01T00:00:00Z").toEpochMilli();
  private static final long YEAR_9999_MILLIS = Instant.parse("9999-01-01T00:00:00Z").toEpochMilli();
  private static final long YEAR_10000_MILLIS = YEAR_9999_MILLIS + Duration.ofDays(365).toMillis();

  private final Table table;
  private final Map<String, Known> known = new ConcurrentHashMap<>();

  /** What the table knows of a column. */
  private record Known(@Nullable ColumnType type, MySqlType source) {
    boolean wasPulled() {
      return !source.base().isEmpty();
    }

    boolean is(ColumnType.Kind kind) {
      return type != null && type.is(kind);
    }
  }

  DebeziumValues(Table table) {
    this.table = table;
  }

  Map<String, Event.Value> of(JsonNode row, Map<String, JsonNode> schemas) {
    Map<String, Event.Value> values = new LinkedHashMap<>();
    row.forEachEntry((name, value) -> values.put(name, of(name, value, schemas)));
    return values;
  }

  /** An update's earlier row. Most of it is the same as the later one, which is already decoded. */
  Map<String, Event.Value> before(
      JsonNode row,
      JsonNode after,
      Map<String, Event.Value> decoded,
      Map<String, JsonNode> schemas) {
    Map<String, Event.Value> values = new LinkedHashMap<>();
    row.forEachEntry(
        (name, value) ->
            values.put(
                name,
                value.equals(after.get(name))
                    ? requireNonNull(decoded.get(name))
                    : of(name, value, schemas)));
    return values;
  }

  private Event.Value of(String name, JsonNode value, Map<String, JsonNode> schemas) {
    JsonNode schema = schemas.getOrDefault(name, MissingNode.getInstance());
    Known column = known.computeIfAbsent(name, this::lookUp);
    String text = value.isNull() ? null : decode(name, value, schema, column);
    // Only a value that is as it came says anything about its column's type.
    boolean plain =
        text == null
            || (value.isNumber()
                && !column.is(ColumnType.Kind.DATE)
                && !column.is(ColumnType.Kind.TIMESTAMP)
                && !column.wasPulled())
            || column.type() == null;
    return new Event.Value(
        text,
        column.wasPulled() ? outgrown(value, schema, column) : statedType(schema),
        plain ? value.asToken() : JsonToken.VALUE_STRING);
  }

  /** The type that a pulled column needs, if its source has widened it since. */
  private static @Nullable ColumnType outgrown(JsonNode value, JsonNode schema, Known column) {
    if (column.is(ColumnType.Kind.INT) && value.isIntegralNumber() && !value.canConvertToInt()) {
      return ColumnType.BIGINT;
    }
    return column.is(ColumnType.Kind.DECIMAL)
            && schema.path("parameters").has("connect.decimal.precision")
        ? statedType(schema)
        : null;
  }

  private Known lookUp(String name) {
    Optional<Column> column = table.column(name).filter(stored -> !stored.provisional());
    return new Known(
        column.map(Column::type).or(() -> table.definition().declaredType(name)).orElse(null),
        column.map(Column::sourceType).map(MySqlType::parse).orElse(UNKNOWN));
  }

  private static String logicalName(JsonNode schema) {
    String name = schema.path("name").asString("");
    return name.substring(name.lastIndexOf('.') + 1);
  }

  private static @Nullable ColumnType statedType(JsonNode schema) {
    return switch (logicalName(schema)) {
      case "Date" -> ColumnType.DATE;
      case "Timestamp", "MicroTimestamp", "NanoTimestamp", "ZonedTimestamp" -> ColumnType.TIMESTAMP;
      case "Time", "MicroTime" -> ColumnType.STRING;
      case "Bits" -> ColumnType.BIGINT;
      case "Decimal" ->
          MySqlType.parse(
                  "decimal(%s,%d)"
                      .formatted(
                          schema
                              .path("parameters")
                              .path("connect.decimal.precision")
                              .asString("38"),
                          scale(schema)))
              .columnType();
      default ->
          switch (schema.path("type").asString("")) {
            case "int8", "int16", "int32" -> ColumnType.INT;
            case "int64" -> ColumnType.BIGINT;
            case "float", "double", "float32", "float64" -> ColumnType.DOUBLE;
            case "boolean" -> ColumnType.BOOLEAN;
            case "bytes" -> ColumnType.BINARY;
            default -> null;
          };
    };
  }

  private static int scale(JsonNode schema) {
    return Integer.parseInt(schema.path("parameters").path("scale").asString("0"));
  }

  private String decode(String name, JsonNode value, JsonNode schema, Known column) {
    String logical = logicalName(schema);
    if (value.isContainer()) {
      throw undecodable(
          name,
          "is a structure, as a geometry is",
          "List it under column.exclude.list, and under 'exclude'");
    }
    if (value.isBoolean()) {
      return column.type() != null && column.type().isNumber()
          ? (value.asBoolean() ? "1" : "0")
          : value.asString();
    }
    if (value.isNumber()) {
      return value.isIntegralNumber()
          ? wholeNumber(name, value, schema, column)
          : fraction(value, schema, column);
    }
    String text = value.asString();
    if (text.equals(UNAVAILABLE)) {
      throw undecodable(
          name, "has no value in the message", "Set binlog_row_image=FULL on the source");
    }
    if (logical.equals("Decimal")) {
      return decimal(text, scale(schema));
    }
    if (logical.equals("Bits") || column.source().base().equals("bit")) {
      byte[] littleEndian = Base64.getDecoder().decode(text);
      return Long.toUnsignedString(
          Arrays.stream(BitSet.valueOf(littleEndian).toLongArray()).findFirst().orElse(0));
    }
    if (column.source().base().equals("json")) {
      return MySqlText.ofJson(text);
    }
    return column.is(ColumnType.Kind.DECIMAL) && schema.isMissingNode()
        ? bareDecimal(name, text, column.source())
        : text;
  }

  private String wholeNumber(String name, JsonNode value, JsonNode schema, Known column) {
    String logical = logicalName(schema);
    String source = column.source().base();
    if (logical.equals("Date")
        || (logical.isEmpty() && (source.equals("date") || column.is(ColumnType.Kind.DATE)))) {
      return LocalDate.ofEpochDay(value.asLong()).toString();
    }
    if (logical.endsWith("Timestamp") || column.is(ColumnType.Kind.TIMESTAMP)) {
      Instant wall =
          Instant.EPOCH.plus(value.asLong(), unit(name, value.asLong(), logical, column.source()));
      return DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(
          LocalDateTime.ofInstant(wall, ZoneOffset.UTC));
    }
    if (logical.endsWith("Time") || source.equals("time")) {
      long micros = logical.equals("Time") ? value.asLong() * 1000 : value.asLong();
      return MySqlText.ofTime(
          micros,
          source.equals("time") ? column.source().size(0) : micros % 1_000_000 == 0 ? 0 : 6);
    }
    if (value.asDouble() < 0 && source.equals("bigint") && column.source().unsigned()) {
      return Long.toUnsignedString(value.asLong());
    }
    if (value.asDouble() < 0
        && source.isEmpty()
        && ColumnType.decimal(20, 0).equals(column.type())) {
      throw undecodable(
          name,
          "is negative, and may be a BIGINT UNSIGNED that wrapped",
          "Set bigint.unsigned.handling.mode=precise");
    }
    if (schema.isMissingNode()
        && source.isEmpty()
        && column.is(ColumnType.Kind.STRING)
        && !table.definition().lists(table.definition().key(), name)
        && value.bigIntegerValue().abs().compareTo(BigInteger.valueOf(999_999)) > 0) {
      throw undecodable(
          name,
          "is a number for a text column, and may be an encoded time",
          "Set value.converter.schemas.enable=true");
    }
    return source.equals("float") ? fraction(value, schema, column) : value.asString();
  }

  /** A DATETIME is in milliseconds up to three decimals, and in microseconds beyond. */
  private static ChronoUnit unit(String name, long value, String logical, MySqlType source) {
    if (!logical.isEmpty()) {
      return logical.startsWith("Nano")
          ? ChronoUnit.NANOS
          : logical.startsWith("Micro") ? ChronoUnit.MICROS : ChronoUnit.MILLIS;
    }
    if (source.base().equals("datetime")) {
      return source.size(0) > 3 ? ChronoUnit.MICROS : ChronoUnit.MILLIS;
    }
    if (value < YEAR_1000_MILLIS || value >= YEAR_10000_MILLIS) {
      return ChronoUnit.MICROS;
    }
    if (value >= YEAR_2200_MILLIS && value < YEAR_9999_MILLIS) {
      throw undecodable(
          name,
          "could be in milliseconds or in microseconds",
          "Set value.converter.schemas.enable=true");
    }
    return ChronoUnit.MILLIS;
  }

  /** A FLOAT arrives widened, as 3.140000104904175. No DOUBLE that people store looks like that. */
  private static String fraction(JsonNode value, JsonNode schema, Known column) {
    String text = TypeGuess.plain(value.asString());
    boolean widened =
        text.length() >= 15
            && (double) (float) value.asDouble() == value.asDouble()
            && value.decimalValue().stripTrailingZeros().precision() >= 15;
    boolean isFloat =
        column.wasPulled()
            ? column.source().base().equals("float")
            : FLOAT_TYPES.contains(schema.path("type").asString(""))
                || (widened && !column.is(ColumnType.Kind.DECIMAL));
    return isFloat ? TypeGuess.plain(MySqlText.ofFloat(text, column.source().size(1))) : text;
  }

  /**
   * Without a schema, a DECIMAL is either its digits or base64 bytes whose scale only a pull has
   * seen.
   */
  private static String bareDecimal(String name, String text, MySqlType source) {
    boolean couldBeBytes = text.length() % 4 == 0 && BASE64.matcher(text).matches();
    if (!couldBeBytes) {
      return text;
    }
    if (source.equals(UNKNOWN) || (source.size(1) == 0 && text.matches("\\d+"))) {
      throw undecodable(
          name,
          "may be a DECIMAL as bytes, whose scale the message does not give",
          "Set decimal.handling.mode=string, or value.converter.schemas.enable=true");
    }
    return decimal(text, source.size(1));
  }

  private static String decimal(String base64, int scale) {
    return new BigDecimal(new BigInteger(Base64.getDecoder().decode(base64)), scale)
        .toPlainString();
  }

  private static Event.Undecodable undecodable(String name, String cause, String remedy) {
    return new Event.Undecodable("the column " + Problem.quote(name) + " " + cause + ". " + remedy);
  }
}
