package io.zipper.local;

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

  private final String text;
  private final String trimmed;
  private final ColumnType type;
  private final ZoneId zone;
  private final StringBuilder cases = new StringBuilder();

  private TextConversions(String text, ColumnType type, ZoneId zone) {
    this.text = text;
    this.trimmed = "trim(" + text + ", " + SQL.string(" \t\u00a0\u3000") + ")";
    this.type = type;
    this.zone = zone;
  }

  static String parse(String text, ColumnType type, ZoneId zone) {
    return new TextConversions(text, type, zone).common().others().expression();
  }

  /** Reads only the common spelling, which takes a fraction of the time to plan. */
  static String parseCommon(String text, ColumnType type, ZoneId zone) {
    return new TextConversions(text, type, zone).common().expression();
  }

  private TextConversions common() {
    String cast = tryCast(text, type);
    String readsBack = SQL.cast(cast, ColumnType.STRING) + " = " + text;
    return switch (type.kind()) {
      case STRING -> this;
      case BOOLEAN ->
          reads("list_contains(['true', 't', 'yes', 'y', '1'], lower(" + trimmed + "))", "TRUE")
              .reads(
                  "list_contains(['false', 'f', 'no', 'n', '0'], lower(" + trimmed + "))", "FALSE");
      case INT, BIGINT, DECIMAL -> reads(readsBack, cast);
      // Up to 15 digits always survive.
      case DOUBLE ->
          reads("contains(" + text + ", '_')", "NULL")
              .reads("strlen(%s) <= 15 AND isfinite(%s)".formatted(text, cast), cast)
              .reads(readsBack, cast);
      case DATE -> reads("strlen(" + text + ") = 10 AND " + readsBack, cast);
      case TIMESTAMP ->
          reads(SQL.matches(text, ISO_DAY + "(" + TIME + ")?"), cast)
              .reads(
                  SQL.matches(text, ISO_DAY + "T\\d\\d:\\d\\d:\\d\\d(\\.\\d{1,6})?Z"),
                  SQL.toWall(cast, zone));
      case BINARY -> reads("TRUE", "TRY(from_base64(" + trimmed + "))");
    };
  }

  private TextConversions others() {
    return switch (type.kind()) {
      case STRING, BOOLEAN, BINARY -> this;
      case INT, BIGINT, DECIMAL -> exactNumbers();
      case DOUBLE -> doubles();
      case DATE ->
          reads(
              SQL.matches(trimmed, DAY + "([T ]00?:00(:00(\\.0+)?)?)?"),
              SQL.cast(tryCast(iso(), ColumnType.TIMESTAMP), type));
      case TIMESTAMP ->
          reads(SQL.matches(trimmed, DAY + "(" + TIME + ")?"), tryCast(iso(), type))
              .reads(SQL.matches(trimmed, DAY + TIME + OFFSET), SQL.toWall(utc(), zone));
    };
  }

  /** An exponent may not stand for digits that are not there, as in Excel's 1.23457E+11. */
  private TextConversions exactNumbers() {
    String number = tryCast(trimmed, type);
    String fraction = type.scale() == 0 ? "0+" : "\\d{1," + type.scale() + "}0*";
    String hasItsDigits =
        "strlen(regexp_extract(%s, '\\.(\\d+)', 1)) >= TRY_CAST(regexp_extract(%s, '[eE](.*)', 1) AS INT)"
            .formatted(trimmed, trimmed);
    String isExact =
        "CAST(CAST(%s AS VARCHAR) AS DOUBLE) = %s"
            .formatted(number, tryCast(trimmed, ColumnType.DOUBLE));
    return reads(SQL.matches(trimmed, "[-+]?(\\d+\\.?|\\d*\\." + fraction + ")"), number)
        .reads(
            String.join(
                " AND ",
                SQL.matches(trimmed, "[-+]?\\d(\\.\\d{1,14})?[eE][-+]?\\d\\d?"),
                hasItsDigits,
                isExact),
            number);
  }

  /** A longer number must be the spelling of a double. */
  private TextConversions doubles() {
    String number = tryCast(trimmed, type);
    String digits = "strlen(trim(regexp_replace(" + trimmed + ", '[eE].*|[-+.]', '', 'g'), '0'))";
    return reads(SQL.matches(trimmed, "(?i)nan|[-+]?inf(inity)?"), number)
        .reads(
            SQL.matches(trimmed, "[-+]?\\d+"),
            "CASE WHEN TRY_CAST(%s AS HUGEINT) = TRY_CAST(%s AS HUGEINT) THEN %s END"
                .formatted(number, trimmed, number))
        .reads(
            "(strlen(%s) <= 18 OR %s <= 17) AND isfinite(%s)".formatted(text, digits, number),
            number);
  }

  /** A date with hyphens, and its time with seconds. */
  private String iso() {
    return "regexp_replace(regexp_replace(%s, %s, '\\1-\\2\\4-\\3\\5'), '^([^:]*:\\d\\d)($|[^:\\d])', '\\1:00\\2')"
        .formatted(trimmed, SQL.string("^" + DAY));
  }

  private String utc() {
    return "timezone('UTC', TRY_CAST(regexp_replace("
        + iso()
        + ", ' ([-+Z])', '\\1') AS TIMESTAMPTZ))";
  }

  private static String tryCast(String value, ColumnType to) {
    return "TRY_CAST(" + value + " AS " + SQL.type(to) + ")";
  }

  private TextConversions reads(String condition, String value) {
    cases.append(" WHEN ").append(condition).append(" THEN ").append(value);
    return this;
  }

  private String expression() {
    return cases.isEmpty() ? text : "CASE" + cases + " END";
  }
}
