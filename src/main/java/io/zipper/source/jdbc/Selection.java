package io.zipper.source.jdbc;

import static io.zipper.sql.SqlText.commas;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.zipper.problem.Code;
import io.zipper.problem.Problem;
import io.zipper.source.SourceType;
import io.zipper.stage.RawColumn;
import io.zipper.table.BusinessDate;
import io.zipper.table.ColumnType;
import io.zipper.table.Timeline;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The queries of one pull. Every value in them is a literal that Zipper spelled, so they are plain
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

  /** A query with no rows, and with all the source's columns: those that show, and these. */
  String probe(List<String> invisible) {
    return query(
            "src.*" + invisible.stream().map(name -> ", " + quote.apply(name)).collect(joining()),
            pull.dates().to())
        + " LIMIT 0";
  }

  /** The query for one date, to which a filter may be added. */
  String query(String selectList, BusinessDate date) {
    return "SELECT " + selectList + " FROM " + from(date);
  }

  /**
   * The filter for a date's partition or for a window of changes, given all the source's columns.
   */
  String filter(List<RawColumn> columns, BusinessDate date, Pull.@Nullable Window window) {
    String partition = pull.source().partition();
    if (partition != null) {
      return " WHERE " + inPartition(named(columns, partition, "partition"), date);
    }
    return window == null ? "" : " WHERE " + changedWithin(columns, window);
  }

  /**
   * A filter that lets at least these keys through, by those of their parts that can be spelled.
   */
  Optional<String> filter(
      List<RawColumn> columns,
      List<List<@Nullable String>> keys,
      BiFunction<RawColumn, String, Optional<String>> literal) {
    List<String> conditions = new ArrayList<>();
    for (int i = 0; i < pull.definition().key().size(); i++) {
      if (pull.definition()
          .lists(
              pull.definition().shardColumn().stream().toList(), pull.definition().key().get(i))) {
        continue;
      }
      int part = i;
      RawColumn column = named(columns, pull.definition().key().get(part), "key");
      List<Optional<String>> values =
          keys.stream()
              .map(key ->
                  Optional.ofNullable(key.get(part)).flatMap(text -> literal.apply(column, text)))
              .distinct()
              .toList();
      if (values.stream().allMatch(Optional::isPresent)) {
        conditions.add(
            quote.apply(column.name()) + " IN (" + commas(values, Optional::orElseThrow) + ")");
      }
    }
    return conditions.isEmpty()
        ? Optional.empty()
        : Optional.of(" WHERE " + String.join(" AND ", conditions));
  }

  /** A query that counts the rows changed since then, unless only reading them can tell. */
  Optional<String> countSince(List<RawColumn> columns, LocalDateTime wall) {
    boolean comparable =
        pull.definition().changedAt().stream()
            .allMatch(name -> bound(named(columns, name, "changedAt"), wall, false).isPresent());
    Pull.Window since = new Pull.Window(Optional.of(wall), Optional.empty(), false);
    return comparable
        ? Optional.of(
            query("count(*)", pull.dates().to()) + " WHERE " + changedWithin(columns, since))
        : Optional.empty();
  }

  /** The source's table, quoted. */
  String table() {
    return pull.table().stream().map(quote).collect(joining("."));
  }

  private String from(BusinessDate date) {
    if (!pull.table().isEmpty()) {
      return table() + " src";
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
    if (bound(column, start, false).isPresent()) {
      return within(column, Optional.of(start), Optional.of(timeline.wallEnd(date)));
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
  String changedWithin(List<RawColumn> columns, Pull.Window window) {
    List<String> cases = new ArrayList<>();
    String earlierAreNull = "";
    for (String changedAt : pull.definition().changedAt()) {
      RawColumn column = named(columns, changedAt, "changedAt");
      String name = quote.apply(column.name());
      cases.add("(" + earlierAreNull + within(column, window.from(), window.until()) + ")");
      // MySQL's zero date is NULL to Zipper, and sorts before every real one.
      boolean hasZeroDates =
          column.source() != null
              && !SourceType.parse(column.source().type()).isPostgres()
              && isTime(column);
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

  /**
   * A column that does not compare as times do lets all its values through, to be sorted out later.
   */
  private String within(
      RawColumn column, Optional<LocalDateTime> from, Optional<LocalDateTime> until) {
    String name = quote.apply(column.name());
    String bounds =
        Stream.of(
                from.flatMap(wall -> bound(column, wall, false)),
                until.flatMap(wall -> bound(column, wall, true)))
            .flatMap(Optional::stream)
            .map(bound -> name + bound)
            .collect(joining(" AND "));
    return bounds.isEmpty() ? name + " IS NOT NULL" : bounds;
  }

  /** A comparison with a bound, which is moved outwards to what the column can express. */
  private Optional<String> bound(RawColumn column, LocalDateTime wall, boolean isUpper) {
    LocalDateTime inclusive = isUpper ? wall.minusNanos(1) : wall;
    String comparison = isUpper ? " <= " : " >= ";
    if (ColumnType.DATE.equals(column.offered())) {
      return Optional.of(comparison + "'" + inclusive.toLocalDate() + "'");
    }
    if (isTime(column)) {
      return Optional.of(
          (isUpper ? " < '" : " >= '") + SECONDS.format(timeLiteral.forColumn(column, wall)) + "'");
    }
    return column
        .formatIn(pull.definition())
        .flatMap(format -> format.sortable(inclusive.atZone(timeline.zone())))
        .map(text ->
            comparison + (column.isText() || !text.matches("-?\\d+") ? "'" + text + "'" : text));
  }

  private static boolean isTime(RawColumn column) {
    return column.offered() != null && column.offered().isTemporal();
  }

  private RawColumn named(List<RawColumn> columns, String name, String field) {
    return columns.stream()
        .filter(column -> pull.definition().lists(List.of(name), column.name()))
        .findFirst()
        .orElseThrow(() ->
            Code.MISSING_COLUMN.because(
                "The source has no column %s, which the definition names under '%s'. Correct the name, or list a new one under 'renamed'."
                    .formatted(Problem.quote(name), field)));
  }
}
