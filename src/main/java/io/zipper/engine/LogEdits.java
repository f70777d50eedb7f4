package io.zipper.engine;

import static io.zipper.sql.Sql.commas;
import static io.zipper.sql.Sql.fill;

import io.zipper.sql.Field;
import io.zipper.table.BusinessDate;
import io.zipper.warehouse.Layout;
import io.zipper.warehouse.Op;
import io.zipper.warehouse.Origin;
import io.zipper.warehouse.Part;
import java.util.List;
import java.util.Map;

/**
 * Decides which entries a write takes out of the log and which it puts in. The result has the log's
 * fields and a {@code direction}: -1 or 1.
 */
final class LogEdits {
  private final Scope scope;
  private final Layout layout;
  private final Write write;
  private final List<Field> fields;

  LogEdits(Scope scope, Write write) {
    this.scope = scope;
    this.layout = scope.layout();
    this.write = write;
    this.fields = layout.fields(Part.LOG);
  }

  /** The date's entries go, journal and all, and the batch's come. */
  String replacing() {
    String removed = rows(scope.rows(Part.LOG, write.dates()), -1, "TRUE");
    return write.batch() == null ? removed : removed + " UNION ALL " + rows(incoming(), 1, "TRUE");
  }

  /** The date's live entries become these. Those that are already there stay untouched. */
  String becoming(String entries) {
    List<Field> carried = List.of(Layout.ARRIVAL, Layout.ORDINAL);
    List<Field> compared = fields.stream().filter(field -> !carried.contains(field)).toList();
    String changed =
        scope
            .session()
            .materialize(
                "changed",
                Scope.difference(scope.entries(write.dates()), entries, compared, carried));
    return rows(changed, 1, "direction = 1")
        + " UNION ALL "
        + overtaken("(SELECT * FROM " + changed + " c WHERE direction = -1)");
  }

  /** Each row of the batch competes with what its date already says about its key. */
  String overlaying() {
    if (scope.stored().batches().endsBefore(write.dates().from())) {
      return rows(incoming(), 1, "TRUE");
    }
    String contest = scope.session().materialize("contest", contest());
    String beaten =
        fill(
            "(SELECT e.* FROM {entries} e {semiJoin} (SELECT * FROM {contest} c WHERE live) c ON"
                + " {match})",
            "entries",
            scope.entries(write.dates()),
            "semiJoin",
            scope.sql().semiJoin(),
            "contest",
            contest,
            "match",
            scope.sameKeyAndDate("e", "c"));
    // A row that loses is still journaled, but only once however often it is sent.
    String newlyLost =
        fill(
            """
            (SELECT c.* FROM {contest} c LEFT JOIN {log} k ON {match} AND {same}
             WHERE NOT c.live AND k.op IS NULL)\
            """,
            "contest",
            contest,
            "log",
            scope.rows(Part.LOG, write.dates()),
            "match",
            scope.sameKeyAndDate("c", "k"),
            "same",
            sameRow("c", "k"));
    return rows(contest, 1, "live")
        + " UNION ALL "
        + rows(newlyLost, 1, "TRUE")
        + " UNION ALL "
        + overtaken(beaten);
  }

  private String contest() {
    List<BusinessDate> fulls =
        scope
            .stored()
            .batches()
            .loaded()
            .subMap(write.dates().from(), true, write.dates().to(), true)
            .entrySet()
            .stream()
            .filter(batch -> batch.getValue().full())
            .map(Map.Entry::getKey)
            .toList();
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
    String loses =
        fill(
            "CASE WHEN e.op IS NULL THEN {toImplied} WHEN e.op = {defer} THEN FALSE ELSE {same} OR"
                + " {toEntry} END",
            "toImplied",
            fulls.isEmpty() ? "FALSE" : isEarlier("s", "FALSE"),
            "defer",
            Op.DEFER,
            "same",
            sameRow("b", "e"),
            "toEntry",
            isEarlier("e", "(e.origin = " + Origin.EVENT + ")"));
    return fill(
        "SELECT {fields} FROM {incoming} b LEFT JOIN {entries} e ON {match} {implied}",
        "fields",
        Scope.select(fields, "b", Map.of(Layout.LIVE, "(b.live AND NOT (" + loses + "))")),
        "incoming",
        incoming(),
        "entries",
        scope.entries(write.dates()),
        "match",
        scope.sameKeyAndDate("b", "e"),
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
    return "(NOT "
        + scope
            .sql()
            .differ(
                left, right, Field.concat(layout.content(), Layout.OP, Layout.ORIGIN, Layout.MARK))
        + ")";
  }

  /** Takes entries out, and puts those that the journal keeps back in as no longer live. */
  private String overtaken(String entries) {
    return fill(
        "{removed} UNION ALL SELECT {demoted}, 1 AS direction FROM {entries} e WHERE {journaled}",
        "removed",
        rows(entries, -1, "TRUE"),
        "demoted",
        Scope.select(fields, "e", Map.of(Layout.LIVE, "FALSE")),
        "entries",
        entries,
        "journaled",
        // What a full pull captured is kept too, or the next pull would undo its correction.
        Origin.isJournaled("origin")
            + (write.origin() == Origin.FULL_PULL ? "" : " OR origin = " + Origin.FULL_PULL));
  }

  private String incoming() {
    return "(SELECT "
        + scope.asEntries("b", write.origin(), Map.of())
        + " FROM "
        + write.staged().rows()
        + " b)";
  }

  private String rows(String relation, int direction, String condition) {
    return "SELECT "
        + Field.list("r", fields)
        + ", "
        + direction
        + " AS direction FROM "
        + relation
        + " r WHERE "
        + condition.replace("direction", "r.direction");
  }
}
