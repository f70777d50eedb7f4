package io.zipper.engine;

import static io.zipper.sql.Sql.commas;
import static io.zipper.sql.Sql.fill;

import io.zipper.sql.Field;
import io.zipper.warehouse.Layout;
import io.zipper.warehouse.Op;
import java.util.List;

/** Pairs a batch of one date with each key's state before that date, giving {@link Step}s. */
final class Comparison {
  private final Scope scope;
  private final Layout layout;
  private final Write write;

  Comparison(Scope scope, Write write) {
    this.scope = scope;
    this.layout = scope.layout();
    this.write = write;
  }

  /**
   * A query for the steps, with {@code stated} false for a key that a full batch deletes by lacking
   * it. Of a full batch it keeps only what the log needs: the rows that differ, and the deferred.
   */
  String steps() {
    boolean full = write.mode() == Write.Mode.FULL;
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
    List<Field> state =
        Field.concat(
            Field.concat(layout.content(), layout.firsts()),
            Layout.GONE,
            layout.opened(),
            layout.since());
    return fill(
        """
        SELECT * FROM (
          SELECT paired.*, {flags} FROM (
            SELECT {keys}, {content}, {earlier}, coalesce(b.op, {delete}) AS op, b.op IS NOT NULL AS stated,
                   coalesce(NOT s.gone, FALSE) AS existed
            FROM (SELECT * FROM {batch} b WHERE live) b {join} {before} s ON {sameKey}) paired) steps
        WHERE {kept}\
        """,
        "flags",
        Step.flags(scope),
        "keys",
        commas(
            layout.keys(),
            key -> (full ? "coalesce(b." + key + ", s." + key + ")" : key.in("b")) + " AS " + key),
        "content",
        Field.list("b", layout.content()),
        "earlier",
        commas(state, field -> field.in("s") + " AS " + Step.earlier(field)),
        "delete",
        Op.DELETE,
        "batch",
        write.staged().rows(),
        "join",
        full ? "FULL JOIN" : "LEFT JOIN",
        "before",
        scope.statesBefore(write.dates().from()),
        "sameKey",
        scope.sameKey("b", "s"),
        "kept",
        full ? "starts_state OR op = " + Op.DEFER + " OR " + freshDelete : "starts_state");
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
    tally.count(Step.EFFECT, steps);
    tally.count("'unstated'", "(SELECT * FROM " + steps + " s WHERE NOT stated)");
  }
}
