package io.zipper.source.event;

import io.zipper.table.SourceColumn;
import java.math.BigDecimal;
import java.util.regex.Pattern;

/** Spots a value that is its column's default, which Debezium also sends in place of NULL. */
final class DebeziumDefaults {
  private static final Pattern COMPUTED_DEFAULT = Pattern.compile("[-0.:]*|1970-01-01(T[0:.]+Z?)?");
  private static final Pattern TRUE = Pattern.compile("^(?:true|b'1')$");
  private static final Pattern FALSE = Pattern.compile("^(?:false|b'0')$");
  private static final Pattern WHOLE_SECOND =
      Pattern.compile("^(\\d{4}-\\d\\d-\\d\\d)[T ]([\\d:]+)(?:\\.0+)?(?:Z|\\+00)?$");

  private DebeziumDefaults() {}

  static boolean mayStandForNull(DebeziumCell cell, String text) {
    if (!cell.isBare()) {
      return cell.mayBeNull() && cell.value().equals(cell.schema().get("default"));
    }
    String literal = cell.column().source() == null ? null : cell.column().source().defaultValue();
    if (literal == null) {
      return false;
    }
    // Debezium has zero, or the epoch, for a default that is an expression.
    return literal.equals(SourceColumn.COMPUTED)
        ? COMPUTED_DEFAULT.matcher(text).matches()
        : comparable(literal).equals(comparable(text));
  }

  /** A catalog and a message spell the same number, flag or time in different ways. */
  private static String comparable(String value) {
    String text = FALSE.matcher(TRUE.matcher(value).replaceFirst("1")).replaceFirst("0");
    return DebeziumValues.NUMBER.matcher(text).matches()
        ? new BigDecimal(text).stripTrailingZeros().toPlainString()
        : WHOLE_SECOND.matcher(text).replaceFirst("$1 $2");
  }
}
