package io.zipper.source;

import static java.util.Objects.requireNonNullElse;

import io.zipper.table.ColumnType;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A MySQL column type such as {@code decimal(12,2) unsigned}. Pulls and change events both map
 * through it, which is what gives a row the same values by either way.
 *
 * @param arguments what stands between the parentheses
 */
public record MySqlType(String base, String arguments, boolean unsigned) {
  private static final Pattern DECLARATION =
      Pattern.compile("\\s*(\\w*)\\s*(?:\\((.*)\\))?(.*)", Pattern.DOTALL);
  private static final Pattern LABEL = Pattern.compile("'((?:[^']|'')*+)'");
  private static final int WIDE_DECIMAL_SCALE = 18;

  public static MySqlType parse(String declaration) {
    Matcher parts = DECLARATION.matcher(declaration);
    if (!parts.matches()) {
      throw new IllegalStateException("The pattern takes any text");
    }
    return new MySqlType(
        parts.group(1).toLowerCase(Locale.ROOT),
        requireNonNullElse(parts.group(2), ""),
        parts.group(3).toLowerCase(Locale.ROOT).contains("unsigned"));
  }

  public String declaration() {
    return base
        + (arguments.isEmpty() ? "" : "(" + arguments + ")")
        + (unsigned ? " unsigned" : "");
  }

  /** The number at that place between the parentheses, or zero. */
  public int size(int place) {
    String[] sizes = arguments.split(",", -1);
    return place < sizes.length && sizes[place].strip().matches("\\d{1,9}")
        ? Integer.parseInt(sizes[place].strip())
        : 0;
  }

  /** The members of an ENUM or SET. */
  public List<String> labels() {
    return LABEL
        .matcher(arguments)
        .results()
        .map(label -> label.group(1).replace("''", "'"))
        .toList();
  }

  public ColumnType columnType() {
    return switch (base) {
      case "tinyint", "smallint", "mediumint", "year", "bool", "boolean" -> ColumnType.INT;
      case "int", "integer" -> unsigned ? ColumnType.BIGINT : ColumnType.INT;
      case "bigint" -> unsigned ? ColumnType.decimal(20, 0) : ColumnType.BIGINT;
      case "bit" ->
          size(0) <= 1
              ? ColumnType.BOOLEAN
              : size(0) < Long.SIZE ? ColumnType.BIGINT : ColumnType.decimal(20, 0);
      case "float", "double", "real" -> ColumnType.DOUBLE;
      // MySQL's decimals go to 65 digits. Those get the widest type, and each value is checked.
      case "decimal", "numeric" ->
          size(0) > ColumnType.MAX_PRECISION
              ? ColumnType.decimal(ColumnType.MAX_PRECISION, Math.min(size(1), WIDE_DECIMAL_SCALE))
              : ColumnType.decimal(size(0) == 0 ? 10 : Math.max(size(0), size(1)), size(1));
      case "date" -> ColumnType.DATE;
      case "datetime", "timestamp" -> ColumnType.TIMESTAMP;
      case "binary",
          "varbinary",
          "tinyblob",
          "blob",
          "mediumblob",
          "longblob",
          "geometry",
          "vector" ->
          ColumnType.BINARY;
      default -> ColumnType.STRING;
    };
  }
}
