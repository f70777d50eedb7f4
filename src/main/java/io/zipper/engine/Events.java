package io.zipper.engine;

import static io.zipper.sql.Sql.fill;

import io.zipper.sql.Field;
import io.zipper.sql.Sql;
import io.zipper.table.DateRange;
import io.zipper.table.Table;
import io.zipper.warehouse.Layout;
import io.zipper.warehouse.Op;
import io.zipper.warehouse.Origin;
import io.zipper.warehouse.Part;
import io.zipper.warehouse.Reading;
import java.util.List;
import java.util.Map;

/**
 * Drops the change events that were delivered before, and makes each key's last one of a date live.
 */
public final class Events {
  /**
   * A mark is this many characters that describe the event, and then some that name its delivery.
   */
  public static final int MARK_CONTENT_LENGTH = 24;

  private Events() {}

  public static StagedBatch fresh(
      Reading warehouse, Table table, StagedBatch batch, DateRange dates) {
    Scope scope = new Scope(warehouse, table);
    Layout layout = scope.layout();
    String events =
        mayBeKnown(scope, batch.rows(), dates)
            ? undelivered(scope, batch.rows(), dates)
            : batch.rows();
    String last =
        "(row_number() OVER (PARTITION BY "
            + scope.keys()
            + ", dt ORDER BY seq DESC, ordinal DESC) = 1)";
    String rows =
        scope
            .session()
            .materialize(
                "events",
                "SELECT "
                    + Scope.select(layout.batch(), "e", Map.of(Layout.LIVE, last))
                    + " FROM "
                    + events
                    + " e");
    // The events that end up overtaken or repeated count as unchanged.
    return scope
        .session()
        .one(
            "SELECT %s, %s FROM %s e"
                .formatted(Sql.countIf("live"), Sql.countIf("live AND op = " + Op.DELETE), rows),
            row -> new StagedBatch(rows, batch.read(), row.getLong(1), row.getLong(2), 0, null));
  }

  /**
   * Whether the log has an event at any of these positions. Mostly it has not, which is soon seen.
   */
  private static boolean mayBeKnown(Scope scope, String events, DateRange dates) {
    return !scope.stored().batches().endsBefore(dates.from())
        && scope.session().count("(" + atPositions(scope, events, dates) + ")") > 0;
  }

  private static String atPositions(Scope scope, String events, DateRange dates) {
    // The time follows from the position, and lets the engine skip the date's earlier events.
    List<Field> position = Field.concat(scope.layout().keys(), Layout.CHANGED_AT, Layout.SEQ);
    return "SELECT l.* FROM %s l %s %s e ON %s"
        .formatted(
            scope.rows(Part.LOG, dates),
            scope.sql().semiJoin(),
            events,
            Field.match("l", "e", position));
  }

  /**
   * An event is known if the log has the very same delivery, or if it is all that the log has at
   * its position and the post starts that position with it. Canal gives a whole second one
   * position, so other look-alikes may be real repeats. They are applied in order, which also ends
   * right when a restarted Canal sends the whole second again.
   */
  private static String undelivered(Scope scope, String events, DateRange dates) {
    return fill(
        """
        (SELECT {fields} FROM (
           SELECT e.*, row_number() OVER (PARTITION BY {keys}, seq ORDER BY ordinal) AS place FROM {events} e) b
         LEFT JOIN (SELECT {keys}, seq, mark, count(*) OVER (PARTITION BY {keys}, seq) AS siblings
                    FROM ({logged}) l WHERE origin = {event}) k
           ON {sameKey} AND b.seq = k.seq
          AND (b.mark = k.mark OR (b.place = 1 AND k.siblings = 1 AND substr(b.mark, 1, {length}) = substr(k.mark, 1, {length})))
         WHERE k.seq IS NULL)\
        """,
        "fields",
        Field.list("b", scope.layout().batch()),
        "keys",
        scope.keys(),
        "events",
        events,
        "logged",
        atPositions(scope, events, dates),
        "event",
        Origin.EVENT,
        "sameKey",
        scope.sameKey("b", "k"),
        "length",
        MARK_CONTENT_LENGTH);
  }
}
