package io.zipper.engine;

import static io.zipper.sql.Sql.commas;
import static io.zipper.sql.Sql.fill;

import io.zipper.source.event.order.EventOrder;
import io.zipper.sql.Field;
import io.zipper.table.BusinessDate;
import io.zipper.table.ColumnType;
import io.zipper.table.Grain;
import io.zipper.warehouse.Layout;
import io.zipper.warehouse.Op;
import io.zipper.warehouse.Origin;
import io.zipper.warehouse.Part;
import java.util.List;
import java.util.Map;

/**
 * An overlay on dates that may have entries already. Each of its rows competes with its rival: the
 * entry that the date has for the same key.
 */
final class Contest {
  /** Whether the batch's row became the date's entry for its key. */
  private static final Field WON = new Field("won", ColumnType.BOOLEAN);

  /** What the rival said, or NULL if there was none. */
  static final Field RIVAL_OP = Layout.OP.prefixed("rival_");

  private static final String BEATS = "won AND rival_op IS NOT NULL";
  private static final String LOSES = "live AND NOT won";

  private final Scope scope;
  private final Layout layout;
  private final Write write;
  private final List<Field> fields;
  private final String rows;

  Contest(Scope scope, Write write) {
    this.scope = scope;
    this.layout = scope.layout();
    this.write = write;
    this.fields = layout.fields(Part.LOG);
    this.rows = scope.session().materialize("contest", query());
  }

  private String query() {
    List<BusinessDate> fulls = scope.stored().batches().fullsIn(write.dates());
    // Where a full batch has no entry for a key, the key's state stands for the row that it had.
    String implied =
        fulls.isEmpty()
            ? ""
            : fill(
                "LEFT JOIN {states} s ON {sameKey} AND s.since <= b.dt AND b.dt < s.till AND b.dt"
                    + " IN ({fulls})",
                "states",
                scope.statesThrough(write.dates().from()),
                "sameKey",
                scope.sameKey("b", "s"),
                "fulls",
                commas(fulls, scope::date));
    return fill(
        """
        SELECT b.*, e.op AS rival_op,
               b.live AND NOT CASE WHEN e.op IS NULL THEN {toImplied} WHEN e.op = {defer} THEN FALSE
                                   ELSE {same} OR {toEntry} END AS won
        FROM ({incoming}) b LEFT JOIN (SELECT * FROM {log} l WHERE live) e ON {match} {implied}\
        """,
        "toImplied",
        fulls.isEmpty() ? "FALSE" : isEarlier("s", "FALSE"),
        "defer",
        Op.DEFER,
        "same",
        // Redelivered events were dropped before they came this far, so no value of the log is
        // read.
        write.origin() == Origin.EVENT ? "FALSE" : sameRow("b", "e"),
        "toEntry",
        isEarlier("e", "(e.origin = " + Origin.EVENT + ")"),
        "incoming",
        scope.entriesOf(write),
        "log",
        scope.log(write.dates()),
        // A join on the key alone is one that DuckDB can push into its scan of the log.
        "match",
        write.dates().isOneDate() ? scope.sameKey("b", "e") : scope.sameKeyAndDate("b", "e"),
        "implied",
        implied);
  }

  /**
   * Whether the incoming row is known to be older than its rival. If not, it wins by arriving
   * later. {@link EventOrder} has already ranked an event among events, and its sequence means
   * nothing beside a row's.
   */
  private String isEarlier(String rival, String rivalIsEvent) {
    return fill(
        write.origin() == Origin.EVENT
            ? "coalesce(NOT {isEvent} AND b.changed_at < {rivalSecond}, FALSE)"
            : """
            coalesce(CASE WHEN b.changed_at <> {r}.changed_at THEN b.changed_at < {r}.changed_at
                          WHEN NOT {isEvent} THEN b.seq < {r}.seq END, FALSE)\
            """,
        "r",
        rival,
        // An event's time is often cut to the second.
        "rivalSecond",
        scope.sql().truncate(Layout.CHANGED_AT.in(rival), Grain.SECOND),
        "isEvent",
        rivalIsEvent);
  }

  private String sameRow(String left, String right) {
    List<Field> compared = Field.concat(layout.content(), Layout.OP, Layout.ORIGIN, Layout.MARK);
    return "(NOT " + scope.sql().differ(left, right, compared) + ")";
  }

  /**
   * Counts the rows that beat a rival as {@code beating}, and those that lost as {@code losing}.
   */
  void count(Tally tally) {
    tally.countIf("beating", BEATS, rows);
    tally.countIf("losing", LOSES, rows);
  }

  /** A relation of the rows that won, with {@link #RIVAL_OP}. */
  String winners() {
    return "(SELECT * FROM " + rows + " c WHERE won)";
  }

  /** A query for the keys and dates whose entry lost to a row of the batch. */
  String overtaken() {
    return slots(BEATS);
  }

  /** A query for the entries that lost to a row of the batch. */
  String beaten() {
    return rivals(BEATS);
  }

  /** A query for the entries that held their place. */
  String unbeaten() {
    return rivals(LOSES);
  }

  private String slots(String outcome) {
    return "SELECT %s FROM %s c WHERE %s".formatted(Field.list(layout.slot()), rows, outcome);
  }

  private String rivals(String outcome) {
    return "SELECT e.* FROM %s e %s (%s) c ON %s"
        .formatted(
            scope.entries(write.dates()),
            scope.sql().semiJoin(),
            slots(outcome),
            scope.sameKeyAndDate("e", "c"));
  }

  /**
   * A query for the entries that the batch's rows become. A row that loses is still journaled, but
   * only once however often it is sent.
   */
  String admitted() {
    String entries =
        "SELECT %s FROM %s c".formatted(Field.select(fields, "c", Map.of(Layout.LIVE, WON)), rows);
    if (write.origin() == Origin.EVENT) {
      return entries;
    }
    String unknown =
        fill(
            "{entries} LEFT JOIN {log} k ON {match} AND {same} WHERE NOT c.won AND k.op IS NULL",
            "entries",
            entries,
            "log",
            scope.log(write.dates()),
            "match",
            scope.sameKeyAndDate("c", "k"),
            "same",
            sameRow("c", "k"));
    return "%s WHERE won UNION ALL SELECT * FROM %s l"
        .formatted(entries, scope.session().materialize("lost", unknown));
  }
}
