package io.zipper.source.jdbc;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.zipper.problem.Code;
import io.zipper.problem.Problem;
import io.zipper.stage.RawColumn;
import io.zipper.table.BusinessDate;
import io.zipper.table.ColumnType;
import io.zipper.table.Timeline;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The queries of one pull. Every value in them is a date that Zipper spelled, so they are plain
 * text.
 */
final class Selection {
  // Skips casts, comments and quoted text, but takes ':date' as the placeholder that it was meant
  // as.
  private static final Pattern DATE_PLACEHOLDER =
      Pattern.compile(
          "(':date'|:date\\b)|::|--[^\\n"
              + "]*+|/\\*.*?\\*/|'(?:[^'\\\\]++|\\\\.)*+'|\"[^\"]*+\"|`[^`]*+`",
          Pattern.DOTALL);
  private static final DateTimeFormatter SECONDS =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss");

  private final Pull pull;
  private final Timeline timeline;
  private final UnaryOperator<String> quote;
  private final TimeLiteral timeLiteral;

  /**
   * Spells a wall time in the table's zone so that the source compares it rightly with a column.
   */
  interface TimeLiteral {
    LocalDateTime forColumn(RawColumn column, LocalDateTime wall);
  }

  Selection(Pull pull, UnaryOperator<String> quote, TimeLiteral timeLiteral) {
    this.pull = pull;
    this.timeline = pull.definition().timeline();
    this.quote = quote;
    this.timeLiteral = timeLiteral;
  }

  /** A query with all the source's columns and no rows. */
  String probe() {
    return "SELECT * FROM " + from(pull.dates().to()) + " LIMIT 0";
  }

  /** The query for one date, given all the source's columns. */
  String query(String selectList, List<RawColumn> columns, BusinessDate date) {
    String partition = pull.source().partition();
    Pull.Window window = pull.changes();
    String filter = "";
    if (partition != null) {
      filter = " WHERE " + inPartition(named(columns, partition, "partition"), date);
    } else if (window != null && !pull.definition().changedAt().isEmpty()) {
      filter = " WHERE " + changedWithin(columns, window);
    }
    return "SELECT " + selectList + " FROM " + from(date) + filter;
  }

  private String from(BusinessDate date) {
    String table = pull.source().table();
    if (table != null) {
      return Arrays.stream(table.split("\\.", -1)).map(quote).collect(joining(".")) + " src";
    }
    String literal =
        "'"
            + (timeline.isDaily() ? date.day().toString() : SECONDS.format(timeline.start(date)))
            + "'";
    String query = requireNonNull(pull.source().query()).strip().replaceFirst(";$", "");
    return "("
        + DATE_PLACEHOLDER
            .matcher(query)
            .replaceAll(found -> found.group(1) == null ? "$0" : literal)
        + "\n) src";
  }

  private String inPartition(RawColumn column, BusinessDate date) {
    String name = quote.apply(column.name());
    LocalDateTime start = timeline.start(date).toLocalDateTime();
    ColumnType type = requireNonNullElse(column.offered(), ColumnType.STRING);
    if (type.isTemporal()) {
      return name
          + " >= "
          + bound(column, start, false)
          + " AND "
          + name
          + " < "
          + bound(column, timeline.wallEnd(date), true);
    }
    // Partitions are commonly named 2024-03-01 or 20240301, with as much of the time as the grain
    // has.
    String whole = SECONDS.format(start);
    String iso =
        whole.replaceFirst(
            switch (timeline.grain()) {
              case DAY -> " .*";
              case HOUR -> ":.*";
              case MINUTE -> ":..$";
              case SECOND -> "$";
            },
            "");
    String digits = iso.replaceAll("\\D", "");
    return type.isNumber()
        ? name + " = " + digits
        : name
            + " IN ("
            + Stream.of(iso, digits, whole, whole.replace(' ', 'T'))
                .distinct()
                .collect(joining("', '", "'", "'"))
            + ")";
  }

  /** Bare columns against constants, and no COALESCE, so that the source can use its indexes. */
  private String changedWithin(List<RawColumn> columns, Pull.Window window) {
    List<String> cases = new ArrayList<>();
    String earlierAreNull = "";
    for (String changedAt : pull.definition().changedAt()) {
      RawColumn column = named(columns, changedAt, "changedAt");
      String name = quote.apply(column.name());
      // Text and numbers do not compare as times do, so all their rows are read and sorted out
      // later.
      String within = name + " IS NOT NULL";
      if (column.offered() != null && column.offered().isTemporal()) {
        within =
            window
                    .from()
                    .map(from -> name + " >= " + bound(column, from, false) + " AND ")
                    .orElse("")
                + name
                + " < "
                + bound(column, window.until(), true);
      }
      cases.add("(" + earlierAreNull + within + ")");
      // A zero date is NULL to Zipper, and sorts before every real one.
      boolean hasZeroDates =
          column.sourceType() != null && column.offered() != null && column.offered().isTemporal();
      earlierAreNull +=
          (hasZeroDates
                  ? "(" + name + " IS NULL OR " + name + " < '0001-01-01')"
                  : name + " IS NULL")
              + " AND ";
    }
    if (window.undated()) {
      cases.add("(" + earlierAreNull + "1 = 1)");
    }
    return String.join(" OR ", cases);
  }

  /** A bound, moved outwards to what the column can express. */
  private String bound(RawColumn column, LocalDateTime wall, boolean isUpper) {
    if (ColumnType.DATE.equals(column.offered())) {
      return "'"
          + (isUpper ? wall.minusNanos(1).toLocalDate().plusDays(1) : wall.toLocalDate())
          + "'";
    }
    return "'" + SECONDS.format(timeLiteral.forColumn(column, wall)) + "'";
  }

  private RawColumn named(List<RawColumn> columns, String name, String field) {
    return columns.stream()
        .filter(column -> pull.definition().lists(List.of(name), column.name()))
        .findFirst()
        .orElseThrow(
            () ->
                Code.MISSING_COLUMN.because(
                    "The source has no column %s, which the definition names under '%s'. Correct the name, or list a new one under 'renamed'."
                        .formatted(Problem.quote(name), field)));
  }
}
