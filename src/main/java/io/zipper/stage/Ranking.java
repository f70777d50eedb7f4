package io.zipper.stage;

import static io.zipper.sql.Sql.fill;

import io.zipper.engine.Keys;
import io.zipper.problem.Code;
import io.zipper.sql.Field;
import io.zipper.sql.Session;
import io.zipper.warehouse.Layout;
import io.zipper.warehouse.Op;
import java.util.List;

/**
 * Decides which of a key's rows on one date counts: the latest change time, then the highest
 * sequence.
 */
final class Ranking {
  private static final int KEYS_NAMED = 5;

  private Ranking() {}

  /**
   * The rows of a source that has one for each key. Two different ones show that the key is wrong.
   */
  static TypedRows requireUnique(TypedRows typed) {
    Session session = typed.session();
    Layout layout = new Layout(typed.table());
    long rows = typed.summary().rows();
    if (rows < 2 || session.countDistinct(typed.relation(), layout.keys(), rows) == rows) {
      return typed;
    }
    TypedRows unlike =
        typed.with(
            "SELECT DISTINCT " + Field.list(layout.batch()) + " FROM " + typed.relation() + " b");
    refuseRepeated(
        unlike,
        layout.keys(),
        "in the source, which should have one for each key. Add the columns that tell them apart to"
            + " 'key'; or, if they are one key's changes, set \"appendOnly\": true in 'source'");
    return unlike;
  }

  /** The rows with one live row for each key and date. The others stay, for the journal. */
  static TypedRows decide(TypedRows typed, boolean oneDate) {
    Session session = typed.session();
    Layout layout = new Layout(typed.table());
    List<Field> slot = layout.slot();
    long rows = typed.summary().rows();
    if (rows < 2
        || session.countDistinct(typed.relation(), oneDate ? layout.keys() : slot, rows) == rows) {
      return typed;
    }
    String contested =
        session.materialize(
            "contested",
            fill(
                "SELECT {slot} FROM {rows} b GROUP BY {slot} HAVING count(*) > 1",
                "slot",
                Field.list(slot),
                "rows",
                typed.relation()));
    List<Field> row =
        layout.batch().stream()
            .filter(field -> !field.equals(Layout.LIVE) && !field.equals(Layout.ORDINAL))
            .toList();
    // A NULL says nothing about order, so a field decides only if every contender has a value in
    // it.
    TypedRows ranked =
        typed.with(
            fill(
                """
                SELECT {row}, live AND (op <> {delete} OR row_number() OVER ({slot}, op, live ORDER BY changed_at) = 1) AS live,
                  CAST(row_number() OVER ({slot} ORDER BY live, changed_at, seq) AS BIGINT) AS ordinal
                FROM (SELECT latest.*, contends AND (
                        sum(CASE WHEN contends AND seq IS NULL THEN 1 ELSE 0 END) OVER ({slot}) > 0
                        OR seq = max(CASE WHEN contends THEN seq END) OVER ({slot})) AS live
                      FROM (SELECT unlike.*, (count(changed_at) OVER ({slot}) < count(*) OVER ({slot})
                                              OR changed_at = max(changed_at) OVER ({slot})) AS contends
                            FROM (SELECT DISTINCT {own} FROM {rows} b {semiJoin} {contested} c ON {match}) unlike) latest) highest
                UNION ALL
                SELECT {own}, b.live, b.ordinal FROM {rows} b LEFT JOIN {contested} c ON {match} WHERE c.dt IS NULL\
                """,
                "row",
                Field.list(row),
                "delete",
                Op.DELETE,
                "own",
                Field.list("b", row),
                "slot",
                "PARTITION BY " + Field.list(slot),
                "rows",
                typed.relation(),
                "semiJoin",
                session.dialect().semiJoin(),
                "contested",
                contested,
                "match",
                Field.match("b", "c", slot)));
    refuseRepeated(
        ranked,
        slot,
        "and nothing says which is the latest. Send one row for each key, or set 'changedAt' or"
            + " 'sequence' to a column that orders them");
    return ranked;
  }

  private static void refuseRepeated(TypedRows rows, List<Field> unique, String causeAndRemedy) {
    String repeated =
        "(SELECT %s FROM %s b WHERE live GROUP BY %s HAVING count(*) > 1)"
            .formatted(Field.list(unique), rows.relation(), Field.list(unique));
    List<String> keys =
        Keys.sample(rows.session(), new Layout(rows.table()).keys(), repeated, KEYS_NAMED);
    if (!keys.isEmpty()) {
      throw Code.DUPLICATE_KEY.because(
          "Keys such as %s have different rows %s."
              .formatted(String.join(", ", keys), causeAndRemedy));
    }
  }
}
