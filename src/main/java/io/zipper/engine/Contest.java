package io.zipper.engine;

import static io.zipper.sql.Sql.allOf;
import static io.zipper.sql.Sql.commas;
import static io.zipper.sql.Sql.fill;

import io.zipper.sql.Field;
import io.zipper.table.BusinessDate;
import io.zipper.table.ColumnType;
import io.zipper.warehouse.Layout;
import io.zipper.warehouse.Op;
import io.zipper.warehouse.Origin;
import io.zipper.warehouse.Part;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * An overlay on dates that may have entries already. Each of its rows competes with its rival: the
 * entry that the date has for the same key.
 */
final class Contest {
  /** Whether the batch's row became the date's entry for its key. */
  static final Field WON = new Field("won", ColumnType.BOOLEAN);

  /** Whether the row and its rival would show differently in the date's snapshot. */
  static final Field OVERTURNS = new Field("overturns", ColumnType.BOOLEAN);

  /** What the rival said, or NULL if there was none. */
  static final Field RIVAL_OP = rival(Layout.OP);

  private static final String BEATS = "won AND rival_op IS NOT NULL";

  private final Scope scope;
  private final Layout layout;
  private final Write write;
  private final List<Field> fields;
  private final List<Field> ofRival;
  private final String rows;

  Contest(Scope scope, Write write) {
    this.scope = scope;
    this.layout = scope.layout();
    this.write = write;
    this.fields = layout.fields(Part.LOG);
    this.ofRival =
        Field.concat(
            layout.content(),
            Layout.OP,
            Layout.ORDINAL,
            Layout.MARK,
            Layout.ORIGIN,
            Layout.ARRIVAL);
    this.rows = scope.session().materialize("contest", query());
  }

  private static Field rival(Field field) {
    return field.prefixed("rival_");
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
        SELECT {fields}, {rival},
               b.live AND NOT CASE WHEN e.op IS NULL THEN {toImplied} WHEN e.op = {defer} THEN FALSE
                                   ELSE {same} OR {toEntry} END AS won
        FROM ({incoming}) b LEFT JOIN {entries} e ON {match} {implied}\
        """,
        "fields",
        Field.list("b", fields),
        "rival",
        commas(ofRival, field -> field.in("e") + " AS " + rival(field)),
        "toImplied",
        fulls.isEmpty() ? "FALSE" : isEarlier("s", "FALSE"),
        "defer",
        Op.DEFER,
        "same",
        sameRow("b", "e"),
        "toEntry",
        isEarlier("e", "(e.origin = " + Origin.EVENT + ")"),
        "incoming",
        scope.entriesOf(write),
        "entries",
        scope.entries(write.dates()),
        // A join on the key alone is one that DuckDB can push into its scan of the log.
        "match",
        write.dates().isOneDate() ? scope.sameKey("b", "e") : scope.sameKeyAndDate("b", "e"),
        "implied",
        implied);
  }

  /**
   * Whether the incoming row is known to be older than its rival. If not, it wins by arriving
   * later. An event's sequence starts with its commit time, and means nothing beside a row's.
   */
  private String isEarlier(String rival, String rivalIsEvent) {
    return fill(
        write.origin() == Origin.EVENT
            ? "coalesce(CASE WHEN {isEvent} THEN b.seq < {r}.seq ELSE b.changed_at < {r}.changed_at"
                + " END, FALSE)"
            : """
            coalesce(CASE WHEN b.changed_at <> {r}.changed_at THEN b.changed_at < {r}.changed_at
                          WHEN NOT {isEvent} THEN b.seq < {r}.seq END, FALSE)\
            """,
        "r",
        rival,
        "isEvent",
        rivalIsEvent);
  }

  private String sameRow(String left, String right) {
    List<Field> compared = Field.concat(layout.content(), Layout.OP, Layout.ORIGIN, Layout.MARK);
    return "(NOT " + scope.sql().differ(left, right, compared) + ")";
  }

  /** Counts the entries that lost to a row of the batch as {@code beaten}. */
  void count(Tally tally) {
    tally.countIf("beaten", BEATS, rows);
  }

  /** A relation of the entries that lost to a row of the batch. */
  String beaten() {
    Map<Field, String> entry = new HashMap<>();
    ofRival.forEach(field -> entry.put(field, rival(field).name()));
    return "(SELECT %s FROM %s c WHERE %s)"
        .formatted(Scope.select(fields, "c", entry), rows, BEATS);
  }

  /**
   * A query for the entries that the batch's rows become. A row that loses is still journaled, but
   * only once however often it is sent.
   */
  String admitted() {
    String entries =
        "SELECT %s FROM %s c".formatted(Scope.select(fields, "c", Map.of(Layout.LIVE, WON)), rows);
    // Redelivered events were dropped before they came this far.
    if (write.origin() == Origin.EVENT) {
      return entries;
    }
    String unknown =
        fill(
            "{entries} LEFT JOIN {log} k ON {match} AND {same} WHERE NOT c.won AND k.op IS NULL",
            "entries",
            entries,
            "log",
            scope.rows(Part.LOG, write.dates()),
            "match",
            scope.sameKeyAndDate("c", "k"),
            "same",
            sameRow("c", "k"));
    return "%s WHERE won UNION ALL SELECT * FROM %s l"
        .formatted(entries, scope.session().materialize("lost", unknown));
  }

  /**
   * A relation of each contested key's entry once the contest is decided, with {@link #WON}, {@link
   * #OVERTURNS} and {@link #RIVAL_OP}. No date may hold a full batch, where a row can lose to no
   * entry.
   */
  String decided() {
    return fill(
        """
        (SELECT {keys}, {entry}, live, won, rival_op, NOT (c.op = rival_op AND {same}) AS overturns
         FROM {rows} c)\
        """,
        "keys",
        scope.keys(),
        "entry",
        commas(
            Field.concat(layout.content(), Layout.OP),
            field ->
                "CASE WHEN won THEN c.%s ELSE %s END AS %s".formatted(field, rival(field), field)),
        "same",
        allOf(layout.values(), field -> scope.sql().same(field.in("c"), rival(field).name())),
        "rows",
        rows);
  }
}
