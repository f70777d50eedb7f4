package io.zipper.stage;

import static io.zipper.sql.Sql.fill;

import io.zipper.engine.Keys;
import io.zipper.problem.Code;
import io.zipper.sql.Field;
import io.zipper.sql.Session;
import io.zipper.warehouse.Layout;
import java.util.List;

/**
 * Decides which of a key's rows on one date counts: the latest change time, then the highest
 * sequence.
 */
final class Ranking {
  private static final int KEYS_NAMED = 5;

  private Ranking() {}

  /** The rows with one live row for each key and date. The others stay, for the journal. */
  static TypedRows decide(TypedRows typed, boolean oneDate) {
    Session session = typed.session();
    Layout layout = new Layout(typed.table());
    List<Field> slot = layout.slot();
    long rows = typed.census().rows();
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
                SELECT {row}, live, CAST(row_number() OVER ({slot} ORDER BY live, changed_at, seq) AS BIGINT) AS ordinal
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
    List<String> undecided =
        Keys.sample(
            session,
            layout.keys(),
            fill(
                "(SELECT {slot} FROM {rows} b WHERE live GROUP BY {slot} HAVING count(*) > 1)",
                "slot",
                Field.list(slot),
                "rows",
                ranked.relation()),
            KEYS_NAMED);
    if (!undecided.isEmpty()) {
      throw Code.DUPLICATE_KEY.because(
          ("Keys such as %s have different rows, and nothing says which is the latest. Send one row"
                  + " for each key, or set 'changedAt' or 'sequence' to a column that orders them.")
              .formatted(String.join(", ", undecided)));
    }
    return ranked;
  }
}
