package io.zipper.engine;

import static io.zipper.sql.Sql.allOf;
import static io.zipper.sql.Sql.fill;

import io.zipper.sql.Field;
import io.zipper.table.DateRange;
import io.zipper.table.Table;
import io.zipper.warehouse.Layout;
import io.zipper.warehouse.Origin;
import io.zipper.warehouse.Reading;
import java.util.List;
import java.util.Map;

/** Which of a post's change events count. */
public final class Events {
  /**
   * A mark is this many characters that describe the event, and then some that name its delivery.
   */
  public static final int MARK_CONTENT_LENGTH = 24;

  private Events() {}

  /** The condition that an event is the last of those for its key and date, which makes it live. */
  public static String isLast(List<String> keyAndDate, String sequence, String ordinal) {
    // One sort of the whole post is quicker than a window's partitions are to set up.
    String order = String.join(", ", keyAndDate) + ", " + sequence + ", " + ordinal;
    String followed =
        allOf(keyAndDate, part -> "%s = lead(%s) OVER (ORDER BY %s)".formatted(part, part, order));
    return "(NOT coalesce(" + followed + ", FALSE))";
  }

  /** The same, of events that have the fields of a batch. */
  static String isLast(Layout layout, String ordinal) {
    return isLast(layout.slot().stream().map(Field::name).toList(), "seq", ordinal);
  }

  /** The batch without the events that were delivered before. */
  public static StagedBatch fresh(
      Reading warehouse, Table table, StagedBatch batch, DateRange dates) {
    Scope scope = new Scope(warehouse, table);
    Layout layout = scope.layout();
    if (!mayBeKnown(scope, batch.rows(), dates)) {
      return batch;
    }
    String last = isLast(layout, "ordinal");
    String rows =
        scope
            .session()
            .materialize(
                "events",
                "SELECT %s FROM %s e"
                    .formatted(
                        Scope.select(layout.batch(), "e", Map.of(Layout.LIVE, last)),
                        undelivered(scope, batch.rows(), dates)));
    return batch.recounted(scope.session(), rows);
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
            scope.log(dates), scope.sql().semiJoin(), events, Field.match("l", "e", position));
  }

  /**
   * Canal gives a whole second one position, so an event that looks like a logged one may be a real
   * repeat. It is, if it follows one that is new. Otherwise it is known if the log has the very
   * same delivery of it or of the post's last event there, or if it starts the position and is all
   * that the log has there. The rest are applied in order, which also ends right when a restarted
   * Canal sends the whole second again.
   */
  private static String undelivered(Scope scope, String events, DateRange dates) {
    return fill(
        """
        (SELECT {fields} FROM (
           SELECT matched.*, row_number() {position} ORDER BY ordinal) AS place,
                  max(CASE WHEN siblings IS NULL THEN 1 ELSE 0 END) {position} ORDER BY ordinal) AS after_new,
                  first_value(delivered) {position} ORDER BY ordinal DESC) AS last_delivered
           FROM (SELECT b.*, k.siblings, d.seq IS NOT NULL AS delivered
                 FROM (SELECT e.*, {gist} AS gist FROM {events} e) b
                 LEFT JOIN (SELECT DISTINCT * FROM (
                              SELECT {keys}, seq, {gist} AS gist, count(*) {position}) AS siblings FROM {logged}) counted) k
                   ON {alike} AND b.seq = k.seq AND b.gist = k.gist
                 LEFT JOIN (SELECT DISTINCT {keys}, seq, mark FROM {logged}) d
                   ON {same} AND b.seq = d.seq AND b.mark = d.mark) matched) b
         WHERE after_new = 1 OR NOT (delivered OR last_delivered OR (place = 1 AND siblings = 1)))\
        """,
        "fields",
        Field.list("b", scope.layout().batch()),
        "position",
        "OVER (PARTITION BY " + scope.keys() + ", seq",
        "keys",
        scope.keys(),
        "gist",
        "substr(mark, 1, " + MARK_CONTENT_LENGTH + ")",
        "events",
        events,
        "logged",
        "(" + atPositions(scope, events, dates) + ") l WHERE origin = " + Origin.EVENT,
        "alike",
        scope.sameKey("b", "k"),
        "same",
        scope.sameKey("b", "d"));
  }
}
