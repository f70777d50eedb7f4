package io.zipper.query;

import static io.zipper.sql.Sql.fill;
import static java.util.stream.Collectors.joining;

import io.zipper.sql.Dialect;
import io.zipper.sql.Field;
import io.zipper.sql.Session;
import io.zipper.table.BusinessDate;
import io.zipper.table.ColumnType;
import io.zipper.table.DateRange;
import io.zipper.table.Table;
import io.zipper.table.Timeline;
import io.zipper.warehouse.Layout;
import io.zipper.warehouse.Reading;
import io.zipper.warehouse.Versions;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Counts over a table's history. */
public final class Statistics {
  // Below a day, a whole history has too many dates to be a useful default.
  private static final int DEFAULT_FINE_DATES = 1_000;
  private static final Field PLACE = count("place");

  private final Reading reading;
  private final Table table;
  private final Layout layout;
  private final Dialect sql;
  private final QueryFilter filter;

  public Statistics(Reading reading, QueryFilter filter) {
    this.reading = reading;
    this.table = reading.table();
    this.layout = new Layout(table);
    this.sql = reading.session().dialect();
    this.filter = filter;
  }

  private static Field count(String name) {
    return new Field(name, ColumnType.BIGINT);
  }

  private String versions(BusinessDate endingAfter) {
    return "(SELECT * FROM "
        + new Versions(layout, sql).endingAfter(reading, endingAfter)
        + " v WHERE "
        + filter.condition(reading, "")
        + ")";
  }

  /**
   * For each date: the live keys, and those inserted, updated and deleted. An update counts under
   * its new value.
   */
  public Query timeline(@Nullable String from, @Nullable String to, @Nullable String by) {
    Timeline timeline = table.timeline();
    DateRange asked = timeline.parseRange(from, to);
    table.checkReadable(from == null ? asked.to() : asked.from());
    if (table.batches().horizon().isEmpty()) {
      return Query.nothing(reading);
    }
    BusinessDate last =
        to == null ? table.batches().horizon().orElseThrow().max(asked.from()) : asked.to();
    DateRange range = new DateRange(from == null ? defaultStart(last) : asked.from(), last);
    Field value =
        new Field("val", by == null ? ColumnType.INT : QueryFilter.column(table, by).type());
    Dialect local = reading.local().dialect();
    String moves =
        reading
            .local()
            .materialize(
                "moves",
                "FROM "
                    + reading.toLocal(
                        moves(
                            range,
                            by == null ? "0" : Field.of(QueryFilter.column(table, by)).name()),
                        List.of(
                            layout.dt(),
                            new Field("effect", ColumnType.STRING),
                            value.prefixed("old_"),
                            value.prefixed("new_"),
                            count("n"))));
    String relation =
        fill(
            """
            (WITH changes AS (
               SELECT dt, val, sum(n) AS net, sum(n) FILTER (effect = 'inserted') AS inserted,
                      sum(n) FILTER (effect = 'updated' AND n > 0) AS updated, -sum(n) FILTER (effect = 'deleted') AS deleted
               FROM (SELECT dt, effect, new_val AS val, n FROM {moves} WHERE effect <> 'deleted'
                     UNION ALL SELECT dt, effect, old_val, -n FROM {moves} WHERE effect IN ('updated', 'deleted'))
               GROUP BY dt, val),
             counted AS (
               SELECT d.dt, v.val, CAST(coalesce(sum(net) OVER (PARTITION BY v.val ORDER BY d.dt), 0) AS BIGINT) AS live,
                      CAST(coalesce(inserted, 0) AS BIGINT) AS inserted, CAST(coalesce(updated, 0) AS BIGINT) AS updated,
                      CAST(coalesce(deleted, 0) AS BIGINT) AS deleted
               FROM (SELECT CAST(unnest(string_split({dates}, ',')) AS {type}) AS dt) d CROSS JOIN ({values}) v
               LEFT JOIN changes c ON c.dt = d.dt AND c.val IS NOT DISTINCT FROM v.val)
             SELECT *, row_number() OVER (ORDER BY dt, val) AS place FROM counted WHERE {shown})\
            """,
            "moves",
            moves,
            "dates",
            timeline.datesOf(range).stream()
                .map(date -> Dialect.WALL_TIME.format(date.stored()))
                .collect(joining(",", "'", "'")),
            "type",
            local.type(layout.grain().type()),
            "values",
            by == null ? "SELECT 0 AS val" : "SELECT DISTINCT val FROM changes",
            "shown",
            by == null ? "TRUE" : "live + deleted > 0");
    List<Field> counts =
        Stream.of("live", "inserted", "updated", "deleted").map(Statistics::count).toList();
    List<Cell> cells = new ArrayList<>(List.of(Cell.ofDate("date", "dt", layout)));
    if (by != null) {
      cells.add(Cell.of("value", value));
    }
    counts.forEach(field -> cells.add(Cell.of(field.name(), field)));
    return new Query(
        reading.local(), relation, Field.concat(counts, layout.dt(), value), List.of(PLACE), cells);
  }

  private BusinessDate defaultStart(BusinessDate last) {
    Timeline timeline = table.timeline();
    BusinessDate oldest = table.batches().oldest().orElse(last);
    // Events can predate every loaded date, and only the versions know by how much.
    if (table.batches().newestEvent() != null && table.batches().purgedThrough() == null) {
      oldest =
          reading
              .session()
              .one(
                  "SELECT "
                      + sql.text("min(opened)", layout.grain().type())
                      + " FROM "
                      + versions(BusinessDate.DAWN)
                      + " v",
                  row -> Session.time(row, 1))
              .map(BusinessDate::new)
              .map(oldest::min)
              .orElse(oldest);
    }
    return (timeline.isDaily()
            ? oldest
            : oldest.max(
                timeline.dateOf(
                    timeline
                        .start(last)
                        .toInstant()
                        .minus(DEFAULT_FINE_DATES - 1, layout.grain().unit()))))
        .min(last);
  }

  /**
   * How many keys went from one value to another on each date. Those held before the range come
   * first.
   */
  private String moves(DateRange range, String value) {
    return fill(
        """
        SELECT dt, effect, old_val, new_val, count(*) AS n FROM (
          SELECT coalesce(s.opened, e.till) AS dt, e.val AS old_val, s.val AS new_val,
                 CASE WHEN e.till IS NULL THEN 'inserted' WHEN s.opened IS NULL THEN 'deleted' ELSE 'updated' END AS effect
          FROM (SELECT {keys}, opened, {value} AS val FROM {versions} v WHERE {starts}) s
          FULL JOIN (SELECT {keys}, till, {value} AS val FROM {versions} v WHERE till <= {last}) e
            ON {sameKey} AND s.opened = e.till
          UNION ALL
          SELECT {first} AS dt, {value} AS old_val, {value} AS new_val, 'held' AS effect FROM {versions} v WHERE opened < {first}) moves
        GROUP BY dt, effect, old_val, new_val\
        """,
        "keys",
        Field.list(layout.keys()),
        "value",
        value,
        "versions",
        versions(table.timeline().previous(range.from())),
        "starts",
        layout.within(layout.opened(), range, sql),
        "first",
        sql.date(range.from(), layout.grain()),
        "last",
        sql.date(range.to(), layout.grain()),
        "sameKey",
        Field.match("s", "e", layout.keys()));
  }

  /**
   * For each value of a column: when it was first and last seen, by how many keys, and how often it
   * was entered.
   */
  public Query values(String name) {
    if (table.batches().horizon().isEmpty()) {
      return Query.nothing(reading);
    }
    Field column = Field.of(QueryFilter.column(table, name));
    String order = "OVER (PARTITION BY " + Field.list(layout.keys()) + " ORDER BY opened)";
    String relation =
        fill(
            """
            (SELECT totals.*, CAST(row_number() OVER (ORDER BY val NULLS LAST) AS BIGINT) AS place FROM (
               SELECT val, min(first_seen) AS first_seen, least({lastDay}, {newest}) AS last_seen, count(*) AS key_count,
                      CAST(sum(entered) AS BIGINT) AS entered
               FROM (SELECT val, min(opened) AS first_seen, max(till) AS last_till, sum(CASE WHEN stays THEN 0 ELSE 1 END) AS entered
                     FROM (SELECT {keys}, val, opened, till, was_till = opened AND {same} AS stays
                           FROM (SELECT {keys}, {column} AS val, opened, till, lag(till) {order} AS was_till, lag({column}) {order} AS was_val
                                 FROM {versions} v) ordered) paired
                     GROUP BY val, {keys}) by_key
               GROUP BY val) totals)\
            """,
            "lastDay",
            sql.shift("max(last_till)", layout.grain(), -1),
            "newest",
            sql.date(table.batches().horizon().orElseThrow(), layout.grain()),
            "keys",
            Field.list(layout.keys()),
            "column",
            column,
            "order",
            order,
            "same",
            sql.same("val", "was_val"),
            "versions",
            versions(BusinessDate.DAWN));
    Field value = new Field("val", column.type());
    ColumnType date = layout.grain().type();
    return new Query(
        reading.session(),
        relation,
        List.of(
            value,
            new Field("first_seen", date),
            new Field("last_seen", date),
            count("key_count"),
            count("entered")),
        List.of(PLACE),
        List.of(
            Cell.of("value", value),
            Cell.ofDate("firstSeen", "first_seen", layout),
            Cell.ofDate("lastSeen", "last_seen", layout),
            Cell.of("keys", count("key_count")),
            Cell.of("entered", count("entered"))));
  }

  /** Keys by their number of changes, the most first. A key's first version is not a change. */
  public Query keys() {
    if (!layout.isStored()) {
      return Query.nothing(reading);
    }
    List<Cell> cells = new ArrayList<>(table.keys().stream().map(Cell::of).toList());
    Stream.of("changes", "versions")
        .forEach(name -> cells.add(Cell.of(name, count(name)).namedApartFrom(cells, "_")));
    return new Query(
        reading.session(),
        fill(
            "(SELECT {keys}, count(*) - 1 AS changes, count(*) AS versions, -count(*) AS place FROM"
                + " {versions} v GROUP BY {keys})",
            "keys",
            Field.list(layout.keys()),
            "versions",
            versions(BusinessDate.DAWN)),
        List.of(count("changes"), count("versions")),
        Field.concat(List.of(PLACE), layout.keys()),
        cells);
  }
}
