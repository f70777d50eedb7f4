package io.zipper.stage;

import static io.zipper.history.Layout.CHANGED_AT;
import static io.zipper.history.Layout.LIVE;
import static io.zipper.history.Layout.OP;
import static io.zipper.history.Layout.ORDINAL;
import static io.zipper.history.Layout.SEQ;
import static io.zipper.sql.Sql.countRows;
import static io.zipper.sql.Sql.integer;
import static io.zipper.sql.Sql.not;

import io.zipper.history.Keys;
import io.zipper.history.Layout;
import io.zipper.history.Op;
import io.zipper.history.plan.Precedence;
import io.zipper.history.plan.Redelivery;
import io.zipper.problem.Code;
import io.zipper.sql.Expr;
import io.zipper.sql.Field;
import io.zipper.sql.Relation;
import io.zipper.sql.Window;
import io.zipper.table.ColumnType;
import java.util.List;
import java.util.Optional;

/** Leaves each key of a batch one live row for each date, or says why that cannot be done. */
final class Ranking {

  private static final Field COPIES = new Field("copies", ColumnType.BIGINT);

  private Ranking() {}

  /**
   * The rows of a source that has one for each key. Two different ones show that the key is wrong.
   */
  static TypedRows requireUnique(TypedRows typed) {
    Layout layout = typed.layout();
    if (isUnique(typed, layout.keys())) {
      return typed;
    }
    TypedRows unlike = typed.with(Redelivery.once(layout, typed.rows()));
    refuseRepeated(
        unlike,
        layout.keys(),
        "in the source, which should have one for each key. Add the columns that tell them apart to"
            + " 'key'; or, if they are one key's changes, set \"appendOnly\": true in 'source'");
    return unlike;
  }

  /** The rows that lose by {@link Precedence} stay, for the journal. */
  static TypedRows decide(TypedRows typed, boolean oneDate) {
    Layout layout = typed.layout();
    List<Field> slot = layout.slot();
    if (isUnique(typed, oneDate ? layout.keys() : slot)) {
      return typed;
    }
    Relation contested = repeated(typed.rows(), slot).materialize("contested");
    // Two deletes do the same whatever their values, so the first stands for both.
    Expr repeatsDelete =
        OP.eq(Op.DELETE)
            .and(
                Window.per(Field.concat(slot, OP, LIVE))
                    .ascending(List.of(CHANGED_AT))
                    .place()
                    .gt(integer(1)));
    Relation decided =
        Precedence.amongRows(
                layout, Redelivery.once(layout, typed.rows().semiJoin(contested, slot)))
            .with(
                LIVE.and(not(repeatsDelete)).as(LIVE),
                Window.per(slot)
                    .ascending(List.of(LIVE, CHANGED_AT, SEQ))
                    .place()
                    .cast(ORDINAL.type())
                    .as(ORDINAL));
    TypedRows ranked = typed.with(decided.unionAll(typed.rows().antiJoin(contested, slot)));
    refuseRepeated(
        ranked,
        slot,
        "and nothing says which is the latest. Send one row for each key, or set 'changedAt' or"
            + " 'sequence' to a column that orders them");
    return ranked;
  }

  static boolean isUnique(TypedRows typed, List<Field> fields) {
    long rows = typed.summary().rows();
    return rows < 2 || typed.rows().session().countDistinct(typed.rows(), fields, rows) == rows;
  }

  private static Relation repeated(Relation rows, List<Field> fields) {
    return rows.groupBy(fields, countRows().as(COPIES)).where(COPIES.gt(integer(1))).select(fields);
  }

  private static void refuseRepeated(TypedRows typed, List<Field> unique, String causeAndRemedy) {
    Optional<String> keys = Keys.sample(typed.layout(), repeated(typed.rows().where(LIVE), unique));
    if (keys.isPresent()) {
      throw Code.DUPLICATE_KEY.because(
          "Keys such as %s have different rows %s.".formatted(keys.get(), causeAndRemedy));
    }
  }
}
