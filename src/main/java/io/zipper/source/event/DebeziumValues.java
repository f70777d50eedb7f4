package io.zipper.source.event;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.zipper.source.Floats;
import io.zipper.source.SourceType;
import io.zipper.source.TypeGuess;
import io.zipper.table.ColumnType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.Base64;
import java.util.BitSet;
import java.util.HexFormat;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Pattern;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.JsonNode;

/**
 * Decodes each of Debezium's values as a pull would read it, or refuses it with the setting that
 * mends it.
 */
final class DebeziumValues {
  private static final String UNAVAILABLE = "__debezium_unavailable_value";
  private static final Set<String> UNSENT =
      Set.of(
          UNAVAILABLE,
          Base64.getEncoder().encodeToString(UNAVAILABLE.getBytes(UTF_8)),
          HexFormat.of().formatHex(UNAVAILABLE.getBytes(UTF_8)),
          UUID.nameUUIDFromBytes(UNAVAILABLE.getBytes(UTF_8)).toString());
  private static final String UNSENT_NUMBERS =
      Arrays.toString(UNAVAILABLE.getBytes(UTF_8)).replace(" ", "");
  private static final Set<String> RESPELLED =
      Set.of("pg_money", "pg_timetz", "pg_hstore", "pg_varbit", "pg_tstzrange");
  private static final Pattern PLAIN_ARRAY =
      Pattern.compile("pg__(int[248]|text|varchar|bpchar|bool|uuid)");
  private static final Pattern BASE64 = Pattern.compile("[A-Za-z0-9+/]+=*");
  private static final Pattern HEX = Pattern.compile("[0-9a-f]+");
  static final Pattern NUMBER = Pattern.compile("-?\\d+(\\.\\d*)?(E-?\\d{1,3})?");
  private static final int PRINTED_FLOAT_DIGITS = 6;

  private final EventOptions options;
  private final DebeziumTimes times;

  DebeziumValues(EventOptions options) {
    this.options = options;
    this.times = new DebeziumTimes(options);
  }

  Event.Value of(DebeziumCell cell) {
    if (cell.value().isNull()) {
      DebeziumTimes.checkNull(cell);
      return Event.Value.of(
          null, DebeziumTypes.isWide(cell) ? null : DebeziumTypes.neededFor(cell));
    }
    DebeziumTimes.Kind time = DebeziumTimes.kindOf(cell);
    String text = time == null ? decode(cell) : times.decode(cell, time);
    if (text != null
        && !Boolean.TRUE.equals(options.exactNulls())
        && DebeziumDefaults.mayStandForNull(cell, text)) {
      throw cell.refusal(
          "has its default value, which Debezium also sends for NULL",
          "Set value.converter.replace.null.with.default=false, and say so with exactNulls=true");
    }
    if (text != null && DebeziumTypes.isWide(cell) && NUMBER.matcher(text).matches()) {
      return Event.Value.ofDigits(new BigDecimal(text));
    }
    // Only a value that is as it came says anything about its column's type.
    boolean plain =
        time == null
            && !cell.hasSource()
            && (cell.value().isNumber() || cell.column().type() == null);
    return new Event.Value(
        text,
        DebeziumTypes.neededFor(cell),
        plain ? cell.value().asToken() : JsonToken.VALUE_STRING);
  }

  private static String decode(DebeziumCell cell) {
    JsonNode value = cell.value();
    if (isUnsent(value)) {
      throw cell.refusal("has no value in the message", DebeziumCell.wholeRows(!cell.isMySql()));
    }
    if (RESPELLED.contains(cell.source().base()) || cell.logical().equals("ZonedTime")) {
      throw unspellable(cell);
    }
    if (cell.source().is("interval")
        || cell.logical().equals("Interval")
        || cell.logical().endsWith("Duration")) {
      if (value.isNumber()) {
        throw cell.refusal(
            "is an interval as a rounded number", "Set interval.handling.mode=string");
      }
      return PostgresText.ofInterval(value.asString());
    }
    if (value.isContainer()) {
      return structure(cell);
    }
    if (value.isBoolean()) {
      boolean asDigit =
          cell.source().base().equals("pg_bit")
              || (cell.column().type() != null && cell.column().type().isNumber());
      return asDigit ? (value.asBoolean() ? "1" : "0") : value.asString();
    }
    return value.isNumber() ? number(cell) : text(cell);
  }

  private static boolean isUnsent(JsonNode value) {
    if (value.isArray()) {
      return (value.size() == 1 && isUnsent(value.get(0)))
          || value.toString().equals(UNSENT_NUMBERS);
    }
    return value.isString()
        && value.asString().length() >= UNAVAILABLE.length()
        && UNSENT.contains(value.asString());
  }

  private static Event.Undecodable unspellable(DebeziumCell cell) {
    return cell.refusal(
        "has a type that Debezium does not send as the source holds it",
        "List it under 'exclude', or keep this table by pulls alone");
  }

  private static String structure(DebeziumCell cell) {
    JsonNode value = cell.value();
    if (value.has("scale") && value.has("value")) {
      return decimal(value.get("value").asString(), value.get("scale").asInt());
    }
    if (value.has("wkb") && cell.isMySql()) {
      return MySqlText.ofGeometry(value.path("srid").asInt(0), value.get("wkb").asString());
    }
    JsonNode items = cell.schema().path("items");
    boolean isPlain =
        cell.hasSource()
            ? PLAIN_ARRAY.matcher(cell.source().base()).matches()
            : !items.has("name")
                && items.path("type").asString("").matches("int\\d+|string|boolean");
    // An array of arrays arrives as nothing but NULLs.
    if (!value.isArray()
        || !isPlain
        || (!value.isEmpty() && value.valueStream().allMatch(JsonNode::isNull))) {
      throw unspellable(cell);
    }
    return PostgresText.ofArray(value);
  }

  private static String number(DebeziumCell cell) {
    JsonNode value = cell.value();
    String text = TypeGuess.plain(value.asString());
    if (isFloat(cell, text)) {
      String shortest = Floats.ofFloat(text);
      // MySQL prints a FLOAT that has no declared decimals with six digits.
      if (cell.isSnapshot()
          && cell.isMySql()
          && cell.source().size(1) == 0
          && Floats.ofDouble(value.asDouble()).precision() <= PRINTED_FLOAT_DIGITS
          && value.asDouble() != 0) {
        throw cell.refusal(
            "is a FLOAT, of which a snapshot keeps only six digits",
            "Set snapshot.mode=no_data, and start the table with a full pull");
      }
      return TypeGuess.plain(shortest);
    }
    if (!value.isIntegralNumber()) {
      if (cell.source().is("decimal", "numeric") && value.decimalValue().precision() > 15) {
        throw cell.refusal(
            "is a DECIMAL that may have been rounded to a double",
            "Set decimal.handling.mode=string");
      }
      return text;
    }
    if (text.startsWith("-") && cell.source().base().equals("bigint") && cell.source().unsigned()) {
      return Long.toUnsignedString(value.asLong());
    }
    if (text.startsWith("-")
        && !cell.hasSource()
        && ColumnType.decimal(20, 0).equals(cell.column().type())) {
      throw cell.refusal(
          "is negative, and may be a BIGINT UNSIGNED that wrapped",
          "Set bigint.unsigned.handling.mode=precise");
    }
    boolean isUnexplained =
        cell.isBare()
            && !cell.hasSource()
            && !cell.column().asWritten()
            && (cell.column().type() == null || cell.is(ColumnType.Kind.STRING));
    if (isUnexplained && DebeziumTimes.mayBeTime(value)) {
      throw cell.refusal(
          "is a number that may be an encoded date or time",
          DebeziumCell.SEND_SCHEMAS + ", or declare the column's type under 'columns'");
    }
    return text;
  }

  /**
   * A FLOAT may arrive widened, as 3.140000104904175. No DOUBLE that people store looks like that.
   */
  private static boolean isFloat(DebeziumCell cell, String text) {
    if (cell.hasSource()) {
      return cell.source().is("float", "float4");
    }
    JsonNode value = cell.value();
    boolean widened =
        text.length() >= 15
            && !value.isIntegralNumber()
            && (double) (float) value.asDouble() == value.asDouble()
            && value.decimalValue().stripTrailingZeros().precision() >= 15;
    return (widened && !cell.is(ColumnType.Kind.DECIMAL))
        || (!cell.isBare() && cell.schema().path("type").asString("").matches("float(32)?"));
  }

  private static String text(DebeziumCell cell) {
    String text = cell.value().asString();
    String logical = cell.logical();
    SourceType source = cell.source();
    if (logical.equals("Decimal")) {
      return decimal(text, cell.parameter("scale", 0));
    }
    if (logical.equals("Bits") || source.is("bit")) {
      byte[] littleEndian = Base64.getDecoder().decode(text);
      BigInteger bits =
          BitSet.valueOf(littleEndian).stream()
              .boxed()
              .reduce(BigInteger.ZERO, BigInteger::setBit, BigInteger::or);
      int length = cell.parameter("length", source.size(0));
      if (length == Integer.MAX_VALUE) {
        throw unspellable(cell);
      }
      return cell.isMySql() ? bits.toString() : PostgresText.ofBits(bits, length);
    }
    // MariaDB's JSON is text, which it keeps as it was written.
    if (cell.hasSource()
        ? source.base().equals("json")
        : logical.equals("Json") && cell.isMySql() && !cell.origin().mariaDb()) {
      return MySqlText.ofJson(text);
    }
    if (logical.equals("Enum") || source.base().equals("enum")) {
      return cell.isMySql() ? text.replace("\\,", ",") : text;
    }
    if (cell.is(ColumnType.Kind.BINARY)
        && !cell.schema().path("type").asString("").equals("bytes")
        && HEX.matcher(text).matches()) {
      throw cell.refusal(
          "has bytes that may be in hexadecimal or in base64",
          "Leave binary.handling.mode at bytes. " + DebeziumCell.SEND_SCHEMAS);
    }
    return cell.isBare() && (cell.is(ColumnType.Kind.DECIMAL) || source.is("decimal", "numeric"))
        ? bareDecimal(cell, text)
        : text;
  }

  /** Without a schema, a DECIMAL is either its digits, or bytes in base64 with no scale. */
  private static String bareDecimal(DebeziumCell cell, String text) {
    if (text.length() % 4 != 0 || !BASE64.matcher(text).matches()) {
      return text;
    }
    if (cell.source().base().equals("bigint")) {
      return decimal(text, 0);
    }
    int scale =
        cell.hasSource() ? cell.source().size(1) : requireNonNull(cell.column().type()).scale();
    if (scale == 0 && NUMBER.matcher(text).matches()) {
      throw cell.refusal("may be a DECIMAL as digits or as bytes", DebeziumCell.SEND_SCHEMAS);
    }
    if (!cell.column().scaleHolds().test(cell.origin().event().millis())) {
      throw cell.refusal(
          "is a DECIMAL as bytes, and neither the message nor the source says for certain what its"
              + " scale was",
          "Set decimal.handling.mode=string, or value.converter.schemas.enable=true");
    }
    return decimal(text, scale);
  }

  private static String decimal(String base64, int scale) {
    return new BigDecimal(new BigInteger(Base64.getDecoder().decode(base64)), scale)
        .toPlainString();
  }
}
