package io.zipper.source.event;

import io.zipper.source.file.JsonFile;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.Locale;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.util.MinimalPrettyPrinter;

/** Spells values as a MySQL server prints them to a pull. */
final class MySqlText {
  private static final MathContext FLOAT_DIGITS = new MathContext(6, RoundingMode.HALF_EVEN);
  private static final long MICROS = 1_000_000;

  private MySqlText() {}

  /** A FLOAT is printed to six digits, or to the decimals that its type declares. */
  static String ofFloat(String number, int decimals) {
    BigDecimal exact = new BigDecimal(Float.parseFloat(number));
    return (decimals > 0
            ? exact.setScale(decimals, RoundingMode.HALF_EVEN)
            : exact.round(FLOAT_DIGITS))
        .toString();
  }

  /** A TIME, which may be negative or past 24 hours, with that many decimals. */
  static String ofTime(long micros, int decimals) {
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

  /** A JSON column is printed with a space after each comma and colon. */
  static String ofJson(String json) {
    return JsonFile.MAPPER
        .writer()
        .with(new Spaced())
        .writeValueAsString(JsonFile.MAPPER.readTree(json));
  }

  private static final class Spaced extends MinimalPrettyPrinter {
    private static final long serialVersionUID = 1L;

    @Override
    public void writeObjectNameValueSeparator(JsonGenerator out) {
      out.writeRaw(": ");
    }

    @Override
    public void writeObjectEntrySeparator(JsonGenerator out) {
      out.writeRaw(", ");
    }

    @Override
    public void writeArrayValueSeparator(JsonGenerator out) {
      out.writeRaw(", ");
    }
  }
}
