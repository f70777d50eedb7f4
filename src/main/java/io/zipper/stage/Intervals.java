package io.zipper.stage;

import static io.zipper.history.Layout.OP;
import static io.zipper.sql.Sql.FALSE;
import static io.zipper.sql.Sql.any;
import static io.zipper.sql.Sql.countIf;
import static io.zipper.sql.Sql.not;
import static io.zipper.sql.Sql.string;
import static io.zipper.sql.Sql.timestamp;
import static io.zipper.sql.Sql.when;

import io.zipper.history.Keys;
import io.zipper.history.Layout;
import io.zipper.problem.Code;
import io.zipper.progress.Progress;
import io.zipper.sql.Alias;
import io.zipper.sql.Dialect;
import io.zipper.sql.Expr;
import io.zipper.sql.Field;
import io.zipper.sql.Relation;
import io.zipper.sql.Row;
import io.zipper.table.BusinessDate;
import io.zipper.table.ColumnType;
import io.zipper.table.Definition;
import io.zipper.table.Grain;
import io.zipper.table.Timeline;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Optional;

/**
 * The intervals of an imported table's versions: what they mean, and whether they make a history.
 */
final class Intervals {
  static final Field BEGAN = new Field("began", ColumnType.TIMESTAMP);
  static final Field ENDED = new Field("ended", ColumnType.TIMESTAMP);
  static final Alias NEXT = new Alias("next");
  static final Expr OVERLAPPED = NEXT.of(BEGAN).lt(ENDED);

  /** The key is gone for a time after the version. */
  static final Field GAP = Field.flag("gap");

  // The first moment that is in year 9999 in some zone.
  private static final LocalDateTime YEAR_9999 = LocalDate.of(9998, 12, 31).atStartOfDay();

  private final TypedRows versions;
  private final Import.Style style;

  private final Layout layout;
  private final Timeline timeline;
  private long closedVersions;

  /** The versions have the timestamps {@link #BEGAN} and {@link #ENDED}. */
  Intervals(TypedRows versions, Import.Style style) {
    this.versions = versions;
    this.style = style;

    this.layout = new Layout(versions.table());
    this.timeline = versions.table().timeline();
  }

  /**
   * The column of ends with NULL for those that are open by their text, which may be no time at
   * all.
   */
  static RawColumn withoutOpenEnds(RawColumn end, Definition definition, Dialect sql) {
    if (end.type().isTemporal()) {
      // Far quicker than a pattern, on each of an import's passes.
      return end.readAs(
          "CASE WHEN %1$s < %2$s THEN %1$s END"
              .formatted(end.expression(), sql.cast(sql.timestamp(YEAR_9999), end.type())));
    }
    String open = "\\+?(?:9999(?:\\D.*|\\d{4}|\\d{10})?|10000-.*|(?i:infinity))";
    String openEnd = definition.openEnd();
    if (openEnd != null) {
      open +=
          "|"
              + Spelling.quoted(openEnd)
              + openDay(definition).map(day -> "|" + day + ".*").orElse("");
    }
    return end.readAs(
        "CASE WHEN NOT %s THEN %s END"
            .formatted(
                sql.matches(sql.text(end.expression(), end.type()), "\\s*(?:" + open + ")\\s*"),
                end.expression()));
  }

  private static Optional<String> openDay(Definition definition) {
    return Optional.ofNullable(definition.openEnd())
        .map(text -> text.replaceFirst("^(\\d{4})[/.]?(\\d\\d)[/.]?(\\d\\d)", "$1-$2-$3"))
        .filter(text -> text.matches("\\d{4}-\\d\\d-\\d\\d.*"))
        .map(text -> text.substring(0, 10));
  }

  /** The versions with exact half-open intervals, and those cut to the grain as dt and till. */
  Relation rows() {
    Expr never = timestamp(BusinessDate.OPEN.stored());
    Expr onOpenDay =
        openDay(versions.table().definition())
            .filter(day -> !day.startsWith("9999"))
            .map(day -> ENDED.cast(ColumnType.DATE).text().eq(string(day)))
            .orElse(FALSE);
    Expr isOpen = any(List.of(ENDED.isNull(), ENDED.ge(timestamp(YEAR_9999)), onOpenDay));
    // A closed end such as 23:59:59 is the last second, where a bare date is the last whole day.
    Expr exact =
        style.closed() ? when(isWhole(ENDED), aDateAfterEnd()).otherwise(aSecondAfterEnd()) : ENDED;
    return versions
        .rows()
        .with(when(isOpen, never).otherwise(exact).as(ENDED))
        .select(Field.concat(layout.keys(), layout.content(), OP, BEGAN, ENDED))
        .named("exact")
        .with(
            layout.dateOf(BEGAN).as(layout.dt()),
            when(ENDED.eq(never), open()).otherwise(layout.dateOf(ENDED)).as(layout.till()))
        .named("intervals");
  }

  /** Refuses intervals that make no sense, and warns of those that the grain cannot show. */
  void check(Progress progress) {
    Relation intervals = rows();
    Expr isEmpty = layout.dt().eq(layout.till());
    Expr unstarted = countIf(BEGAN.isNull());
    Expr reversed = countIf(ENDED.lt(BEGAN));
    Expr empty = countIf(isEmpty);
    Expr cut = countIf(not(isWhole(BEGAN).and(isWhole(ENDED))));
    Expr ended = countIf(layout.till().ne(open()));
    Row found = intervals.totals(unstarted, reversed, empty, cut, ended);
    if (found.number(unstarted) > 0) {
      refuseAny(
          intervals,
          BEGAN.isNull(),
          "have a version with no start",
          "Give each its start in the old table");
    }
    if (found.number(reversed) > 0) {
      refuseAny(
          intervals,
          ENDED.lt(BEGAN),
          "have an interval that ends before it starts",
          "Mend them in the old table");
    }
    if (found.number(empty) > 0) {
      progress.warn(
          "%d versions were left out, because their intervals are empty at the grain of a %s."
              .formatted(found.number(empty), timeline.grain()));
    }
    if (found.number(cut) > 0) {
      progress.warn(
          "%d versions have a time finer than the %s, which was cut to it."
              .formatted(found.number(cut), timeline.grain()));
    }
    closedVersions = found.number(ended) - found.number(empty);
    if (!style.closed()
        && !style.stated()
        && found.number(empty) > closedVersions
        && found.number(cut) == 0) {
      refuseAny(
          intervals,
          isEmpty,
          "have versions that end on their start date, as closed intervals do",
          "Send intervals=closed; or, if those versions never held, intervals=half-open");
    }
  }

  /**
   * Refuses versions that overlap, or that plainly have the other style of interval.
   *
   * @param breaks the versions that the next one does not follow at once
   */
  void checkSuccession(Relation breaks) {
    refuseAny(
        breaks,
        layout.till().eq(open()).and(NEXT.of(layout.till()).eq(open())),
        "have two open rows",
        "In the old table, end the earlier row where the later one starts, or remove it");
    refuseAny(
        breaks,
        OVERLAPPED,
        "have overlapping intervals",
        style.closed()
            ? "Mend them; or, if each end is the next start, send intervals=half-open"
            : "Mend them in the old table");
    if (!timeline.isDaily() && (style.closed() || !style.stated())) {
      Duration gap =
          Duration.ofDays(1)
              .minus(style.closed() ? timeline.grain().unit().getDuration() : Duration.ZERO);
      refuseUsualGap(
          breaks,
          NEXT.of(BEGAN).eq(later(ENDED, gap)),
          "have versions that end on the day before the next one starts, with no time",
          "Write each end as the next start, and send intervals=half-open");
    }
    if (!style.closed() && !style.stated()) {
      refuseUsualGap(
          breaks,
          NEXT.of(BEGAN).in(List.of(aDateAfterEnd(), aSecondAfterEnd())),
          "have versions that end just before the next one starts, as closed intervals do",
          "Send intervals=closed; or, if the keys were really gone in between,"
              + " intervals=half-open");
    }
  }

  /**
   * A key is seldom gone between two versions, so a gap that is more usual than none is a matter of
   * style.
   */
  private void refuseUsualGap(Relation breaks, Expr gap, String fault, String remedy) {
    Expr suchGaps = countIf(gap);
    Expr allGaps = countIf(GAP);
    Row found = breaks.totals(suchGaps, allGaps);
    if (found.number(suchGaps) > closedVersions - found.number(allGaps)) {
      refuseAny(breaks, gap, fault, remedy);
    }
  }

  private Expr open() {
    return layout.date(BusinessDate.OPEN);
  }

  private Expr aDateAfterEnd() {
    return later(ENDED, timeline.grain().unit().getDuration());
  }

  private static Expr aSecondAfterEnd() {
    return later(ENDED.truncate(Grain.SECOND), Duration.ofSeconds(1));
  }

  private static Expr later(Expr time, Duration by) {
    return time.map(
        time.type(), (sql, value) -> sql.shift(value, Grain.SECOND, (int) by.toSeconds()));
  }

  private Expr isWhole(Expr time) {
    return time.eq(
        timeline.isDaily()
            ? time.cast(ColumnType.DATE).cast(ColumnType.TIMESTAMP)
            : time.truncate(timeline.grain()));
  }

  private void refuseAny(Relation rows, Expr condition, String fault, String remedy) {
    Optional<String> keys = Keys.sample(layout, rows.where(condition));
    if (keys.isPresent()) {
      throw Code.BAD_HISTORY.because(
          "Keys such as %s %s. %s.".formatted(keys.get(), fault, remedy));
    }
  }
}
