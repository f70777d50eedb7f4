package io.zipper.source.event.order;

import static io.zipper.history.Layout.ARRIVAL;
import static io.zipper.history.Layout.CHANGED_AT;
import static io.zipper.history.Layout.LIVE;
import static io.zipper.history.Layout.MARK;
import static io.zipper.history.Layout.ORDINAL;
import static io.zipper.history.Layout.SEQ;
import static io.zipper.sql.Sql.bigint;
import static io.zipper.sql.Sql.function;
import static io.zipper.sql.Sql.not;
import static io.zipper.sql.Sql.string;

import io.zipper.history.Layout;
import io.zipper.local.LocalSession;
import io.zipper.local.Spool;
import io.zipper.sql.Alias;
import io.zipper.sql.Dialect;
import io.zipper.sql.Expr;
import io.zipper.sql.Field;
import io.zipper.sql.Relation;
import io.zipper.sql.Row;
import io.zipper.sql.Window;
import io.zipper.table.BusinessDate;
import io.zipper.table.ColumnType;
import io.zipper.table.DateRange;
import io.zipper.table.Timeline;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The date on which each of some events takes effect, and whether it is the last to do so. */
final class Placements {
  /** A displaced event takes effect on a later date. If not, it only stops counting for its own. */
  static final Field MOVES = new Field("moves", ColumnType.BOOLEAN);

  private static final Alias PLACED = new Alias("placed");
  private static final Field FATE = new Field("fate", ColumnType.STRING);
  private static final Field DATE = new Field("dt", ColumnType.TIMESTAMP);
  private static final List<Field> EVENT = List.of(ARRIVAL, ORDINAL);
  // Events of the post have no arrival yet, and come after every stored one.
  private static final long NEW = Long.MAX_VALUE;

  private final LocalSession local;
  private final Layout layout;
  private final Timeline timeline;
  private final Relation placements;
  private @Nullable DateRange displacedDates;

  private enum Fate {
    ADDED,
    REDELIVERED,
    MOVED,
    OVERTAKEN
  }

  /** An event's row, in the log or in the post. */
  private record Entry(long arrival, long ordinal, BusinessDate date, boolean live) {}

  /** Reads the events key by key, so only one key's are ever on the heap. */
  Placements(LocalSession local, Layout layout, Relation stored, Relation incoming) {
    this.local = local;
    this.layout = layout;
    this.timeline = layout.table().timeline();
    Field key = new Field("key_no", ColumnType.BIGINT);
    Field date = new Field("date_text", ColumnType.STRING);
    Relation events =
        stored
            .select(Field.concat(layout.slot(), EVENT, LIVE, SEQ, MARK))
            .unionAll(incoming.with(bigint(NEW).as(ARRIVAL)))
            .with(
                Window.per(List.of())
                    .ascending(layout.keys())
                    .over(function("dense_rank", key.type(), List.of()))
                    .as(key),
                layout.dt().text().as(date))
            .select(List.of(key, ARRIVAL, ORDINAL, date, LIVE, SEQ, MARK))
            .orderBy(List.of(key, ARRIVAL, ORDINAL));
    this.placements = local.read(events.query(), this::read).as(PLACED);
  }

  private Relation read(ResultSet events) throws SQLException {
    try (Spool spool = new Spool(local.newFile("csv"))) {
      LogOrder<Entry> order = new LogOrder<>();
      long key = 1;
      while (events.next()) {
        local.cancellation().check();
        if (events.getLong(1) != key) {
          place(order.events(), spool);
          order = new LogOrder<>();
          key = events.getLong(1);
        }
        Entry row =
            new Entry(
                events.getLong(2),
                events.getLong(3),
                new BusinessDate(Row.parseTime(events.getString(4))),
                events.getBoolean(5));
        if (!order.add(
            EventStamp.parse(events.getString(6), events.getString(7)),
            row.arrival() == NEW,
            row)) {
          write(spool, row, Fate.REDELIVERED, Instant.EPOCH, false);
        }
      }
      place(order.events(), spool);
      return spool.finish(local, Field.concat(EVENT, FATE, DATE, CHANGED_AT, LIVE));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * An event takes effect at its time, or at that of the change before it if that is later. A
   * snapshot's row delays nothing. An event counts for its date unless a later one takes effect by
   * then.
   */
  private void place(List<LogOrder.Placed<Entry>> events, Spool spool) throws IOException {
    List<Instant> times = new ArrayList<>();
    long latestChange = 0;
    for (LogOrder.Placed<Entry> event : events) {
      long millis = Math.max(event.stamp().millis(), latestChange);
      times.add(Instant.ofEpochMilli(millis));
      if (event.stamp().kind() != EventStamp.Kind.SNAPSHOT) {
        latestChange = millis;
      }
    }
    BusinessDate next = BusinessDate.OPEN;
    for (int i = events.size() - 1; i >= 0; i--) {
      Entry row = events.get(i).payload();
      BusinessDate date = timeline.dateOf(times.get(i)).max(row.date());
      boolean live = date.isBefore(next);
      if (events.get(i).isNew()) {
        write(spool, row, Fate.ADDED, times.get(i), live);
      } else if (date.isAfter(row.date()) || (row.live() && next.isBefore(date))) {
        write(
            spool, row, date.isAfter(row.date()) ? Fate.MOVED : Fate.OVERTAKEN, times.get(i), live);
        DateRange own = DateRange.of(row.date());
        displacedDates = displacedDates == null ? own : displacedDates.and(own);
      }
      next = next.min(date);
    }
  }

  private void write(Spool spool, Entry row, Fate fate, Instant time, boolean live)
      throws IOException {
    spool.add(Long.toString(row.arrival()));
    spool.add(Long.toString(row.ordinal()));
    spool.add(fate.name());
    spool.add(Dialect.WALL_TIME.format(timeline.dateOf(time).stored()));
    spool.add(Dialect.WALL_TIME.format(time.atZone(timeline.zone())));
    spool.add(Boolean.toString(live));
    spool.endRow();
  }

  /** The batch: the post without its redeliveries, and the stored events that move. */
  Relation applyTo(Relation events, Relation stored) {
    Relation ofPost =
        events
            .leftJoin(
                placements.where(PLACED.of(ARRIVAL).eq(bigint(NEW))),
                PLACED.matches(List.of(ORDINAL)))
            .where(not(has(Fate.REDELIVERED)));
    // Those that move keep their order, ahead of the post's own.
    Relation moved =
        stored
            .join(placements, PLACED.matches(EVENT))
            .where(has(Fate.MOVED))
            .with(bigint(0).minus(Window.per(List.of()).descending(EVENT).place()).as(ORDINAL));
    return placed(ofPost).unionAll(placed(moved));
  }

  private Relation placed(Relation events) {
    return events
        .with(List.of(CHANGED_AT, LIVE), field -> PLACED.of(field).orElse(field).as(field))
        .with(PLACED.of(DATE).cast(layout.grain().type()).orElse(layout.dt()).as(layout.dt()))
        .select(layout.batch());
  }

  private static Expr has(Fate fate) {
    return PLACED.of(FATE).same(string(fate.name()));
  }

  /** The dates of the stored events that move or are overtaken, if any is. */
  Optional<DateRange> displacedDates() {
    return Optional.ofNullable(displacedDates);
  }

  /** Those events, with {@link #MOVES}. */
  Relation displaced(Relation stored) {
    return stored
        .join(placements, PLACED.matches(EVENT))
        .with(has(Fate.MOVED).as(MOVES))
        .select(Field.concat(stored.fields(), MOVES));
  }
}
