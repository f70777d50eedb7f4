package io.zipper.engine;

import static io.zipper.sql.Sql.commas;
import static io.zipper.sql.Sql.fill;

import io.zipper.sql.Field;
import io.zipper.warehouse.Layout;
import io.zipper.warehouse.Op;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Pairs a batch of one date with each key's state before that date, giving {@link Step}s. */
final class Comparison {
  private final Scope scope;
  private final Layout layout;
  private final Write write;

  /** A relation of states that are known to be all that the batch's keys have from its date on. */
  private final @Nullable String held;

  Comparison(Scope scope, Write write) {
    this(scope, write, null);
  }

  Comparison(Scope scope, Write write, @Nullable String held) {
    this.held = held;
    this.scope = scope;
    this.layout = scope.layout();
    this.write = write;
  }

  /**
   * A query for the steps, with {@code stated} false for a key that a full batch deletes by lacking
   * it. Of a full batch it keeps only what the log needs: the rows that differ, and the deferred.
   */
  String steps() {
    // A key that came and went on this date has no state, but its delete must still beat its
    // earlier rows.
    String freshDelete =
        "(op = %s AND changed_at >= %s)"
            .formatted(
                Op.DELETE,
                scope
                    .sql()
                    .timestamp(
                        layout.table().timeline().start(write.dates().from()).toLocalDateTime()));
    String kept =
        write.mode() == Write.Mode.FULL ? "op = " + Op.DEFER + " OR " + freshDelete : "FALSE";
    return "SELECT * FROM (%s) steps WHERE starts_state OR %s"
        .formatted(judged(write.staged().rows(), statesBefore(), List.of(), List.of()), kept);
  }

  /** A query for the steps of a contest's winners, with what {@link Moves#undoing} asks about. */
  String steps(Contest contest) {
    return fill(
        "SELECT * FROM (SELECT judged.*, {undoing} FROM ({judged}) judged) steps WHERE starts_state"
            + " OR undoes",
        "undoing",
        Moves.undoingColumns(scope, write.dates().from()),
        "judged",
        judged(
            contest.winners(),
            statesBefore(),
            List.of(Contest.RIVAL_OP),
            List.of(layout.till(), Layout.CLOSES)));
  }

  /** A relation of the steps that these entries make from the states before their date. */
  String fromBefore(String entries) {
    return "(" + judged(entries, statesBefore(), List.of(), List.of()) + ")";
  }

  /** A relation of the steps that these entries make from their date's snapshot as it is now. */
  String fromSnapshot(String entries) {
    String date = scope.date(write.dates().from());
    return "("
        + judged(
            entries,
            states("since <= %s AND till > %s".formatted(date, date)),
            List.of(),
            List.of())
        + ")";
  }

  private String statesBefore() {
    return states("since < " + scope.date(write.dates().from()));
  }

  private String states(String condition) {
    return "(SELECT * FROM %s s WHERE %s)"
        .formatted(held == null ? scope.statesThrough(write.dates().from()) : held, condition);
  }

  /** The fields of the state before it that every step has. */
  static List<Field> earlierFields(Layout layout) {
    return Field.concat(
        Field.concat(layout.content(), layout.firsts()),
        Layout.GONE,
        layout.opened(),
        layout.since());
  }

  private String judged(
      String batch, String before, List<Field> moreOfBatch, List<Field> moreOfState) {
    boolean full = write.mode() == Write.Mode.FULL;
    List<Field> state = Field.concat(earlierFields(layout), moreOfState);

    String paired =
        fill(
            """
            SELECT {keys}, {content}, {earlier}, coalesce(b.op, {delete}) AS op, b.op IS NOT NULL AS stated,
                   coalesce(NOT s.gone, FALSE) AS existed
            FROM (SELECT * FROM {batch} b WHERE live) b {join} {before} s ON {sameKey}\
            """,
            "keys",
            commas(
                layout.keys(),
                key ->
                    (full ? "coalesce(b." + key + ", s." + key + ")" : key.in("b")) + " AS " + key),
            "content",
            Field.list("b", Field.concat(layout.content(), moreOfBatch)),
            "earlier",
            commas(state, field -> field.in("s") + " AS " + Step.earlier(field)),
            "delete",
            Op.DELETE,
            "batch",
            batch,
            "join",
            full ? "FULL JOIN" : "LEFT JOIN",
            "before",
            // Picking the keys first is cheaper than passing every scanned chunk through a wide
            // join.
            full || held != null ? before : "(" + scope.ofKeys(before, batch) + ")",
            "sameKey",
            scope.sameKey("b", "s"));
    return Step.judged(scope, paired);
  }

  /** A query for the log entries of a full batch. */
  String entries(String steps) {
    return "SELECT "
        + scope.asEntries("s", write.origin(), scope.madeEntry(write.dates().from()))
        + " FROM "
        + steps
        + " s";
  }

  /** Adds to the tally how the batch compares with the state before its date. */
  static void count(Tally tally, String steps) {
    Step.count(tally, steps);
    tally.countIf("unstated", "NOT stated", steps);
  }
}
