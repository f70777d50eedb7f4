package io.zipper.history.plan;

import static io.zipper.history.Layout.CHANGED_AT;
import static io.zipper.history.Layout.GONE;
import static io.zipper.history.Layout.LIVE;
import static io.zipper.history.Layout.OP;
import static io.zipper.history.plan.Step.EXISTED;
import static io.zipper.history.plan.Step.STARTS_STATE;
import static io.zipper.history.plan.Step.WAS;
import static io.zipper.sql.Sql.FALSE;
import static io.zipper.sql.Sql.not;
import static io.zipper.sql.Sql.timestamp;

import io.zipper.history.Layout;
import io.zipper.history.Op;
import io.zipper.history.Part;
import io.zipper.history.StoredHistory;
import io.zipper.sql.Expr;
import io.zipper.sql.Field;
import io.zipper.sql.Relation;
import io.zipper.table.BusinessDate;
import java.util.List;

/** Pairs rows of a write's one date with their keys' states, giving judged {@link Step}s. */
final class Comparison {

  /** False for a key that a full batch deletes by lacking it. */
  static final Field STATED = Field.flag("stated");

  private final Layout layout;
  private final BusinessDate date;
  private final boolean full;

  Comparison(Layout layout, Write write) {
    this(layout, write.dates().from(), write.mode() == Write.Mode.FULL);
  }

  Comparison(Layout layout, BusinessDate date, boolean full) {
    this.layout = layout;
    this.date = date;
    this.full = full;
  }

  /**
   * The batch's steps from the state before its date, as far as they change it. A full batch is
   * logged as just these, so it also keeps the rows that only the log needs.
   */
  Relation changes(StoredHistory history, Relation batch) {
    // A key that came and went on this date has no state, but its delete must still beat its
    // earlier rows.
    Expr freshDelete =
        OP.eq(Op.DELETE)
            .and(CHANGED_AT.ge(timestamp(layout.table().timeline().start(date).toLocalDateTime())));
    Relation before = history.statesBefore(date);
    // Picking the keys first is cheaper than passing every scanned chunk through a wide join.
    return steps(batch, full ? before : before.semiJoin(batch, layout.keys()), List.of())
        .where(STARTS_STATE.or(full ? OP.eq(Op.DEFER).or(freshDelete) : FALSE));
  }

  /**
   * The steps that the live rows make from the given states, of which each key has at most one.
   *
   * @param carried more fields of the rows, which the steps keep
   */
  Relation steps(Relation rows, Relation states, List<Field> carried) {
    Relation live = rows.where(LIVE).named("batch");
    Expr sameKey = WAS.matches(layout.keys());
    Relation paired =
        full
            ? live.fullJoin(states.as(WAS), sameKey)
                .with(layout.keys(), key -> key.orElse(WAS.of(key)).as(key))
            : live.leftJoin(states.as(WAS), sameKey);
    List<Field> entry = Field.concat(layout.slot(), layout.content(), OP, STATED, EXISTED);
    return Step.judge(
        layout,
        paired
            .with(
                OP.orElse(Op.DELETE).as(OP),
                OP.isNotNull().as(STATED),
                not(WAS.of(GONE)).orElse(FALSE).as(EXISTED),
                layout.date(date).as(layout.dt()))
            .select(Field.concat(Field.concat(entry, carried), WAS.of(stateFields(layout))))
            .named("paired"));
  }

  /** The fields of the earlier state that every step has. */
  static List<Field> stateFields(Layout layout) {
    List<Field> state = layout.fields(Part.OPEN);
    return state.subList(layout.keys().size(), state.size());
  }
}
