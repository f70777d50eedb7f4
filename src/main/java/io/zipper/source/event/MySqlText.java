package io.zipper.source.event;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.zipper.source.Floats;
import io.zipper.source.file.JsonFile;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Base64;
import java.util.Comparator;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.json.JsonWriteFeature;
import tools.jackson.databind.ObjectWriter;

/** Spells values as a MySQL server prints them to a pull. */
public final class MySqlText {
  // MySQL prints a double without an exponent if its point is within this many places.
  private static final int PLAIN_PLACES = 15;
  private static final ObjectWriter TEXTS =
      JsonFile.MAPPER.writer().without(JsonWriteFeature.WRITE_HEX_UPPER_CASE);
  private static final Comparator<String> MEMBER_ORDER =
      Comparator.comparing(
          name -> name.getBytes(UTF_8),
          Comparator.<byte[]>comparingInt(bytes -> bytes.length)
              .thenComparing(Arrays::compareUnsigned));
  private static final long MICROS = 1_000_000;

  private MySqlText() {}

  /** A TIME, which may be negative or past 24 hours, with that many decimals. */
  public static String ofTime(long micros, int decimals) {
    long seconds = Math.abs(micros) / MICROS;
    String fraction = String.format(Locale.ROOT, ".%06d", Math.abs(micros) % MICROS);
    return String.format(
            Locale.ROOT,
            "%s%02d:%02d:%02d",
            micros < 0 ? "-" : "",
            seconds / 3600,
            seconds / 60 % 60,
            seconds % 60)
        + (decimals == 0 ? "" : fraction.substring(0, 1 + Math.min(decimals, 6)));
  }

  /** A JSON column is printed with shorter names first, and a space after each comma and colon. */
  static String ofJson(String json) {
    try (JsonParser parser = JsonFile.MAPPER.createParser(json)) {
      // An empty text is how the log has the JSON null that fills a new NOT NULL column.
      return parser.nextToken() == null ? "null" : ofJson(parser);
    }
  }

  private static String ofJson(JsonParser json) {
    return switch (json.currentToken()) {
      case START_OBJECT -> {
        Map<String, String> members = new TreeMap<>(MEMBER_ORDER);
        for (String name = json.nextName(); name != null; name = json.nextName()) {
          json.nextToken();
          members.put(name, ofJsonText(name) + ": " + ofJson(json));
        }
        yield "{" + String.join(", ", members.values()) + "}";
      }
      case START_ARRAY -> {
        StringJoiner elements = new StringJoiner(", ", "[", "]");
        while (json.nextToken() != JsonToken.END_ARRAY) {
          elements.add(ofJson(json));
        }
        yield elements.toString();
      }
      case VALUE_STRING -> ofJsonText(json.getString());
      case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> ofJsonNumber(json.getString());
      default -> json.getString();
    };
  }

  /**
   * A double may come with an exponent, or with every digit of its binary value. Integers and
   * decimals stay.
   */
  private static String ofJsonNumber(String text) {
    BigDecimal exact = new BigDecimal(text);
    double number = exact.doubleValue();
    boolean isDouble =
        text.matches("-?\\d+")
            ? exact.toBigInteger().bitLength() > Long.SIZE
            : text.matches(".*[eE].*")
                || (!text.endsWith("0") && exact.compareTo(new BigDecimal(number)) == 0);
    return isDouble ? ofJsonDouble(number) : text;
  }

  public static String ofJsonText(String text) {
    return TEXTS.writeValueAsString(text);
  }

  public static String ofJsonDouble(double number) {
    BigDecimal shortest = Floats.ofDouble(number);
    int point = shortest.precision() - shortest.scale();
    if (point > -PLAIN_PLACES && (point <= PLAIN_PLACES || shortest.scale() > 0)) {
      return shortest.setScale(Math.max(1, shortest.scale())).toPlainString();
    }
    return shortest.movePointLeft(point - 1).stripTrailingZeros().toPlainString()
        + "e"
        + (point - 1);
  }

  /** A geometry is its reference system's number, and then its well-known bytes. */
  static String ofGeometry(int srid, String wkb) {
    byte[] shape = Base64.getDecoder().decode(wkb);
    return Base64.getEncoder()
        .encodeToString(
            ByteBuffer.allocate(Integer.BYTES + shape.length)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putInt(srid)
                .put(shape)
                .array());
  }
}
