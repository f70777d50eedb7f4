package io.zipper.stage;

import static io.zipper.sql.Sql.commas;
import static io.zipper.sql.Sql.fill;

import io.zipper.engine.Keys;
import io.zipper.problem.Code;
import io.zipper.progress.Progress;
import io.zipper.sql.Dialect;
import io.zipper.sql.Field;
import io.zipper.sql.Session;
import io.zipper.sql.Sql;
import io.zipper.table.BusinessDate;
import io.zipper.table.ColumnType;
import io.zipper.table.Definition;
import io.zipper.table.Grain;
import io.zipper.table.Timeline;
import io.zipper.warehouse.Layout;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Optional;

/**
 * The intervals of an imported table's versions: what they mean, and whether they make a history.
 */
final class Intervals {
  private static final int KEYS_NAMED = 5;
  // The first moment that is in year 9999 in some zone.
  private static final LocalDateTime YEAR_9999 = LocalDate.of(9998, 12, 31).atStartOfDay();

  private final TypedRows versions;
  private final Import.Style style;
  private final Session session;
  private final Dialect sql;
  private final Layout layout;
  private final Timeline timeline;
  private long closedVersions;

  /** The versions have the timestamps {@code began} and {@code ended}. */
  Intervals(TypedRows versions, Import.Style style) {
    this.versions = versions;
    this.style = style;
    this.session = versions.session();
    this.sql = session.dialect();
    this.layout = new Layout(versions.table());
    this.timeline = versions.table().timeline();
  }

  /**
   * The column of ends with NULL for those that are open by their text, which may be no time at
   * all.
   */
  static RawColumn withoutOpenEnds(RawColumn end, Definition definition, Dialect sql) {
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
  String relation() {
    String onOpenDay =
        openDay(versions.table().definition())
            .map(
                day ->
                    " OR %s = %s"
                        .formatted(
                            sql.text(sql.cast("ended", ColumnType.DATE), ColumnType.DATE),
                            sql.string(day)))
            .orElse("");
    // A closed end such as 23:59:59 is the last second, where a bare date is the last whole day.
    String exact =
        style.closed()
            ? "CASE WHEN %s THEN %s ELSE %s END"
                .formatted(isWhole("ended"), aDateLater("ended"), aSecondLater("ended"))
            : "ended";
    return fill(
        """
        (SELECT v.*, {since} AS dt, CASE WHEN ended = {never} THEN {open} ELSE {till} END AS till
         FROM (SELECT {row}, op, began, CASE WHEN ended IS NULL OR ended >= {far}{onOpenDay} THEN {never} ELSE {exact} END AS ended
           FROM {rows} r) v)\
        """,
        "since",
        sql.dateOf("began", timeline),
        "never",
        sql.timestamp(BusinessDate.OPEN.stored()),
        "open",
        open(),
        "till",
        sql.dateOf("ended", timeline),
        "row",
        Field.list(Field.concat(layout.keys(), layout.content())),
        "far",
        sql.timestamp(YEAR_9999),
        "onOpenDay",
        onOpenDay,
        "exact",
        exact,
        "rows",
        versions.relation());
  }

  /** Refuses intervals that make no sense, and warns of those that the grain cannot show. */
  void check(Progress progress) {
    String intervals = relation();
    List<String> conditions =
        List.of(
            "began IS NULL",
            "ended < began",
            "dt = till",
            "NOT (" + isWhole("began") + " AND " + isWhole("ended") + ")",
            "till <> " + open());
    List<Long> counts =
        session.one(
            "SELECT %s FROM %s v".formatted(commas(conditions, Sql::countIf), intervals),
            row ->
                List.of(
                    row.getLong(1),
                    row.getLong(2),
                    row.getLong(3),
                    row.getLong(4),
                    row.getLong(5)));
    if (counts.get(0) > 0) {
      refuseAny(
          intervals,
          conditions.get(0),
          "have a version with no start",
          "Give each its start in the old table");
    }
    if (counts.get(1) > 0) {
      refuseAny(
          intervals,
          conditions.get(1),
          "have an interval that ends before it starts",
          "Mend them in the old table");
    }
    if (counts.get(2) > 0) {
      progress.warn(
          "%d versions were left out, because their intervals are empty at the grain of a %s."
              .formatted(counts.get(2), timeline.grain()));
    }
    if (counts.get(3) > 0) {
      progress.warn(
          "%d versions have a time finer than the %s, which was cut to it."
              .formatted(counts.get(3), timeline.grain()));
    }
    closedVersions = counts.get(4) - counts.get(2);
    if (!style.closed()
        && !style.stated()
        && counts.get(2) > closedVersions
        && counts.get(3) == 0) {
      refuseAny(
          intervals,
          conditions.get(2),
          "have versions that end on their start date, as closed intervals do",
          "Send intervals=closed; or, if those versions never held, intervals=half-open");
    }
  }

  /**
   * Refuses versions that overlap, or that plainly have the other style of interval.
   *
   * @param breaks a relation of the versions that the next one does not follow at once
   */
  void checkSuccession(String breaks) {
    refuseAny(
        breaks,
        "till = %s AND next_till = %s".formatted(open(), open()),
        "have two open rows",
        "In the old table, end the earlier row where the later one starts, or remove it");
    refuseAny(
        breaks,
        "overlapped",
        "have overlapping intervals",
        style.closed()
            ? "Mend them; or, if each end is the next start, send intervals=half-open"
            : "Mend them in the old table");
    int daySeconds = (int) Duration.ofDays(1).toSeconds();
    if (!timeline.isDaily() && (style.closed() || !style.stated())) {
      int grainSeconds =
          style.closed() ? (int) timeline.grain().unit().getDuration().toSeconds() : 0;
      refuseUsualGap(
          breaks,
          "next_began = " + sql.shift("ended", Grain.SECOND, daySeconds - grainSeconds),
          "have versions that end on the day before the next one starts, with no time",
          "Write each end as the next start, and send intervals=half-open");
    }
    if (!style.closed() && !style.stated()) {
      refuseUsualGap(
          breaks,
          "next_began IN (%s, %s)".formatted(aDateLater("ended"), aSecondLater("ended")),
          "have versions that end just before the next one starts, as closed intervals do",
          "Send intervals=closed; or, if the keys were really gone in between,"
              + " intervals=half-open");
    }
  }

  /**
   * A key is seldom gone between two versions, so a gap that is more usual than none is a matter of
   * style.
   */
  private void refuseUsualGap(String breaks, String gap, String fault, String remedy) {
    List<Long> counts =
        session.one(
            "SELECT %s, %s FROM %s b".formatted(Sql.countIf(gap), Sql.countIf("gap"), breaks),
            row -> List.of(row.getLong(1), row.getLong(2)));
    if (counts.get(0) > closedVersions - counts.get(1)) {
      refuseAny(breaks, gap, fault, remedy);
    }
  }

  private String open() {
    return sql.date(BusinessDate.OPEN, timeline.grain());
  }

  private String aDateLater(String time) {
    return sql.shift(time, Grain.SECOND, (int) timeline.grain().unit().getDuration().toSeconds());
  }

  private String aSecondLater(String time) {
    return sql.shift(sql.truncate(time, Grain.SECOND), Grain.SECOND, 1);
  }

  private String isWhole(String time) {
    return time
        + " = "
        + (timeline.isDaily()
            ? sql.cast(sql.cast(time, ColumnType.DATE), ColumnType.TIMESTAMP)
            : sql.truncate(time, timeline.grain()));
  }

  private void refuseAny(String relation, String condition, String fault, String remedy) {
    List<String> keys =
        Keys.sample(
            session,
            layout.keys(),
            "(SELECT * FROM " + relation + " v WHERE " + condition + ")",
            KEYS_NAMED);
    if (!keys.isEmpty()) {
      throw Code.BAD_HISTORY.because(
          "Keys such as %s %s. %s.".formatted(String.join(", ", keys), fault, remedy));
    }
  }
}
