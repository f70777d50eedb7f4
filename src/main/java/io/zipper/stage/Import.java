package io.zipper.stage;

import static io.zipper.sql.Sql.commas;
import static io.zipper.sql.Sql.fill;

import io.zipper.engine.Spans;
import io.zipper.problem.Code;
import io.zipper.problem.Problem;
import io.zipper.progress.Progress;
import io.zipper.sql.Dialect;
import io.zipper.sql.Field;
import io.zipper.sql.Session;
import io.zipper.table.BusinessDate;
import io.zipper.table.Column;
import io.zipper.table.ColumnType;
import io.zipper.table.DateRange;
import io.zipper.table.Definition;
import io.zipper.table.Table;
import io.zipper.warehouse.Layout;
import io.zipper.warehouse.Op;
import io.zipper.warehouse.Reading;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Turns an existing zipper table into the incremental batches that would have built it. */
public final class Import {

  // dbt's own bookkeeping. No later load would have these columns.
  private static final String DBT_DELETED = "dbt_is_deleted";
  private static final Set<String> DBT_COLUMNS =
      Set.of("dbt_scd_id", "dbt_updated_at", DBT_DELETED);

  private final Table table;

  private final Style style;
  private final Progress progress;

  /**
   * How the existing table shows its intervals.
   *
   * @param stated the caller said whether they are closed, so they need not look it
   */
  public record Style(String startColumn, String endColumn, boolean closed, boolean stated) {}

  /**
   * The staged entries, the dates on which they fall, in order, and any shortcut to their states.
   */
  public record Imported(Staged staged, List<BusinessDate> dates, @Nullable Spans spans) {}

  public Import(Table table, Style style, Progress progress) {
    this.table = table;

    this.style = style;
    this.progress = progress;
  }

  public Imported stage(Reading warehouse, RawRows raw) {
    // The dates are not known yet, so columns join at the dawn of time and are dated afterwards.
    BatchSpec spec = new BatchSpec(BatchSpec.Kind.UPLOAD, DateRange.of(BusinessDate.DAWN));
    TypedRows versions = TypedRows.of(table, raw.map(this::withIntervals), spec, progress);
    Session session = versions.session();
    Layout layout = new Layout(versions.table());
    Intervals intervals = new Intervals(versions, style);
    intervals.check(progress);
    // Only the local engine is known to give equal values equal hashes.
    boolean shortcut =
        layout.unversioned().isEmpty()
            && session.equals(warehouse.session())
            && session.equals(warehouse.local());
    String breaks =
        session.materialize("breaks", breaks(intervals, layout, session.dialect(), shortcut));
    intervals.checkSuccession(breaks);
    TypedRows entries =
        versions.over(entries(intervals.relation(), breaks, layout, session.dialect()));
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
    return new Imported(
        new Staged(staged.table().withColumns(columns), staged.batch(), 0),
        dates,
        shortcut ? new Spans(entries.relation(), doubtful) : null);
  }

  /** The rows without their interval columns, which become {@code began} and {@code ended}. */
  private RawRows withIntervals(RawRows raw) {
    RawColumn start = column(raw, style.startColumn(), "startColumn");
    RawColumn end = column(raw, style.endColumn(), "endColumn");
    Map<String, RawColumn> times =
        Map.of(
            "began",
            start,
            "ended",
            Intervals.withoutOpenEnds(end, table.definition(), raw.session().dialect()));
    List<RawColumn> data =
        raw.columns().stream()
            .filter(
                column ->
                    !column.equals(start)
                        && !column.equals(end)
                        && !DBT_COLUMNS.contains(Definition.fold(column.name())))
            .toList();
    return withDeletes(raw).with(data).timing(times);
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

  /**
   * The versions that the next one overlaps or does not follow at once, and those that might not
   * stay versions. Values whose hashes differ are different; where hashes agree, the engine
   * compares.
   */
  private String breaks(Intervals intervals, Layout layout, Dialect sql, boolean findsDoubtful) {
    String order = "OVER (PARTITION BY " + Field.list(layout.keys()) + " ORDER BY began";
    return fill(
        """
        SELECT * FROM (
          SELECT {keys}, till, ended, next_began, next_till, coalesce(next_began < ended, FALSE) AS overlapped,
                 dt < till AND till < coalesce(next_dt, {open}) AS gap, {doubtful} AS doubtful FROM (
            SELECT {keys}, op, ended, dt, till, digest, lead(digest) {order}) AS next_digest,
                   lead(began) {order}) AS next_began, lead(till) {order}) AS next_till,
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
        intervals.relation(),
        "open",
        sql.date(BusinessDate.OPEN, layout.grain()));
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
}
