package io.zipper.query;

import static io.zipper.history.Layout.ORIGIN;
import static io.zipper.history.Layout.PUTS;
import static io.zipper.sql.Sql.TRUE;
import static io.zipper.sql.Sql.all;
import static io.zipper.sql.Sql.any;
import static io.zipper.sql.Sql.not;
import static io.zipper.sql.Sql.string;
import static io.zipper.sql.Sql.when;
import static io.zipper.sql.SqlText.commas;

import io.zipper.history.Layout;
import io.zipper.history.Origin;
import io.zipper.history.Part;
import io.zipper.history.Versions;
import io.zipper.sql.Alias;
import io.zipper.sql.Dialect;
import io.zipper.sql.Expr;
import io.zipper.sql.Field;
import io.zipper.sql.Relation;
import io.zipper.sql.Rendering;
import io.zipper.table.BusinessDate;
import io.zipper.table.Column;
import io.zipper.table.ColumnType;
import io.zipper.table.DateRange;
import io.zipper.table.Policy;
import io.zipper.table.Table;
import io.zipper.warehouse.Reading;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The questions whose answers are versions, or pairs of them. */
public final class VersionQueries {
  private static final Alias BEFORE = new Alias("b");
  private static final Alias AFTER = new Alias("a");
  private static final Field CHANGE = new Field("effect", ColumnType.STRING);

  private final Reading reading;
  private final Table table;
  private final Layout layout;

  private final Versions versions;
  private final QueryFilter filter;

  public VersionQueries(Reading reading, QueryFilter filter) {
    this.reading = reading;
    this.table = reading.table();
    this.layout = new Layout(table);
    this.versions = new Versions(layout);
    this.filter = filter;
  }

  /** The versions that held on a date; with no date, the open ones. */
  public Query snapshot(@Nullable String date) {
    return date == null
        ? list(BusinessDate.OPEN, TRUE)
        : touching(date, date).warning(uncovered(date));
  }

  /**
   * A warning for each date that no load or event covers, which can only show an earlier one's
   * state.
   */
  private List<String> uncovered(String... dates) {
    return Stream.of(dates)
        .map(table.timeline()::parse)
        .distinct()
        .filter(date -> !table.covers(date, Instant.now()))
        .map(date ->
            "No load or event covers %s, so it shows only what was known before it."
                .formatted(table.show(date)))
        .toList();
  }

  /** The versions that held at any time in a range. */
  public Query touching(@Nullable String from, @Nullable String to) {
    DateRange range = table.timeline().parseRange(from, to);
    table.checkReadable(from == null ? range.to() : range.from());
    return list(
        range.from(), layout.within(layout.opened(), new DateRange(BusinessDate.DAWN, range.to())));
  }

  public Query history(List<String> key) {
    Query query = list(BusinessDate.DAWN, Literals.isKey(reading, key));
    return filter.filter() == null ? query.orElse(Literals.noSuchKey(key)) : query;
  }

  private Query list(BusinessDate endingAfter, Expr condition) {
    if (!layout.isStored()) {
      return Query.nothing(reading);
    }
    List<Column> shown = filter.shown(table);
    return new Query(
        versions.endingAfter(reading, endingAfter).where(condition.and(filter.condition(reading))),
        Field.concat(shown.stream().map(Field::of).toList(), layout.opened(), layout.till()),
        Field.concat(layout.keys(), layout.opened()),
        cells(shown, UnaryOperator.identity()));
  }

  private List<Cell> cells(List<Column> shown, UnaryOperator<Field> side) {
    return Stream.concat(
            shown.stream().map(column -> Cell.of(column.name(), side.apply(Field.of(column)))),
            Cell.ofInterval(side, layout).stream())
        .toList();
  }

  /** Each key whose row differs between two dates. A filter matches the row on either. */
  public Query diff(String from, String to) {
    BusinessDate before = table.timeline().parse(from);
    BusinessDate after = table.timeline().parse(to);
    table.checkReadable(before.min(after));
    if (!layout.isStored()) {
      return Query.nothing(reading).warning(uncovered(from, to));
    }
    List<Column> shown = filter.shown(table);
    List<Field> compared =
        shown.stream().map(Field::of).filter(layout.columns(Policy.TRACKED)::contains).toList();
    Expr inserted = BEFORE.of(layout.opened()).isNull();
    Expr deleted = AFTER.of(layout.opened()).isNull();
    Expr matches =
        not(inserted)
            .and(filter.condition(reading, BEFORE::of))
            .or(not(deleted).and(filter.condition(reading, AFTER::of)));
    Relation relation =
        heldOnlyOn(before, after)
            .as(BEFORE)
            .fullJoin(
                heldOnlyOn(after, before).as(AFTER),
                all(layout.keys(), key -> BEFORE.of(key).eq(AFTER.of(key))))
            .where(
                any(List.of(inserted, deleted, not(all(compared, VersionQueries::isUnchanged))))
                    .and(matches))
            .with(layout.keys(), key -> BEFORE.of(key).orElse(AFTER.of(key)).as(key))
            .with(
                when(inserted, string("inserted"))
                    .when(deleted, string("deleted"))
                    .otherwise(string("updated"))
                    .as(CHANGE))
            .named("pairs");
    List<Field> fields =
        Field.concat(BEFORE.of(versions.fields()), AFTER.of(versions.fields()), CHANGE);
    String changed = changedColumns(shown, compared);
    List<Cell> keys = table.keys().stream().map(Cell::of).toList();

    Map<String, String> json = new LinkedHashMap<>();
    json.put("key", Cell.object(keys));
    json.put("change", Cell.of("change", CHANGE).json());
    json.put(
        "before",
        "CASE WHEN effect = 'inserted' THEN 'null' ELSE "
            + Cell.object(cells(shown, BEFORE::of))
            + " END");
    json.put(
        "after",
        "CASE WHEN effect = 'deleted' THEN 'null' ELSE "
            + Cell.object(cells(shown, AFTER::of))
            + " END");
    json.put("columns", "CAST(to_json(" + changed + ") AS VARCHAR)");

    List<Cell> flat =
        new ArrayList<>(keys.stream().map(key -> key.named("key." + key.name())).toList());
    String names = "array_to_string(" + changed + ", ',')";
    Collections.addAll(
        flat, Cell.of("change", CHANGE), new Cell("columns", names, names, ColumnType.STRING));
    cells(shown, BEFORE::of).forEach(cell -> flat.add(cell.named("before." + cell.name())));
    cells(shown, AFTER::of).forEach(cell -> flat.add(cell.named("after." + cell.name())));
    return new Query(
        relation, fields, layout.keys(), flat, Cell.object(json), null, uncovered(from, to));
  }

  /**
   * A version that held on both dates cannot differ, so only those with an edge between them are
   * read.
   */
  private Relation heldOnlyOn(BusinessDate date, BusinessDate other) {
    Expr notOnOther =
        other.isAfter(date)
            ? layout.till().le(layout.date(other))
            : layout.opened().gt(layout.date(other));
    return versions
        .endingAfter(reading, date)
        .where(layout.opened().le(layout.date(date)).and(notOnOther));
  }

  private static Expr isUnchanged(Field field) {
    return BEFORE.of(field).same(AFTER.of(field));
  }

  /** A list, on the local engine, of the names of the columns that an update changed. */
  private String changedColumns(List<Column> shown, List<Field> compared) {
    Dialect local = reading.local().dialect();
    String names =
        commas(
            shown.stream().filter(column -> compared.contains(Field.of(column))).toList(),
            column ->
                Rendering.byName(
                    local,
                    when(
                        CHANGE.eq(string("updated")).and(not(isUnchanged(Field.of(column)))),
                        string(column.name()))));
    return "list_filter(CAST([" + names + "] AS VARCHAR[]), lambda name: name IS NOT NULL)";
  }

  /** Every incremental row and change event, in the order in which each key's came. */
  public Query journal(@Nullable String from, @Nullable String to, List<String> key) {
    DateRange range = table.timeline().parseRange(from, to);
    table.checkReadable(from == null ? range.to() : range.from());
    if (!layout.isStored()) {
      return Query.nothing(reading);
    }
    List<Column> shown = filter.shown(table);
    List<Cell> cells = new ArrayList<>(shown.stream().map(Cell::of).toList());
    Expr origin =
        when(Origin.isEvent(ORIGIN), string("event"))
            .when(ORIGIN.eq(Origin.INCREMENTAL_PULL), string("pull"))
            .otherwise(string("batch"));
    Stream.of(
            Cell.ofDate("_date", layout.dt(), layout),
            Cell.of("_op", when(PUTS, string("put")).otherwise(string("delete"))),
            Cell.of("_changed_at", Layout.CHANGED_AT),
            Cell.of("_origin", origin),
            Cell.of("_effective", Layout.LIVE))
        .forEach(cell -> cells.add(cell.namedApartFrom(cells, "_")));
    return new Query(
        reading
            .rows(layout, Part.LOG, range)
            .where(
                all(
                    List.of(
                        Origin.isJournaled(),
                        key.isEmpty() ? TRUE : Literals.isKey(reading, key),
                        filter.condition(reading)))),
        Field.concat(
            shown.stream().map(Field::of).toList(),
            Layout.OP,
            Layout.CHANGED_AT,
            Layout.ORIGIN,
            Layout.LIVE),
        layout.identity(Part.LOG),
        cells);
  }
}
