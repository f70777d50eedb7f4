package io.zipper.stage;

import static io.zipper.sql.Sql.commas;
import static io.zipper.sql.Sql.fill;

import io.zipper.engine.Keys;
import io.zipper.engine.Spans;
import io.zipper.problem.Code;
import io.zipper.problem.Problem;
import io.zipper.progress.Progress;
import io.zipper.sql.Dialect;
import io.zipper.sql.Field;
import io.zipper.sql.Session;
import io.zipper.sql.Sql;
import io.zipper.table.BusinessDate;
import io.zipper.table.Column;
import io.zipper.table.ColumnType;
import io.zipper.table.DateRange;
import io.zipper.table.Definition;
import io.zipper.table.Grain;
import io.zipper.table.Table;
import io.zipper.table.Timeline;
import io.zipper.warehouse.Layout;
import io.zipper.warehouse.Op;
import io.zipper.warehouse.Reading;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Turns an existing zipper table into the incremental batches that would have built it. */
public final class Adoption {
  private static final int KEYS_NAMED = 5;
  // dbt's own bookkeeping. No later load would have these columns.
  private static final String DBT_DELETED = "dbt_is_deleted";
  private static final Set<String> DBT_COLUMNS =
      Set.of("dbt_scd_id", "dbt_updated_at", DBT_DELETED);

  private final Table table;
  private final Timeline timeline;
  private final Style style;
  private final Progress progress;

  /** How the existing table shows its intervals. */
  public record Style(String startColumn, String endColumn, boolean closed) {}

  /**
   * The staged entries, the dates on which they fall, in order, and any shortcut to their states.
   */
  public record Adopted(Staged staged, List<BusinessDate> dates, @Nullable Spans spans) {}

  public Adoption(Table table, Style style, Progress progress) {
    this.table = table;
    this.timeline = table.timeline();
    this.style = style;
    this.progress = progress;
  }

  public Adopted stage(Reading warehouse, RawRows raw) {
    // The dates are not known yet, so columns join at the dawn of time and are dated afterwards.
    Intake intake = new Intake(Intake.Kind.UPLOAD, DateRange.of(BusinessDate.DAWN), false, false);
    TypedRows versions = TypedRows.of(table, raw.map(this::withIntervals), intake, progress);
    Session session = versions.session();
    Layout layout = new Layout(versions.table());
    checkIntervals(versions, layout);
    // Only the workbench is known to give equal values equal hashes.
    boolean shortcut =
        !layout.keepsGoneStates()
            && session.equals(warehouse.session())
            && session.equals(warehouse.bench());
    String breaks = session.materialize("breaks", breaks(versions, layout, shortcut));
    refuseAny(
        session,
        layout,
        "(SELECT * FROM " + breaks + " b WHERE overlapped)",
        "have overlapping intervals, or two open rows",
        style.closed()
            ? "Mend them; or, if each end is the next start, send intervals=half-open"
            : "Mend them in the old table");
    TypedRows entries =
        versions.over(entries(intervals(versions), breaks, layout, session.dialect()));
    List<BusinessDate> dates =
        session
            .list(
                "SELECT %s FROM (SELECT DISTINCT dt FROM %s b) d"
                    .formatted(
                        session.dialect().text("dt", layout.grain().type()), entries.relation()),
                row -> new BusinessDate(Session.time(row, 1).orElseThrow()))
            .stream()
            .sorted()
            .toList();
    if (dates.isEmpty()) {
      throw Code.BAD_HISTORY.because(
          "There is no version to import. Check the file or the source.");
    }
    Staged staged = Staged.of(warehouse, entries);
    List<Column> columns =
        staged.table().columns().stream()
            .map(column -> column.dated(dates.get(0), dates.get(0)))
            .toList();
    String doubtful =
        "(SELECT DISTINCT " + Field.list(layout.keys()) + " FROM " + breaks + " b WHERE doubtful)";
    return new Adopted(
        new Staged(staged.table().withColumns(columns), staged.batch()),
        dates,
        shortcut ? new Spans(entries.relation(), doubtful) : null);
  }

  /** The rows without their interval columns, which become {@code began} and {@code ended}. */
  private RawRows withIntervals(RawRows raw) {
    Dialect sql = raw.session().dialect();
    RawColumn start = column(raw, style.startColumn(), "startColumn");
    RawColumn end = column(raw, style.endColumn(), "endColumn");
    String endText = sql.text(end.expression(), end.type());
    String open = end.expression() + " IS NULL OR " + sql.matches(endText, "\\s*9999.*");
    String openEnd = table.definition().openEnd();
    if (openEnd != null) {
      open +=
          " OR "
              + endText
              + " IN ("
              + sql.string(openEnd)
              + ", "
              + sql.string(openEnd + "T00:00:00")
              + ")";
    }
    String ended = sql.convert(end.expression(), end.type(), ColumnType.TIMESTAMP, timeline.zone());
    Map<String, String> given =
        Map.of(
            "began",
            sql.convert(start.expression(), start.type(), ColumnType.TIMESTAMP, timeline.zone()),
            "ended",
            "CASE WHEN "
                + open
                + " THEN "
                + sql.timestamp(BusinessDate.OPEN.stored())
                + " ELSE "
                + ended
                + " END");
    List<RawColumn> data =
        raw.columns().stream()
            .filter(
                column ->
                    !column.equals(start)
                        && !column.equals(end)
                        && !DBT_COLUMNS.contains(Definition.fold(column.name())))
            .toList();
    return withDeletes(raw).with(data).giving(given);
  }

  /** With {@code hard_deletes: new_record}, dbt keeps a version for the time that a key is gone. */
  private static RawRows withDeletes(RawRows raw) {
    Dialect sql = raw.session().dialect();
    return find(raw, DBT_DELETED)
        .map(
            flag ->
                "CASE WHEN lower(%s) IN ('true', 't', '1') THEN %s ELSE %s END"
                    .formatted(sql.text(flag.expression(), flag.type()), Op.DELETE, Op.PUT))
        .map(op -> raw.giving(Map.of("op", op)))
        .orElse(raw);
  }

  private static Optional<RawColumn> find(RawRows raw, String name) {
    return raw.columns().stream()
        .filter(column -> Definition.fold(column.name()).equals(Definition.fold(name)))
        .findFirst();
  }

  private static RawColumn column(RawRows raw, String name, String parameter) {
    return find(raw, name)
        .orElseThrow(
            () ->
                Code.MISSING_COLUMN.because(
                    "The data has no column %s. Name the one that it has with %s=."
                        .formatted(Problem.quote(name), parameter)));
  }

  private void checkIntervals(TypedRows versions, Layout layout) {
    Session session = versions.session();
    Dialect sql = session.dialect();
    String intervals = intervals(versions);
    List<Long> counts =
        session.one(
            "SELECT %s, %s, %s, %s FROM %s v"
                .formatted(
                    Sql.countIf("began IS NULL OR ended IS NULL"),
                    Sql.countIf("ended < began"),
                    Sql.countIf("dt = till"),
                    Sql.countIf(
                        "NOT (" + isWhole(sql, "began") + " AND " + isWhole(sql, "ended") + ")"),
                    intervals),
            row -> List.of(row.getLong(1), row.getLong(2), row.getLong(3), row.getLong(4)));
    if (counts.get(0) > 0) {
      refuseAny(
          session,
          layout,
          "(SELECT * FROM " + intervals + " v WHERE began IS NULL OR ended IS NULL)",
          "have no start, or a start or end that is not a date",
          "Write each with the year first, as in 2024-01-31");
    }
    if (counts.get(1) > 0) {
      refuseAny(
          session,
          layout,
          "(SELECT * FROM " + intervals + " v WHERE ended < began)",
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
  }

  /** The versions with exact half-open intervals, and those cut to the grain as dt and till. */
  private String intervals(TypedRows versions) {
    Dialect sql = versions.session().dialect();
    Layout layout = new Layout(versions.table());
    String isOpen = "ended = " + sql.timestamp(BusinessDate.OPEN.stored());
    // A closed end such as 23:59:59 is the last second, where a bare date is the last whole day.
    String ended =
        style.closed()
            ? "CASE WHEN %s THEN ended WHEN %s THEN %s ELSE %s END"
                .formatted(
                    isOpen,
                    isWhole(sql, "ended"),
                    sql.shift(
                        "ended",
                        Grain.SECOND,
                        (int) timeline.grain().unit().getDuration().toSeconds()),
                    sql.shift(sql.truncate("ended", Grain.SECOND), Grain.SECOND, 1))
            : "ended";
    return fill(
        """
        (SELECT v.*, {since} AS dt, CASE WHEN {isOpen} THEN {open} ELSE {till} END AS till
         FROM (SELECT {row}, op, began, {ended} AS ended FROM {rows} r) v)\
        """,
        "since",
        sql.dateOf("began", timeline),
        "isOpen",
        isOpen,
        "open",
        sql.date(BusinessDate.OPEN, timeline.grain()),
        "till",
        sql.dateOf("ended", timeline),
        "row",
        Field.list(Field.concat(layout.keys(), layout.content())),
        "ended",
        ended,
        "rows",
        versions.relation());
  }

  private String isWhole(Dialect sql, String time) {
    return time
        + " = "
        + (timeline.isDaily()
            ? sql.cast(sql.cast(time, ColumnType.DATE), ColumnType.TIMESTAMP)
            : sql.truncate(time, timeline.grain()));
  }

  /**
   * The versions that the next one overlaps or does not follow at once, and those that might not
   * stay versions. Values whose hashes differ are different; where hashes agree, the engine
   * compares.
   */
  private String breaks(TypedRows versions, Layout layout, boolean findsDoubtful) {
    String order = "OVER (PARTITION BY " + Field.list(layout.keys()) + " ORDER BY began";
    return fill(
        """
        SELECT * FROM (
          SELECT {keys}, till, coalesce(next_began < ended, FALSE) AS overlapped,
                 dt < till AND till < coalesce(next_dt, {open}) AS gap, {doubtful} AS doubtful FROM (
            SELECT {keys}, op, ended, dt, till, digest, lead(digest) {order}) AS next_digest,
                   lead(began) {order}) AS next_began,
                   min(CASE WHEN dt < till THEN dt END) {order} ROWS BETWEEN 1 FOLLOWING AND UNBOUNDED FOLLOWING) AS next_dt
            FROM (SELECT v.*, {digest} AS digest FROM {intervals} v WHERE began < ended) v) spans) judged
        WHERE overlapped OR gap OR doubtful\
        """,
        "keys",
        Field.list(layout.keys()),
        "order",
        order,
        "digest",
        findsDoubtful && !layout.values().isEmpty()
            ? "hash(" + Field.list(layout.values()) + ")"
            : "0",
        "doubtful",
        findsDoubtful
            ? "coalesce(op <> " + Op.PUT + " OR dt = till OR digest = next_digest, FALSE)"
            : "FALSE",
        "intervals",
        intervals(versions),
        "open",
        versions.session().dialect().date(BusinessDate.OPEN, layout.grain()));
  }

  /**
   * Each version puts its key at its start, and deletes it at its end unless the next starts there.
   */
  private String entries(String intervals, String breaks, Layout layout, Dialect sql) {
    return fill(
        """
        (SELECT {keys}, {content}, dt, till, op, {rest} FROM {intervals} v WHERE dt < till
         UNION ALL
         SELECT {keys}, {nothing}, b.till AS dt, b.till, {delete} AS op, {rest} FROM {breaks} b WHERE gap)\
        """,
        "keys",
        Field.list(layout.keys()),
        "content",
        Field.list(layout.content()),
        "nothing",
        commas(layout.content(), field -> sql.nullOf(field.type()) + " AS " + field),
        "rest",
        "TRUE AS live, "
            + sql.cast("0", ColumnType.BIGINT)
            + " AS ordinal, "
            + sql.nullOf(ColumnType.STRING)
            + " AS mark",
        "intervals",
        intervals,
        "breaks",
        breaks,
        "delete",
        Op.DELETE);
  }

  private static void refuseAny(
      Session session, Layout layout, String faulty, String fault, String remedy) {
    List<String> keys = Keys.sample(session, layout.keys(), faulty, KEYS_NAMED);
    if (!keys.isEmpty()) {
      throw Code.BAD_HISTORY.because(
          "Keys such as %s %s. %s.".formatted(String.join(", ", keys), fault, remedy));
    }
  }
}
