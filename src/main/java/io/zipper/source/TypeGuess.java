package io.zipper.source;

import io.zipper.stage.RawColumn;
import io.zipper.table.ColumnType;
import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonToken;

/** The narrowest type that holds all the values that a column of JSON has shown. */
public final class TypeGuess {
  private static final int FAST_DECIMAL_DIGITS = 18;

  private boolean texts;
  private boolean booleans;
  private boolean numbers;
  private boolean beyondBigint;
  private int wholeDigits = 1;
  private int writtenScale;
  private int neededScale;
  private @Nullable ColumnType stated;

  /** Notes a value. A number must be spelled as JSON spells it. */
  public void see(JsonToken kind, @Nullable String text) {
    if (text == null) {
      return;
    }
    switch (kind) {
      case VALUE_TRUE, VALUE_FALSE -> booleans = true;
      case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> seeNumber(kind, text);
      default -> texts = true;
    }
  }

  /** Notes the type that the source itself states, which is better than any guess. */
  public void state(ColumnType type) {
    stated = stated == null ? type : stated.widenedFor(type).orElse(ColumnType.STRING);
  }

  private void seeNumber(JsonToken kind, String text) {
    numbers = true;
    if (kind == JsonToken.VALUE_NUMBER_INT && text.length() <= FAST_DECIMAL_DIGITS) {
      wholeDigits = Math.max(wholeDigits, text.length() - (text.charAt(0) == '-' ? 1 : 0));
      return;
    }
    BigDecimal number = new BigDecimal(text);
    wholeDigits = Math.max(wholeDigits, number.precision() - number.scale());
    writtenScale = Math.max(writtenScale, number.scale());
    neededScale = Math.max(neededScale, number.stripTrailingZeros().scale());
    beyondBigint |=
        wholeDigits > ColumnType.MAX_PRECISION
            || number.abs().compareTo(BigDecimal.valueOf(Long.MAX_VALUE)) > 0;
  }

  /** A JSON number without an exponent, unless it is too long for any decimal. */
  public static String plain(String number) {
    if (number.indexOf('e') < 0 && number.indexOf('E') < 0) {
      return number;
    }
    BigDecimal value = new BigDecimal(number);
    return Math.abs((long) value.scale()) <= ColumnType.MAX_PRECISION
        ? value.toPlainString()
        : number;
  }

  RawColumn column(String name, String expression) {
    if (stated != null) {
      return new RawColumn(name, expression, ColumnType.STRING, stated, stated, null);
    }
    if (texts || (booleans && numbers)) {
      return RawColumn.text(name, expression).havingNumbers(writtenScale > 0);
    }
    if (!numbers) {
      return new RawColumn(
          name, expression, ColumnType.STRING, booleans ? ColumnType.BOOLEAN : null, null, null);
    }
    if (wholeDigits + (long) writtenScale > ColumnType.MAX_PRECISION) {
      return new RawColumn(name, expression, ColumnType.STRING, ColumnType.DOUBLE, null, null);
    }
    // A new column gets room to grow, since widening it later rewrites its history.
    ColumnType offered =
        writtenScale == 0 && !beyondBigint
            ? ColumnType.BIGINT
            : ColumnType.decimal(
                wholeDigits + writtenScale <= FAST_DECIMAL_DIGITS
                    ? FAST_DECIMAL_DIGITS
                    : ColumnType.MAX_PRECISION,
                writtenScale);
    return new RawColumn(
        name,
        expression,
        ColumnType.STRING,
        offered,
        ColumnType.decimal(wholeDigits + neededScale, neededScale),
        null);
  }
}
