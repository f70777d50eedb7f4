package io.zipper.query;

import static io.zipper.sql.Sql.commas;
import static io.zipper.sql.Sql.fill;

import io.zipper.sql.Dialect;
import io.zipper.sql.Field;
import io.zipper.table.BusinessDate;
import io.zipper.table.Column;
import io.zipper.table.ColumnType;
import io.zipper.table.DateRange;
import io.zipper.table.Table;
import io.zipper.warehouse.Layout;
import io.zipper.warehouse.Op;
import io.zipper.warehouse.Origin;
import io.zipper.warehouse.Part;
import io.zipper.warehouse.Reading;
import io.zipper.warehouse.Versions;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The questions whose answers are versions, or pairs of them. */
public final class VersionQueries {
  private final Reading reading;
  private final Table table;
  private final Layout layout;
  private final Dialect sql;
  private final Versions versions;
  private final QueryFilter filter;

  public VersionQueries(Reading reading, QueryFilter filter) {
    this.reading = reading;
    this.table = reading.table();
    this.layout = new Layout(table);
    this.sql = reading.session().dialect();
    this.versions = new Versions(layout, sql);
    this.filter = filter;
  }

  /** The versions that held on a date; with no date, the open ones. */
  public Query snapshot(@Nullable String date) {
    return date == null
        ? list(BusinessDate.OPEN, "TRUE")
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
        .filter(date -> !table.batches().covers(date))
        .map(
            date ->
                "No load or event covers %s, so it shows only what was known before it."
                    .formatted(table.show(date)))
        .toList();
  }

  /** The versions that held at any time in a range. */
  public Query touching(@Nullable String from, @Nullable String to) {
    DateRange range = table.timeline().parseRange(from, to);
    table.checkReadable(from == null ? range.to() : range.from());
    return list(
        range.from(),
        layout.within(layout.opened(), new DateRange(BusinessDate.DAWN, range.to()), sql));
  }

  public Query history(List<String> key) {
    Query query = list(BusinessDate.DAWN, Literals.isKey(reading, key));
    return filter.filter() == null ? query.orElse(Literals.noSuchKey(key)) : query;
  }

  private Query list(BusinessDate endingAfter, String condition) {
    if (!layout.isStored()) {
      return Query.nothing(reading);
    }
    List<Column> shown = filter.shown(table);
    return new Query(
        reading.session(),
        "(SELECT * FROM %s v WHERE %s AND %s)"
            .formatted(
                versions.endingAfter(reading, endingAfter),
                condition,
                filter.condition(reading, "")),
        Field.concat(shown.stream().map(Field::of).toList(), layout.opened(), layout.till()),
        Field.concat(layout.keys(), layout.opened()),
        cells(shown, ""));
  }

  private List<Cell> cells(List<Column> shown, String prefix) {
    return Stream.concat(
            shown.stream().map(column -> Cell.of(column.name(), Field.of(column).prefixed(prefix))),
            Cell.ofInterval(prefix, layout).stream())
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
        shown.stream().map(Field::of).filter(layout.tracked()::contains).toList();
    String relation =
        fill(
            """
            (SELECT * FROM (
               SELECT {keys}, {before}, {after},
                      CASE WHEN b.opened IS NULL THEN 'inserted' WHEN a.opened IS NULL THEN 'deleted' ELSE 'updated' END AS effect
               FROM {onlyBefore} b FULL JOIN {onlyAfter} a ON {sameKey}
               WHERE b.opened IS NULL OR a.opened IS NULL OR {differ}) pairs
             WHERE (effect <> 'inserted' AND {beforeMatches}) OR (effect <> 'deleted' AND {afterMatches}))\
            """,
            "keys",
            commas(layout.keys(), key -> "coalesce(b." + key + ", a." + key + ") AS " + key),
            "before",
            commas(versions.fields(), field -> field.in("b") + " AS b_" + field),
            "after",
            commas(versions.fields(), field -> field.in("a") + " AS a_" + field),
            "onlyBefore",
            heldOnlyOn(before, after),
            "onlyAfter",
            heldOnlyOn(after, before),
            "sameKey",
            Field.match("b", "a", layout.keys()),
            "differ",
            sql.differ("b", "a", compared),
            "beforeMatches",
            filter.condition(reading, "b_"),
            "afterMatches",
            filter.condition(reading, "a_"));
    Field effect = new Field("effect", ColumnType.STRING);
    List<Field> fields = new ArrayList<>(List.of(effect));
    versions
        .fields()
        .forEach(field -> Collections.addAll(fields, field.prefixed("b_"), field.prefixed("a_")));
    String changed = changedColumns(shown, compared);
    List<Cell> keys = table.keys().stream().map(Cell::of).toList();

    Map<String, String> json = new LinkedHashMap<>();
    json.put("key", Cell.object(keys));
    json.put("change", Cell.of("change", effect).json());
    json.put(
        "before",
        "CASE WHEN effect = 'inserted' THEN 'null' ELSE "
            + Cell.object(cells(shown, "b_"))
            + " END");
    json.put(
        "after",
        "CASE WHEN effect = 'deleted' THEN 'null' ELSE "
            + Cell.object(cells(shown, "a_"))
            + " END");
    json.put("columns", "CAST(to_json(" + changed + ") AS VARCHAR)");

    List<Cell> flat =
        new ArrayList<>(keys.stream().map(key -> key.named("key." + key.name())).toList());
    String names = "array_to_string(" + changed + ", ',')";
    Collections.addAll(
        flat, Cell.of("change", effect), new Cell("columns", names, names, ColumnType.STRING));
    cells(shown, "b_").forEach(cell -> flat.add(cell.named("before." + cell.name())));
    cells(shown, "a_").forEach(cell -> flat.add(cell.named("after." + cell.name())));
    return new Query(
        reading.session(),
        relation,
        fields,
        layout.keys(),
        flat,
        Cell.object(json),
        null,
        uncovered(from, to));
  }

  /**
   * A version that held on both dates cannot differ, so only those with an edge between them are
   * read.
   */
  private String heldOnlyOn(BusinessDate date, BusinessDate other) {
    return fill(
        "(SELECT * FROM {versions} v WHERE opened <= {date} AND {notOnOther})",
        "versions",
        versions.endingAfter(reading, date),
        "date",
        sql.date(date, layout.grain()),
        "notOnOther",
        (other.isAfter(date) ? "till <= " : "opened > ") + sql.date(other, layout.grain()));
  }

  /** A list, on the local engine, of the names of the columns that an update changed. */
  private String changedColumns(List<Column> shown, List<Field> compared) {
    Dialect local = reading.local().dialect();
    String names =
        commas(
            shown.stream().filter(column -> compared.contains(Field.of(column))).toList(),
            column ->
                "CASE WHEN effect = 'updated' AND NOT %s THEN %s END"
                    .formatted(
                        local.same("b_" + Field.of(column), "a_" + Field.of(column)),
                        local.string(column.name())));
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
    String op = "CASE op WHEN " + Op.PUT + " THEN 'put' ELSE 'delete' END";
    String origin =
        "CASE origin WHEN "
            + Origin.EVENT
            + " THEN 'event' WHEN "
            + Origin.INCREMENTAL_PULL
            + " THEN 'pull' ELSE 'batch' END";
    Stream.of(
            Cell.ofDate("_date", "dt", layout),
            new Cell("_op", op, op, ColumnType.STRING),
            Cell.of("_changed_at", Layout.CHANGED_AT),
            new Cell("_origin", origin, origin, ColumnType.STRING),
            Cell.of("_effective", Layout.LIVE))
        .forEach(cell -> cells.add(cell.namedApartFrom(cells, "_")));
    return new Query(
        reading.session(),
        "(SELECT * FROM %s l WHERE %s AND %s AND %s)"
            .formatted(
                reading.rows(layout, Part.LOG, range),
                Origin.isJournaled("origin"),
                key.isEmpty() ? "TRUE" : Literals.isKey(reading, key),
                filter.condition(reading, "")),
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
