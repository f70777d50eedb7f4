package io.zipper.sql;

import io.zipper.problem.Code;
import io.zipper.problem.Problem;
import io.zipper.table.BusinessDate;
import io.zipper.table.ColumnType;
import io.zipper.table.Grain;
import io.zipper.table.Timeline;
import java.time.LocalDateTime;
import java.time.Period;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.Optional;

/** How one engine spells what standard SQL leaves open. Every method returns a fragment of SQL. */
public interface Dialect {
  /** Wall time as every engine's TIMESTAMP literal takes it. */
  DateTimeFormatter WALL_TIME = DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSSSSS");

  String type(ColumnType type);

  /** A user's name as an identifier. */
  String quote(String name);

  /** Any text as an expression with exactly that value. */
  String string(String value);

  /** True when both are equal or both are NULL, and never NULL itself. */
  String same(String left, String right);

  /** The keywords of a join that keeps each left row once if it has a match. */
  String semiJoin();

  /** A window function that gives the frame's first value that is not NULL. */
  String firstNonNull(String value);

  /** A value's one spelling as text: ISO dates and times, plain numbers, base64. */
  String text(String value, ColumnType type);

  /** The value as another type, or NULL where that would change it. */
  String convert(String value, ColumnType from, ColumnType to, ZoneId zone);

  /** Text as a type, as {@link #convert} gives it. A spelling that is not common may give NULL. */
  default String parseCommon(String text, ColumnType type, ZoneId zone) {
    return convert(text, ColumnType.STRING, type, zone);
  }

  /** A window function that numbers rows from one, in the order of the scan where there is one. */
  String rowNumber();

  String matches(String text, String regex);

  /** The lower-case hexadecimal SHA-256 of the text's UTF-8. */
  String sha256(String text);

  /** A date or timestamp, moved by a number of dates of the grain. */
  String shift(String date, Grain grain, int dates);

  /** A timestamp, cut down to the start of its hour, minute or second. */
  String truncate(String timestamp, Grain grain);

  /** The day that lies a period before today. */
  String daysAgo(Period period);

  /** Milliseconds since 1970 as a timestamp in UTC. */
  String ofEpochMillis(String millis);

  /** A timestamp in UTC as wall time in the zone. */
  String toWall(String utc, ZoneId zone);

  /** A wall time in the zone as a timestamp in UTC. */
  String toUtc(String wall, ZoneId zone);

  default String cast(String value, ColumnType type) {
    return "CAST(" + value + " AS " + type(type) + ")";
  }

  default String nullOf(ColumnType type) {
    return cast("NULL", type);
  }

  /** A value as a type that holds all of its own. */
  default String widen(String value, ColumnType from, ColumnType to) {
    if (from.equals(to)) {
      return value;
    }
    if (from.equals(ColumnType.DOUBLE) && to.equals(ColumnType.STRING)) {
      // Doubles that are equal must stay equal.
      return "CASE WHEN %s = 0 THEN '0.0' ELSE replace(%s, '-nan', 'nan') END"
          .formatted(value, text(value, from));
    }
    return to.equals(ColumnType.STRING) ? text(value, from) : cast(value, to);
  }

  default String timestamp(LocalDateTime wall) {
    return "TIMESTAMP '" + WALL_TIME.format(wall) + "'";
  }

  default String date(BusinessDate date, Grain grain) {
    return grain == Grain.DAY ? "DATE '" + date.day() + "'" : timestamp(date.stored());
  }

  /** The date, as it is stored, in which a wall time falls. */
  default String dateOf(String wall, Timeline timeline) {
    return timeline.isDaily()
        ? cast(wall, ColumnType.DATE)
        : toUtc(truncate(wall, timeline.grain()), timeline.zone());
  }

  /**
   * The condition that the engine's tables would give a timestamp back changed, if they ever do.
   */
  default Optional<String> wouldAlter(String timestamp) {
    return Optional.empty();
  }

  /** The refusal of such a timestamp. */
  static Problem alteredTimestamp() {
    return Code.BAD_VALUE.because(
        "A timestamp lies inside the last second of 1969, such as 1969-12-31 23:59:59.5, which the"
            + " cluster's ORC files would give back a second late. Correct it, or declare its"
            + " column as a string under 'columns'.");
  }

  /** A named step of a WITH clause, which the engine is to plan as part of each that reads it. */
  default String step(String name, String query) {
    return name + " AS (" + query + ")";
  }
}
