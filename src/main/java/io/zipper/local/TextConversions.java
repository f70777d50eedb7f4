package io.zipper.local;

import static io.zipper.sql.Sql.fill;

import io.zipper.table.ColumnType;
import java.time.ZoneId;

/**
 * Reads text as a type, and gives NULL where it is not exactly a value of that type. DuckDB's own
 * casts round, cut and guess, so each is guarded. The common spelling is tried first, since a
 * pattern costs more than the cast.
 */
final class TextConversions {
  private static final DuckDbDialect SQL = DuckDbDialect.INSTANCE;

  // The year comes first in every form. 01/02/2024 could be either month, so it fits none.
  private static final String DAY = "(\\d{4})(?:[-/.年](\\d\\d?)[-/.月](\\d\\d?)日?|(\\d\\d)(\\d\\d))";
  private static final String TIME = "[T ]\\d\\d?:\\d\\d(:\\d\\d(\\.\\d{1,6}0*)?)?";
  private static final String OFFSET = " ?(Z|UTC|[-+]\\d\\d(:?\\d\\d)?)";
  private static final String ISO_DAY = "[1-9]\\d\\d\\d-\\d\\d-\\d\\d";

  private TextConversions() {}

  static String parse(String text, ColumnType type, ZoneId zone) {
    return parse(text, type, zone, common(type) + "\n" + others(type));
  }

  /** Reads only the common spelling, which takes a fraction of the time to plan. */
  static String parseCommon(String text, ColumnType type, ZoneId zone) {
    return parse(text, type, zone, common(type));
  }

  private static String common(ColumnType type) {
    return switch (type.kind()) {
      case STRING -> "";
      case BOOLEAN ->
          """
          WHEN list_contains(['true', 't', 'yes', 'y', '1'], lower({trimmed})) THEN TRUE
          WHEN list_contains(['false', 'f', 'no', 'n', '0'], lower({trimmed})) THEN FALSE\
          """;
      case INT, BIGINT, DECIMAL -> "WHEN CAST({cast} AS VARCHAR) = {text} THEN {cast}";
      // Up to 15 digits always survive.
      case DOUBLE ->
          """
          WHEN contains({text}, '_') THEN NULL
          WHEN strlen({text}) <= 15 AND isfinite({cast}) THEN {cast}
          WHEN CAST({cast} AS VARCHAR) = {text} THEN {cast}\
          """;
      case DATE -> "WHEN strlen({text}) = 10 AND CAST({cast} AS VARCHAR) = {text} THEN {cast}";
      case TIMESTAMP ->
          "WHEN regexp_full_match({text}, {isoWall}) THEN {cast} WHEN regexp_full_match({text},"
              + " {isoUtc}) THEN {utcInZone}";
      case BINARY -> "WHEN TRUE THEN TRY(from_base64({trimmed}))";
    };
  }

  private static String others(ColumnType type) {
    return switch (type.kind()) {
      case STRING, BOOLEAN, BINARY -> "";
      // An exponent may not stand for digits that are not there, as in Excel's 1.23457E+11.
      case INT, BIGINT, DECIMAL ->
          """
          WHEN regexp_full_match({trimmed}, {exact}) THEN TRY_CAST({trimmed} AS {type})
          WHEN regexp_full_match({trimmed}, '[-+]?\\d(\\.\\d{1,14})?[eE][-+]?\\d\\d?')
           AND strlen(regexp_extract({trimmed}, '\\.(\\d+)', 1)) >= TRY_CAST(regexp_extract({trimmed}, '[eE](.*)', 1) AS INT)
           AND CAST(CAST(TRY_CAST({trimmed} AS {type}) AS VARCHAR) AS DOUBLE) = TRY_CAST({trimmed} AS DOUBLE)
          THEN TRY_CAST({trimmed} AS {type})\
          """;
      // A longer number must be the spelling of a double.
      case DOUBLE ->
          """
          WHEN regexp_full_match({trimmed}, '(?i)nan|[-+]?inf(inity)?') THEN TRY_CAST({trimmed} AS DOUBLE)
          WHEN regexp_full_match({trimmed}, '[-+]?\\d+')
          THEN CASE WHEN TRY_CAST(TRY_CAST({trimmed} AS DOUBLE) AS HUGEINT) = TRY_CAST({trimmed} AS HUGEINT)
                    THEN TRY_CAST({trimmed} AS DOUBLE) END
          WHEN (strlen({text}) <= 18
                OR strlen(trim(regexp_replace({trimmed}, '[eE].*|[-+.]', '', 'g'), '0')) <= 17)
           AND isfinite(TRY_CAST({trimmed} AS DOUBLE)) THEN TRY_CAST({trimmed} AS DOUBLE)\
          """;
      case DATE ->
          "WHEN regexp_full_match({trimmed}, {midnight}) THEN CAST(TRY_CAST({iso} AS TIMESTAMP) AS"
              + " DATE)";
      case TIMESTAMP ->
          """
          WHEN regexp_full_match({trimmed}, {wall}) THEN TRY_CAST({iso} AS TIMESTAMP)
          WHEN regexp_full_match({trimmed}, {instant}) THEN {inZone}\
          """;
    };
  }

  private static String parse(String text, ColumnType type, ZoneId zone, String spellings) {
    if (type.equals(ColumnType.STRING)) {
      return text;
    }
    String trimmed = "trim(" + text + ", " + SQL.string(" \t\u00a0\u3000") + ")";
    String cast = "TRY_CAST(" + text + " AS " + SQL.type(type) + ")";
    String iso =
        "regexp_replace(regexp_replace(%s, %s, '\\1-\\2\\4-\\3\\5'), '^([^:]*:\\d\\d)($|[^:\\d])', '\\1:00\\2')"
            .formatted(trimmed, SQL.string("^" + DAY));
    String utc =
        "timezone('UTC', TRY_CAST(regexp_replace(" + iso + ", ' ([-+Z])', '\\1') AS TIMESTAMPTZ))";
    return fill(
        "CASE " + spellings + " END",
        "cast",
        cast,
        "isoUtc",
        SQL.string(ISO_DAY + "T\\d\\d:\\d\\d:\\d\\d(\\.\\d{1,6})?Z"),
        "utcInZone",
        SQL.toWall(cast, zone),
        "text",
        text,
        "trimmed",
        trimmed,
        "type",
        SQL.type(type),
        "exact",
        SQL.string(
            "[-+]?(\\d+\\.?|\\d*\\."
                + (type.scale() == 0 ? "0+" : "\\d{1," + type.scale() + "}0*")
                + ")"),
        "midnight",
        SQL.string(DAY + "([T ]00?:00(:00(\\.0+)?)?)?"),
        "isoWall",
        SQL.string(ISO_DAY + "(" + TIME + ")?"),
        "wall",
        SQL.string(DAY + "(" + TIME + ")?"),
        "instant",
        SQL.string(DAY + TIME + OFFSET),
        "iso",
        iso,
        "inZone",
        SQL.toWall(utc, zone));
  }
}
