package io.zipper.table;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import io.zipper.problem.Code;
import io.zipper.problem.Problem;
import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The type of a column. Only a decimal has a precision and a scale. */
public record ColumnType(Kind kind, int precision, int scale) {
  public static final int MAX_PRECISION = 38;

  public static final ColumnType STRING = plain(Kind.STRING);
  public static final ColumnType BOOLEAN = plain(Kind.BOOLEAN);
  public static final ColumnType INT = plain(Kind.INT);
  public static final ColumnType BIGINT = plain(Kind.BIGINT);
  public static final ColumnType DOUBLE = plain(Kind.DOUBLE);
  public static final ColumnType DATE = plain(Kind.DATE);
  public static final ColumnType TIMESTAMP = plain(Kind.TIMESTAMP);
  public static final ColumnType BINARY = plain(Kind.BINARY);

  private static final int INT_DIGITS = 10;
  private static final int BIGINT_DIGITS = 19;
  private static final Pattern DECIMAL = Pattern.compile("decimal\\((\\d{1,2}),(\\d{1,2})\\)");

  /** A type without its precision and scale. */
  public enum Kind {
    STRING,
    BOOLEAN,
    INT,
    BIGINT,
    DOUBLE,
    DECIMAL,
    DATE,
    TIMESTAMP,
    BINARY
  }

  private static ColumnType plain(Kind kind) {
    return new ColumnType(kind, 0, 0);
  }

  public static ColumnType decimal(int precision, int scale) {
    return new ColumnType(Kind.DECIMAL, precision, scale);
  }

  /** The type that a definition spells so, such as {@code decimal(12,2)}. */
  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  public static ColumnType parse(String text) {
    return find(text)
        .orElseThrow(() ->
            Code.BAD_DEFINITION.because(
                Problem.quote(text)
                    + " is not a type. Use string, boolean, int, bigint, double, decimal(p,s)"
                    + " with p up to 38, date, timestamp or binary."));
  }

  public static Optional<ColumnType> find(String text) {
    String spelling = text.replace(" ", "").toLowerCase(Locale.ROOT);
    Matcher decimal = DECIMAL.matcher(spelling);
    if (decimal.matches()) {
      return Optional.of(
              decimal(Integer.parseInt(decimal.group(1)), Integer.parseInt(decimal.group(2))))
          .filter(
              type -> type.precision >= Math.max(1, type.scale) && type.precision <= MAX_PRECISION);
    }
    return Arrays.stream(Kind.values())
        .map(ColumnType::plain)
        .filter(type -> type.kind != Kind.DECIMAL && type.toString().equals(spelling))
        .findFirst();
  }

  public boolean is(Kind other) {
    return kind == other;
  }

  public boolean isInteger() {
    return kind == Kind.INT || kind == Kind.BIGINT;
  }

  public boolean isNumber() {
    return isExactNumber() || kind == Kind.DOUBLE;
  }

  public boolean isTemporal() {
    return kind == Kind.DATE || kind == Kind.TIMESTAMP;
  }

  private boolean isExactNumber() {
    return isInteger() || kind == Kind.DECIMAL;
  }

  /** Whether every value of the other type is also a value of this one. */
  public boolean holds(ColumnType other) {
    return equals(other)
        || switch (kind) {
          case INT, BIGINT ->
              other.isExactNumber() && other.scale == 0 && other.wholeDigits() < wholeDigits();
          case DECIMAL ->
              other.isExactNumber() && other.scale <= scale && other.wholeDigits() <= wholeDigits();
          case DOUBLE -> other.is(Kind.INT);
          case TIMESTAMP -> other.is(Kind.DATE);
          case STRING, BOOLEAN, DATE, BINARY -> false;
        };
  }

  /** The narrowest type that holds every value of this one and the other, if there is one. */
  public Optional<ColumnType> widenedFor(ColumnType other) {
    if (holds(other) || other.holds(this)) {
      return Optional.of(holds(other) ? this : other);
    }
    int fraction = Math.max(scale, other.scale);
    int digits = Math.max(wholeDigits(), other.wholeDigits()) + fraction;
    return isExactNumber() && other.isExactNumber() && digits <= MAX_PRECISION
        ? Optional.of(decimal(digits, fraction))
        : Optional.empty();
  }

  /**
   * The widest decimal with the other's scale, if this is a decimal that could only take the
   * other's values by giving up whole digits. Whether its own values allow that must be checked.
   */
  public Optional<ColumnType> rescaledFor(ColumnType other) {
    return kind == Kind.DECIMAL && other.is(Kind.DECIMAL) && other.scale > scale
        ? Optional.of(decimal(MAX_PRECISION, other.scale))
        : Optional.empty();
  }

  public int wholeDigits() {
    return switch (kind) {
      case INT -> INT_DIGITS;
      case BIGINT -> BIGINT_DIGITS;
      default -> precision - scale;
    };
  }

  @JsonValue
  @Override
  public String toString() {
    String name = kind.name().toLowerCase(Locale.ROOT);
    return kind == Kind.DECIMAL ? name + "(" + precision + "," + scale + ")" : name;
  }
}
