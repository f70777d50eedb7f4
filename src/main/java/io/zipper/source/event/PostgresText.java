package io.zipper.source.event;

import io.zipper.problem.Problem;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.List;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;

/** Spells values as a PostgreSQL server prints them to a pull. */
final class PostgresText {
  private static final Pattern INTERVAL =
      Pattern.compile("P(-?\\d+)Y(-?\\d+)M(-?\\d+)DT(-?\\d+)H(-?\\d+)M(-?[\\d.]+)S");
  private static final List<String> UNITS = List.of("year", "mon", "day");

  private PostgresText() {}

  static String ofTime(long micros) {
    return MySqlText.ofTime(micros, 6).replaceFirst("\\.?0*$", "");
  }

  /** From the ISO 8601 form, which keeps months, days and time apart as PostgreSQL does. */
  static String ofInterval(String iso) {
    Matcher parts = INTERVAL.matcher(iso);
    if (!parts.matches()) {
      throw new IllegalArgumentException(Problem.quote(iso) + " is not an interval");
    }
    StringJoiner text = new StringJoiner(" ");
    boolean afterNegative = false;
    for (int i = 0; i < UNITS.size(); i++) {
      long count = Long.parseLong(parts.group(i + 1));
      if (count != 0) {
        text.add(
            (afterNegative && count > 0 ? "+" : "")
                + count
                + " "
                + UNITS.get(i)
                + (count == 1 ? "" : "s"));
        afterNegative = count < 0;
      }
    }
    long micros =
        (Long.parseLong(parts.group(4)) * 60 + Long.parseLong(parts.group(5))) * 60_000_000
            + new BigDecimal(parts.group(6)).movePointRight(6).longValueExact();
    if (micros != 0 || text.length() == 0) {
      text.add((afterNegative && micros > 0 ? "+" : "") + ofTime(micros));
    }
    return text.toString();
  }

  /** An array of texts, whole numbers or booleans. */
  static String ofArray(JsonNode elements) {
    StringJoiner text = new StringJoiner(",", "{", "}");
    for (JsonNode element : elements) {
      String value =
          element.isNull()
              ? "NULL"
              : element.isBoolean() ? element.asString().substring(0, 1) : element.asString();
      boolean quoted = element.isString() && value.matches("(?is)|null|.*[{},\"\\\\\\s].*");
      text.add(quoted ? '"' + value.replaceAll("[\"\\\\]", "\\\\$0") + '"' : value);
    }
    return text.toString();
  }

  static String ofBits(BigInteger bits, int length) {
    String digits = bits.toString(2);
    return "0".repeat(Math.max(0, length - digits.length())) + digits;
  }
}
