package io.zipper.source;

import static java.util.Objects.requireNonNullElse;

import io.zipper.table.ColumnType;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A database's column type, such as {@code decimal(12,2) unsigned} or, for PostgreSQL, {@code
 * pg_time(3)}. Pulls and change events both map through it, which is what gives a row the same
 * values by either way.
 *
 * @param arguments what stands between the parentheses
 */
public record SourceType(String base, String arguments, boolean unsigned) {
  private static final Pattern DECLARATION =
      Pattern.compile("\\s*(\\w*)\\s*(?:\\((.*)\\))?(.*)", Pattern.DOTALL);
  private static final Pattern LABEL = Pattern.compile("'((?:[^']|'')*+)'");
  private static final String POSTGRES = "pg_";

  /**
   * What a decimal is stored as if its source allows more digits than any has, until its values
   * need more.
   */
  public static final ColumnType WIDE_DECIMAL = ColumnType.decimal(ColumnType.MAX_PRECISION, 18);

  public static SourceType ofPostgres(String name, int precision, int scale) {
    String sizes =
        switch (name) {
          case "numeric" -> precision + "," + scale;
          case "bit" -> Integer.toString(precision);
          case "time", "timestamp" -> Integer.toString(scale);
          default -> "";
        };
    return new SourceType(
        POSTGRES + name.replaceAll("\\W", "").toLowerCase(Locale.ROOT), sizes, false);
  }

  public static SourceType parse(String declaration) {
    Matcher parts = DECLARATION.matcher(declaration);
    if (!parts.matches()) {
      throw new IllegalStateException("The pattern takes any text");
    }
    return new SourceType(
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

  public boolean isPostgres() {
    return base.startsWith(POSTGRES);
  }

  /** Whether it has one of these names, in either database. */
  public boolean is(String... names) {
    for (String name : names) {
      if (base.equals(name)
          || (isPostgres()
              && base.length() == POSTGRES.length() + name.length()
              && base.endsWith(name))) {
        return true;
      }
    }
    return false;
  }

  /** Whether it is a decimal whose values may need more digits than a stored one can have. */
  public boolean isWideDecimal() {
    return is("decimal", "numeric")
        && (size(0) > ColumnType.MAX_PRECISION
            || (isPostgres() && (size(0) == 0 || size(1) > size(0))));
  }

  public ColumnType columnType() {
    if (isWideDecimal()) {
      return isPostgres()
          ? WIDE_DECIMAL
          : ColumnType.decimal(ColumnType.MAX_PRECISION, Math.min(size(1), WIDE_DECIMAL.scale()));
    }
    return isPostgres() ? ofPostgres() : ofMySql();
  }

  private ColumnType ofPostgres() {
    String name = base.substring(POSTGRES.length());
    return switch (name) {
      case "float4" -> ColumnType.DOUBLE;
      case "timestamptz" -> ColumnType.TIMESTAMP;
      default -> TypeNames.find(name, size(0), size(1)).orElse(ColumnType.STRING);
    };
  }

  private ColumnType ofMySql() {
    return switch (base) {
      case "tinyint", "smallint", "mediumint", "year", "bool", "boolean" -> ColumnType.INT;
      case "int", "integer" -> unsigned ? ColumnType.BIGINT : ColumnType.INT;
      case "bigint" -> unsigned ? ColumnType.decimal(20, 0) : ColumnType.BIGINT;
      case "bit" ->
          size(0) <= 1
              ? ColumnType.BOOLEAN
              : size(0) < Long.SIZE ? ColumnType.BIGINT : ColumnType.decimal(20, 0);
      case "float", "double", "real" -> ColumnType.DOUBLE;
      case "decimal", "numeric" ->
          ColumnType.decimal(size(0) == 0 ? 10 : Math.max(size(0), size(1)), size(1));
      case "date" -> ColumnType.DATE;
      case "datetime", "timestamp" -> ColumnType.TIMESTAMP;
      case "binary",
          "varbinary",
          "tinyblob",
          "blob",
          "mediumblob",
          "longblob",
          "geometry",
          "point",
          "linestring",
          "polygon",
          "multipoint",
          "multilinestring",
          "multipolygon",
          "geometrycollection",
          "geomcollection",
          "vector" ->
          ColumnType.BINARY;
      default -> ColumnType.STRING;
    };
  }
}
