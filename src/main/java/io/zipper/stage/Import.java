package io.zipper.stage;

import static io.zipper.history.Layout.OP;
import static io.zipper.history.Layout.PUTS;
import static io.zipper.sql.Sql.FALSE;
import static io.zipper.sql.Sql.all;
import static io.zipper.sql.Sql.any;
import static io.zipper.sql.Sql.min;
import static io.zipper.sql.Sql.not;
import static io.zipper.sql.Sql.when;

import io.zipper.history.Layout;
import io.zipper.history.Op;
import io.zipper.history.plan.ImportedVersions;
import io.zipper.problem.Code;
import io.zipper.problem.Problem;
import io.zipper.progress.Progress;
import io.zipper.sql.Alias;
import io.zipper.sql.Dialect;
import io.zipper.sql.Expr;
import io.zipper.sql.Field;
import io.zipper.sql.Relation;
import io.zipper.sql.Window;
import io.zipper.table.BusinessDate;
import io.zipper.table.Column;
import io.zipper.table.DateRange;
import io.zipper.table.Definition;
import io.zipper.table.Table;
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

  private static final Field DOUBTFUL = Field.flag("doubtful");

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
  public record Imported(
      Staged staged, List<BusinessDate> dates, @Nullable ImportedVersions versions) {}

  public Import(Table table, Style style, Progress progress) {
    this.table = table;

    this.style = style;
    this.progress = progress;
  }

  public Imported stage(Reading warehouse, RawRows raw) {
    // The dates are not known yet, so columns join at the dawn of time and are dated afterwards.
    BatchSpec spec = new BatchSpec(BatchSpec.Kind.UPLOAD, DateRange.of(BusinessDate.DAWN));
    TypedRows versions = TypedRows.of(table, raw.map(this::withIntervals), spec, progress);
    Layout layout = versions.layout();
    Intervals intervals = new Intervals(versions, style);
    intervals.check(progress);
    boolean shortcut =
        layout.unversioned().isEmpty() && versions.rows().session().equals(warehouse.session());
    Relation breaks = breaks(intervals.rows(), layout, shortcut).materialize("breaks");
    intervals.checkSuccession(breaks);
    TypedRows entries = versions.over(entries(intervals.rows(), breaks, layout));
    List<Field> dt = List.of(layout.dt());
    List<BusinessDate> dates =
        entries.rows().select(dt).distinct().fetch(dt).stream()
            .map(row -> row.date(layout.dt()).orElseThrow())
            .sorted()
            .toList();
    if (dates.isEmpty()) {
      throw Code.BAD_HISTORY.because(
          "There is no version to import. Check the file or the source.");
    }
    Staged staged = Staged.of(warehouse, entries);
    List<Column> columns =
        staged.table().columns().stream()
            .map(column -> column.dated(dates.getFirst(), dates.getFirst()))
            .toList();
    Relation doubtful = breaks.where(DOUBTFUL).select(layout.keys()).distinct();
    return new Imported(
        new Staged(staged.table().withColumns(columns), staged.batch(), 0),
        dates,
        shortcut ? new ImportedVersions(entries.rows(), doubtful) : null);
  }

  /** The rows without their interval columns, which become {@code began} and {@code ended}. */
  private RawRows withIntervals(RawRows raw) {
    RawColumn start = column(raw, style.startColumn(), "startColumn");
    RawColumn end = column(raw, style.endColumn(), "endColumn");
    Map<String, RawColumn> times =
        Map.of(
            Intervals.BEGAN.name(),
            start,
            Intervals.ENDED.name(),
            Intervals.withoutOpenEnds(end, table.definition(), raw.session().dialect()));
    List<RawColumn> data =
        raw.columns().stream()
            .filter(column ->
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
        .map(flag ->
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
        .orElseThrow(() ->
            Code.MISSING_COLUMN.because(
                "The data has no column %s. Name the one that it has with %s=."
                    .formatted(Problem.quote(name), parameter)));
  }

  /**
   * The versions that the next one overlaps or does not follow at once, and those that might not
   * stay versions.
   */
  private static Relation breaks(Relation intervals, Layout layout, boolean findsDoubtful) {
    Field dt = layout.dt();
    Field till = layout.till();
    Field began = Intervals.BEGAN;
    Alias next = Intervals.NEXT;
    Window inOrder = Window.per(layout.keys()).ascending(List.of(began));
    Expr isRepeated =
        inOrder
            .next(began)
            .isNotNull()
            .and(all(layout.values(), value -> value.same(inOrder.next(value))));
    Expr nextStart =
        inOrder.later().over(min(when(dt.lt(till), dt))).orElse(layout.date(BusinessDate.OPEN));
    return intervals
        .where(began.lt(Intervals.ENDED))
        .with(
            inOrder.next(began).as(next.of(began)),
            inOrder.next(till).as(next.of(till)),
            dt.lt(till).and(till.lt(nextStart)).as(Intervals.GAP),
            (findsDoubtful ? any(List.of(not(PUTS), dt.eq(till), isRepeated)) : FALSE).as(DOUBTFUL))
        .select(
            Field.concat(
                layout.keys(),
                till,
                Intervals.ENDED,
                next.of(began),
                next.of(till),
                Intervals.GAP,
                DOUBTFUL))
        .named("succession")
        .where(any(List.of(Intervals.OVERLAPPED, Intervals.GAP, DOUBTFUL)));
  }

  /**
   * Each version puts its key at its start, and deletes it at its end unless the next starts there.
   */
  private static Relation entries(Relation intervals, Relation breaks, Layout layout) {
    Field till = layout.till();

    return layout
        .made(intervals.where(layout.dt().lt(till)), OP, layout.dt(), till)
        .unionAll(layout.bare(breaks.where(Intervals.GAP), Op.DELETE, till, till));
  }
}
