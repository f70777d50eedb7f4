package io.zipper.source.event.order;

import static io.zipper.sql.Sql.fill;

import io.zipper.local.LocalSession;
import io.zipper.local.Spool;
import io.zipper.sql.Dialect;
import io.zipper.sql.Field;
import io.zipper.sql.Session;
import io.zipper.table.BusinessDate;
import io.zipper.table.ColumnType;
import io.zipper.table.DateRange;
import io.zipper.table.Timeline;
import io.zipper.warehouse.Layout;
import io.zipper.warehouse.Part;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The date on which each of some events takes effect, and whether it is the last to do so. */
final class Placements {
  /** A displaced event takes effect on a later date. If not, it only stops counting for its own. */
  static final Field MOVES = new Field("moves", ColumnType.BOOLEAN);

  private static final List<Field> FIELDS =
      List.of(
          Layout.ARRIVAL,
          Layout.ORDINAL,
          new Field("fate", ColumnType.STRING),
          new Field("dt", ColumnType.TIMESTAMP),
          Layout.CHANGED_AT,
          Layout.LIVE);
  // Events of the post have no arrival yet, and come after every stored one.
  private static final long NEW = Long.MAX_VALUE;

  private final LocalSession local;
  private final Layout layout;
  private final Timeline timeline;
  private String relation = "";
  private @Nullable DateRange displacedDates;

  private enum Fate {
    ADDED,
    REDELIVERED,
    MOVED,
    OVERTAKEN
  }

  /** An event's row, in the log or in the post. */
  private record Row(long arrival, long ordinal, BusinessDate date, boolean live) {}

  private Placements(LocalSession local, Layout layout) {
    this.local = local;
    this.layout = layout;
    this.timeline = layout.table().timeline();
  }

  /** Reads the events key by key, so only one key's are ever on the heap. */
  static Placements decide(LocalSession local, Layout layout, String stored, String incoming) {
    Placements placements = new Placements(local, layout);
    String query =
        fill(
            """
            SELECT dense_rank() OVER (ORDER BY {keys}) AS key_no, arrival, ordinal, {date}, live, seq, mark
            FROM (SELECT {keys}, arrival, ordinal, dt, live, seq, mark FROM {stored} s
              UNION ALL SELECT {keys}, {new}, ordinal, dt, live, seq, mark FROM {incoming} i)
            ORDER BY key_no, arrival, ordinal\
            """,
            "keys",
            Field.list(layout.keys()),
            "date",
            local.dialect().text("dt", layout.grain().type()),
            "stored",
            stored,
            "new",
            NEW,
            "incoming",
            incoming);
    placements.relation = local.read(query, placements::read);
    return placements;
  }

  private String read(ResultSet events) throws SQLException {
    try (Spool spool = new Spool(local.newFile("csv"))) {
      LogOrder<Row> order = new LogOrder<>();
      long key = 1;
      while (events.next()) {
        local.cancellation().check();
        if (events.getLong(1) != key) {
          place(order.events(), spool);
          order = new LogOrder<>();
          key = events.getLong(1);
        }
        Row row =
            new Row(
                events.getLong(2),
                events.getLong(3),
                new BusinessDate(Session.time(events, 4).orElseThrow()),
                events.getBoolean(5));
        if (!order.add(
            EventStamp.parse(events.getString(6), events.getString(7)),
            row.arrival() == NEW,
            row)) {
          write(spool, row, Fate.REDELIVERED, Instant.EPOCH, false);
        }
      }
      place(order.events(), spool);
      return spool.finish(FIELDS);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * An event takes effect at its time, or at that of the change before it if that is later. A
   * snapshot's row delays nothing. An event counts for its date unless a later one takes effect by
   * then.
   */
  private void place(List<LogOrder.Placed<Row>> events, Spool spool) throws IOException {
    List<Instant> times = new ArrayList<>();
    long latestChange = 0;
    for (LogOrder.Placed<Row> event : events) {
      long millis = Math.max(event.stamp().millis(), latestChange);
      times.add(Instant.ofEpochMilli(millis));
      if (event.stamp().kind() != EventStamp.Kind.SNAPSHOT) {
        latestChange = millis;
      }
    }
    BusinessDate next = BusinessDate.OPEN;
    for (int i = events.size() - 1; i >= 0; i--) {
      Row row = events.get(i).payload();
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

  private void write(Spool spool, Row row, Fate fate, Instant time, boolean live)
      throws IOException {
    spool.add(Long.toString(row.arrival()));
    spool.add(Long.toString(row.ordinal()));
    spool.add(fate.name());
    spool.add(Dialect.WALL_TIME.format(timeline.dateOf(time).stored()));
    spool.add(Dialect.WALL_TIME.format(time.atZone(timeline.zone())));
    spool.add(Boolean.toString(live));
    spool.endRow();
  }

  /** A query for the batch: the post without its redeliveries, and the stored events that move. */
  String applyTo(String events, String stored) {
    Map<Field, String> placed = new HashMap<>();
    for (Field field : List.of(layout.dt(), Layout.CHANGED_AT, Layout.LIVE)) {
      placed.put(
          field,
          "coalesce(%s, %s)"
              .formatted(local.dialect().cast(field.in("p"), field.type()), field.in("e")));
    }
    String ofPost = Field.select(layout.batch(), "e", placed);
    // Those that move keep their order, ahead of the post's own.
    placed.put(Layout.ORDINAL, "-row_number() OVER (ORDER BY e.arrival DESC, e.ordinal DESC)");
    return fill(
        """
        SELECT {ofPost} FROM {events} e LEFT JOIN (FROM {placements} WHERE arrival = {new}) p ON e.ordinal = p.ordinal
        WHERE p.fate IS DISTINCT FROM '{redelivered}'
        UNION ALL
        SELECT {ofStored} FROM {stored} e JOIN {placements} p USING (arrival, ordinal) WHERE p.fate = '{moved}'\
        """,
        "ofPost",
        ofPost,
        "events",
        events,
        "placements",
        relation,
        "new",
        NEW,
        "redelivered",
        Fate.REDELIVERED,
        "ofStored",
        Field.select(layout.batch(), "e", placed),
        "stored",
        stored,
        "moved",
        Fate.MOVED);
  }

  /** The dates of the stored events that move or are overtaken, if any is. */
  Optional<DateRange> displacedDates() {
    return Optional.ofNullable(displacedDates);
  }

  /** A query for those events, with {@link #MOVES}. */
  String displaced(String stored) {
    return "SELECT %s, p.fate = '%s' AS %s FROM %s e JOIN %s p USING (arrival, ordinal)"
        .formatted(Field.list("e", layout.fields(Part.LOG)), Fate.MOVED, MOVES, stored, relation);
  }
}
