package io.zipper.history.plan;

import static io.zipper.history.Layout.CLOSES;
import static io.zipper.history.Layout.GONE;
import static io.zipper.history.Layout.OP;
import static io.zipper.history.plan.KeyEffect.EFFECT;
import static io.zipper.history.plan.Step.EXISTED;
import static io.zipper.history.plan.Step.STARTS_STATE;
import static io.zipper.history.plan.Step.STARTS_VERSION;
import static io.zipper.history.plan.Step.WAS;
import static io.zipper.sql.Sql.FALSE;
import static io.zipper.sql.Sql.TRUE;
import static io.zipper.sql.Sql.max;
import static io.zipper.sql.Sql.not;
import static io.zipper.sql.Sql.nullOf;
import static io.zipper.sql.Sql.when;

import io.zipper.history.Layout;
import io.zipper.history.Op;
import io.zipper.history.Part;
import io.zipper.history.StoredHistory;
import io.zipper.sql.Expr;
import io.zipper.sql.Field;
import io.zipper.sql.Relation;
import io.zipper.sql.Window;
import io.zipper.table.BusinessDate;
import io.zipper.table.DateRange;
import io.zipper.table.Policy;
import java.util.List;

/**
 * Derives states by replaying log entries in date order, each key from the state that it had
 * before.
 */
final class Replay {

  private final Layout layout;
  private final Window inDateOrder;

  /** Only a seed comes with the start of its version. */
  private final Expr isSeed;

  Replay(Layout layout) {
    this.layout = layout;
    this.inDateOrder = Window.per(layout.keys()).ascending(List.of(layout.dt()));
    this.isSeed = layout.opened().isNotNull();
  }

  /** Every state of a table: the whole log, replayed from what the last purge left. */
  static Relation everything(StoredHistory history) {
    BusinessDate purged = history.batches().purgedThrough();
    Relation seeds =
        purged == null
            ? history.noStates()
            : history.statesBefore(history.table().timeline().next(purged));
    Replay replay = new Replay(history.layout());
    return replay.stored(replay.states(replay.steps(seeds, history.entries(DateRange.ALL))));
  }

  /**
   * The judged {@link Step}s.
   *
   * @param seeds at most one state for each key, which began before its first entry
   * @param entries live log entries
   */
  Relation steps(Relation seeds, Relation entries) {
    List<Field> point =
        Field.concat(
            Field.concat(layout.slot(), layout.content()), layout.carried(), OP, layout.opened());
    Relation points =
        seeds
            .with(layout.since().as(layout.dt()), when(GONE, Op.DELETE).otherwise(Op.PUT).as(OP))
            .select(point)
            .unionAll(
                entries
                    .where(OP.ne(Op.DEFER))
                    .with(layout.carried(), field -> Step.ifPut(layout.columnOf(field)).as(field))
                    .with(nullOf(layout.grain().type()).as(layout.opened())))
            .named("points");
    List<Field> overwritten = layout.columns(Policy.OVERWRITE);
    Relation paired =
        points
            .with(layout.content(), field -> inDateOrder.previous(field).as(WAS.of(field)))
            // A seed is its own earlier state, so that one in which the key is gone keeps its
            // values.
            .with(
                overwritten,
                field ->
                    when(isSeed, field).otherwise(inDateOrder.previous(field)).as(WAS.of(field)))
            .with(inDateOrder.previous(OP).eq(Op.PUT).orElse(FALSE).as(EXISTED))
            .named("paired");
    return Step.judge(layout, paired)
        .select(Field.concat(point, WAS.of(overwritten), STARTS_STATE, STARTS_VERSION, EFFECT));
  }

  /** The states that the steps start, each with its step's effect. */
  Relation states(Relation steps) {
    Window soFar = inDateOrder.soFar();
    Field opened = layout.opened();
    Relation carried =
        steps
            .where(STARTS_STATE.or(isSeed))
            .with(
                layout.columns(Policy.ORIGINAL).stream().map(Layout::first).toList(),
                first -> soFar.firstNonNull(first).as(WAS.of(first)))
            .with(
                soFar
                    .over(max(opened.orElse(when(STARTS_VERSION, layout.dt()))))
                    .as(WAS.of(opened)),
                STARTS_VERSION.and(not(isSeed)).as(STARTS_VERSION),
                inDateOrder
                    .next(layout.dt())
                    .orElse(layout.date(BusinessDate.OPEN))
                    .as(layout.till()),
                inDateOrder.next(STARTS_VERSION).orElse(TRUE).as(CLOSES))
            .named("carried");
    return Step.startState(layout, carried, layout.till(), CLOSES)
        .select(Field.concat(layout.fields(Part.OPEN), EFFECT));
  }

  /** Those of the states that a warehouse keeps. */
  Relation stored(Relation states) {
    return states
        .where(layout.keepsGoneStates() ? TRUE : not(GONE))
        .select(layout.fields(Part.OPEN));
  }
}
