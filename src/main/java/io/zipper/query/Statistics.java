package io.zipper.query;

import static io.zipper.history.plan.KeyEffect.EFFECT;
import static io.zipper.sql.Sql.TRUE;
import static io.zipper.sql.Sql.all;
import static io.zipper.sql.Sql.countRows;
import static io.zipper.sql.Sql.function;
import static io.zipper.sql.Sql.integer;
import static io.zipper.sql.Sql.max;
import static io.zipper.sql.Sql.min;
import static io.zipper.sql.Sql.sum;
import static io.zipper.sql.Sql.when;
import static java.util.stream.Collectors.joining;

import io.zipper.history.Layout;
import io.zipper.history.Versions;
import io.zipper.history.plan.KeyEffect;
import io.zipper.sql.Alias;
import io.zipper.sql.Assignment;
import io.zipper.sql.Dialect;
import io.zipper.sql.Expr;
import io.zipper.sql.Field;
import io.zipper.sql.Relation;
import io.zipper.sql.Window;
import io.zipper.table.BusinessDate;
import io.zipper.table.ColumnType;
import io.zipper.table.DateRange;
import io.zipper.table.Table;
import io.zipper.table.Timeline;
import io.zipper.warehouse.Reading;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Counts over a table's history. */
public final class Statistics {
  // Below a day, a whole history has too many dates to be a useful default.
  private static final int DEFAULT_FINE_DATES = 1_000;
  private static final Field PLACE = count("place");

  private static final Alias OLD = new Alias("old");
  private static final Alias NEW = new Alias("new");

  private static final Field KEYS = count("key_count");
  private static final Field LIVE_KEYS = count("live");
  private static final List<Field> CHANGES =
      List.of(count("inserted"), count("updated"), count("deleted"));

  private final Reading reading;
  private final Table table;
  private final Layout layout;

  private final QueryFilter filter;

  public Statistics(Reading reading, QueryFilter filter) {
    this.reading = reading;
    this.table = reading.table();
    this.layout = new Layout(table);

    this.filter = filter;
  }

  private static Field count(String name) {
    return new Field(name, ColumnType.BIGINT);
  }

  private Relation versions(BusinessDate endingAfter) {
    return new Versions(layout).endingAfter(reading, endingAfter).where(filter.condition(reading));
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
    Expr column = by == null ? integer(0) : Field.of(QueryFilter.column(table, by));
    Field value = new Field("val", column.type());
    Relation changes =
        changes(reading.toLocal(moves(range, column.as(value))).materialize("moves"), value);
    Relation values =
        by == null
            ? Relation.ofRow(reading.local(), List.of(column.as(value)))
            : changes.select(List.of(value)).distinct();
    Alias change = new Alias("change");
    Expr soFar =
        Window.per(List.of(value)).ascending(List.of(layout.dt())).over(sum(change.of(LIVE_KEYS)));
    Relation relation =
        dates(range)
            .join(values, TRUE)
            .leftJoin(
                changes.as(change),
                change.matches(List.of(layout.dt())).and(change.agrees(List.of(value))))
            .with(
                CHANGES, count -> change.of(count).orElse(integer(0)).cast(count.type()).as(count))
            .with(soFar.orElse(integer(0)).cast(LIVE_KEYS.type()).as(LIVE_KEYS))
            .named("counted")
            .where(by == null ? TRUE : LIVE_KEYS.plus(count("deleted")).gt(integer(0)))
            .with(Window.per(List.of()).ascending(List.of(layout.dt(), value)).place().as(PLACE));
    List<Field> counts = Field.concat(List.of(LIVE_KEYS), CHANGES);
    List<Cell> cells = new ArrayList<>(List.of(Cell.ofDate("date", layout.dt(), layout)));
    if (by != null) {
      cells.add(Cell.of("value", value));
    }
    counts.forEach(field -> cells.add(Cell.of(field.name(), field)));
    return new Query(relation, Field.concat(counts, layout.dt(), value), List.of(PLACE), cells);
  }

  private BusinessDate defaultStart(BusinessDate last) {
    Timeline timeline = table.timeline();
    BusinessDate oldest = table.batches().oldest().orElse(last);
    // Events can predate every loaded date, and only the versions know by how much.
    if (table.batches().newestEvent() != null && table.batches().purgedThrough() == null) {
      oldest =
          versions(BusinessDate.DAWN)
              .span(layout.opened())
              .map(DateRange::from)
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

  private Relation dates(DateRange range) {
    Dialect sql = reading.local().dialect();
    String all =
        table.timeline().datesOf(range).stream()
            .map(date -> Dialect.WALL_TIME.format(date.stored()))
            .collect(joining(","));
    String query =
        "(SELECT %s AS dt)"
            .formatted(
                sql.cast(
                    "unnest(string_split(" + sql.string(all) + ", ','))", layout.grain().type()));
    return Relation.of(reading.local(), "dates", query, List.of(layout.dt()));
  }

  /**
   * How many keys went from one value to another on each date. Those held before the range count as
   * coming to their value, unchanged, on its first date.
   */
  private Relation moves(DateRange range, Assignment value) {
    Relation versions =
        versions(table.timeline().previous(range.from()))
            .with(value)
            .select(Field.concat(layout.keys(), layout.opened(), layout.till(), value.field()));
    Field started = NEW.of(layout.opened());
    Field ended = OLD.of(layout.till());
    List<Field> move = List.of(layout.dt(), EFFECT, OLD.of(value.field()), NEW.of(value.field()));
    Relation edges =
        versions
            .where(layout.within(layout.opened(), range))
            .as(NEW)
            .fullJoin(
                versions.where(layout.till().le(layout.date(range.to()))).as(OLD),
                all(layout.keys(), key -> NEW.of(key).eq(OLD.of(key))).and(started.eq(ended)))
            .with(
                started.orElse(ended).as(layout.dt()),
                when(ended.isNull(), KeyEffect.INSERTED)
                    .when(started.isNull(), KeyEffect.DELETED)
                    .otherwise(KeyEffect.UPDATED)
                    .as(EFFECT));
    Relation held =
        versions
            .where(layout.opened().lt(layout.date(range.from())))
            .with(
                layout.date(range.from()).as(layout.dt()),
                KeyEffect.UNCHANGED.as(EFFECT),
                value.field().as(OLD.of(value.field())),
                value.field().as(NEW.of(value.field())));
    return edges.select(move).unionAll(held).named("moves").groupBy(move, countRows().as(KEYS));
  }

  /**
   * For each date and value: the keys that it gains on balance, and the changes that count under
   * it.
   */
  private Relation changes(Relation moves, Field value) {
    List<Field> fields = List.of(layout.dt(), EFFECT, value, KEYS);
    Relation gains =
        moves.where(EFFECT.ne(KeyEffect.DELETED)).with(NEW.of(value).as(value)).select(fields);
    Relation losses =
        moves
            .where(EFFECT.in(List.of(KeyEffect.UPDATED, KeyEffect.DELETED)))
            .with(OLD.of(value).as(value), integer(0).minus(KEYS).as(KEYS));
    return gains
        .unionAll(losses)
        .groupBy(
            List.of(layout.dt(), value),
            sum(KEYS).as(LIVE_KEYS),
            sum(when(EFFECT.eq(KeyEffect.INSERTED), KEYS)).as(count("inserted")),
            sum(when(EFFECT.eq(KeyEffect.UPDATED).and(KEYS.gt(integer(0))), KEYS))
                .as(count("updated")),
            sum(when(EFFECT.eq(KeyEffect.DELETED), integer(0).minus(KEYS))).as(count("deleted")))
        .named("changes");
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
    Field value = new Field("val", column.type());
    Field first = new Field("first_seen", layout.grain().type());
    Field last = new Field("last_seen", layout.grain().type());
    Field entered = count("entered");
    Window inOrder = Window.per(layout.keys()).ascending(List.of(layout.opened()));
    Expr stays =
        inOrder
            .previous(layout.till())
            .eq(layout.opened())
            .and(column.same(inOrder.previous(column)));
    Expr lastDate =
        max(layout.till()).map(last.type(), (sql, till) -> sql.shift(till, layout.grain(), -1));
    Expr newest = layout.date(table.batches().horizon().orElseThrow());
    Relation relation =
        versions(BusinessDate.DAWN)
            .with(column.as(value), when(stays, integer(0)).otherwise(integer(1)).as(entered))
            .select(Field.concat(layout.keys(), value, layout.opened(), layout.till(), entered))
            .groupBy(
                Field.concat(List.of(value), layout.keys()),
                min(layout.opened()).as(first),
                max(layout.till()).as(layout.till()),
                sum(entered).as(entered))
            .named("by_key")
            .groupBy(
                List.of(value),
                min(first).as(first),
                function("least", last.type(), List.of(lastDate, newest)).as(last),
                countRows().as(KEYS),
                sum(entered).cast(entered.type()).as(entered))
            .with(
                Window.per(List.of())
                    .ascending(List.of(value))
                    .nullsLast()
                    .place()
                    .cast(PLACE.type())
                    .as(PLACE));
    return new Query(
        relation,
        List.of(value, first, last, KEYS, entered),
        List.of(PLACE),
        List.of(
            Cell.of("value", value),
            Cell.ofDate("firstSeen", first, layout),
            Cell.ofDate("lastSeen", last, layout),
            Cell.of("keys", KEYS),
            Cell.of("entered", entered)));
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
        versions(BusinessDate.DAWN)
            .groupBy(
                layout.keys(),
                countRows().minus(integer(1)).as(count("changes")),
                countRows().as(count("versions")),
                integer(0).minus(countRows()).as(PLACE)),
        List.of(count("changes"), count("versions")),
        Field.concat(List.of(PLACE), layout.keys()),
        cells);
  }
}
