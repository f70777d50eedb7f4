package io.zipper.history.plan;

import static io.zipper.history.Layout.CLOSES;
import static io.zipper.history.Layout.LIVE;
import static io.zipper.history.Layout.OP;
import static io.zipper.history.Layout.PUTS;
import static io.zipper.history.plan.KeyEffect.EFFECT;
import static io.zipper.history.plan.Step.EXISTED;
import static io.zipper.history.plan.Step.STARTS_STATE;
import static io.zipper.history.plan.Step.STARTS_VERSION;
import static io.zipper.history.plan.Step.WAS;
import static io.zipper.sql.Sql.FALSE;
import static io.zipper.sql.Sql.TRUE;
import static io.zipper.sql.Sql.all;
import static io.zipper.sql.Sql.bool;
import static io.zipper.sql.Sql.not;
import static io.zipper.sql.Sql.when;

import io.zipper.history.Layout;
import io.zipper.history.Op;
import io.zipper.history.Origin;
import io.zipper.history.Part;
import io.zipper.history.StoredHistory;
import io.zipper.sql.Expr;
import io.zipper.sql.Field;
import io.zipper.sql.Relation;
import io.zipper.table.Batches;
import io.zipper.table.BusinessDate;
import io.zipper.table.ColumnType;
import io.zipper.table.DateRange;
import io.zipper.table.Effect;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * The cheap case of a write: the log has nothing after its date. Each key has at most one step, so
 * one join with the states before that date decides it all.
 *
 * <p>An overlay may also add to the newest date, as a stream of events does all day. A row that
 * beats an entry of that date first undoes that entry's step.
 */
final class Append {

  private final StoredHistory history;
  private final Layout layout;
  private final Write write;
  private final Expr date;
  private final Comparison comparison;
  private final Counters counters = new Counters();
  private final ChangeBuilder change;

  /** The steps by which the batch's keys are counted. */
  private final List<Relation> counted = new ArrayList<>();

  Append(StoredHistory history, Write write) {
    this.history = history;
    this.layout = history.layout();
    this.write = write;
    this.date = layout.date(write.dates().from());
    this.comparison = new Comparison(layout, write);
    this.change = new ChangeBuilder(history, counters, write.dates().from());
  }

  static boolean suits(Batches stored, Write.Mode mode, Origin origin, DateRange dates) {
    BusinessDate date = dates.from();
    // A row that a full batch only implied has no entry, and may yet beat one that arrives.
    boolean hasHiddenRivals =
        stored
            .at(date)
            .filter(batch -> batch.full() && (batch.defers() || !origin.isPresentState()))
            .isPresent();
    return dates.isOneDate()
        && (stored.endsBefore(date)
            || (mode == Write.Mode.OVERLAY
                && stored.horizon().equals(Optional.of(date))
                && !hasHiddenRivals));
  }

  Plan plan() {
    return history.batches().endsBefore(write.dates().from()) ? onNewDate() : onNewestDate();
  }

  /** The keys that the {@link #plan} counted, each with its effect on the state before the date. */
  Relation counted() {
    return Relation.union(counted.stream().map(this::effects).toList());
  }

  private Plan onNewDate() {
    Relation batch = write.staged().rows();
    Relation steps = comparison.changes(history, batch).materialize("steps");
    change.addAll(
        Part.LOG,
        history.logged(
            write.mode() == Write.Mode.FULL ? layout.made(steps, OP, date) : batch,
            write.origin()));
    editStates(steps, FALSE, EXISTED, FALSE);
    Supplier<Effect> effect = count(steps);
    long unstated = counters.countIf(steps, not(Comparison.STATED)).total();
    return new Plan(
        change.build(write.table()),
        write.staged().counts(effect.get(), unstated),
        effect.get(),
        unstated,
        effects(steps));
  }

  private Plan onNewestDate() {
    Overlay overlay = new Overlay(history, write);
    // Its keys' states are looked at up to three times, and finding them is most of the cost.
    Relation held =
        history
            .statesThrough(write.dates().from())
            .semiJoin(write.staged().rows(), layout.keys())
            .materialize("held");
    Relation before = held.where(layout.since().lt(date));
    Relation winners = overlay.rows().where(Overlay.WON);
    Expr ended = WAS.of(layout.till()).eq(date).orElse(FALSE);
    Expr exists = Overlay.RIVAL_OP.eq(Op.PUT).orElse(EXISTED);
    Expr undoes = ended.or(WAS.of(layout.since()).isNull().and(exists));
    Relation steps =
        comparison
            .steps(winners, before, List.of(Overlay.RIVAL_OP))
            .where(STARTS_STATE.or(undoes))
            .materialize("steps");
    Relation fromSnapshot =
        comparison.steps(
            winners, held.where(layout.since().le(date).and(layout.till().gt(date))), List.of());

    // The log keeps every entry that was beaten.
    change.addAll(Part.LOG, overlay.admitted());
    change.relabel(
        overlay.rows(), Overlay.BEATS, rows -> overlay.rivalsOf(rows).with(FALSE.as(LIVE)));
    editStates(steps, ended, exists, undoes);
    Supplier<Effect> ofWinners = count(steps);
    Supplier<Effect> effect = counters.effects(fromSnapshot);
    // A row that lost counts as its rival does, so a retry gets the same answer.
    Effect ofLosers =
        counters.countIf(overlay.rows(), Overlay.LOSES).total() == 0
            ? Effect.NONE
            : count(comparison.steps(overlay.rivals(Overlay.LOSES), before, List.of())).get();
    return new Plan(
        change.build(write.table()),
        write.staged().counts(ofWinners.get().plus(ofLosers), 0),
        effect.get(),
        0,
        effects(fromSnapshot));
  }

  /**
   * Takes out the states that the steps end or undo, and puts in those that they leave.
   *
   * @param ended the entry that the step beat had ended the earlier state
   * @param exists the key is in the date's snapshot before this write
   * @param undoes that entry had started a state
   */
  private void editStates(Relation steps, Expr ended, Expr exists, Expr undoes) {
    Expr open = layout.date(BusinessDate.OPEN);
    Expr keepsGone = bool(layout.keepsGoneStates());
    Expr ends = STARTS_STATE.and(WAS.of(layout.since()).isNotNull());
    Expr staysEnded = all(List.of(ended, STARTS_STATE, WAS.of(CLOSES).eq(STARTS_VERSION)));
    change.remove(
        Part.OPEN, steps, when(undoes, keepsGone.or(exists)).otherwise(ends), rows -> rows);
    change.add(
        Part.OPEN,
        steps,
        STARTS_STATE.and(keepsGone.or(PUTS)),
        rows -> Step.startState(layout, rows, open, TRUE));
    change.add(
        Part.OPEN, steps, ended.and(not(STARTS_STATE)), rows -> earlierState(rows, open, TRUE));
    change.remove(
        Part.CLOSED, steps, ended.and(not(staysEnded)), rows -> rows.with(date.as(layout.till())));
    change.add(
        Part.CLOSED,
        steps,
        ends.and(not(staysEnded)),
        rows -> earlierState(rows, date, STARTS_VERSION));
    Expr hadVersion = all(List.of(undoes, exists, WAS.of(CLOSES).orElse(TRUE)));
    change.grow(
        steps,
        when(STARTS_STATE.or(undoes), gain(PUTS, exists)),
        gain(STARTS_VERSION.and(PUTS), hadVersion));
  }

  private static Expr gain(Expr after, Expr before) {
    return after.cast(ColumnType.INT).minus(before.cast(ColumnType.INT));
  }

  /** The state before each step, with another end. */
  private Relation earlierState(Relation steps, Expr till, Expr closes) {
    return steps
        .with(Comparison.stateFields(layout), field -> WAS.of(field).as(field))
        .with(till.as(layout.till()), closes.as(CLOSES));
  }

  private Supplier<Effect> count(Relation steps) {
    counted.add(steps);
    return counters.effects(steps);
  }

  private Relation effects(Relation steps) {
    return steps.where(EFFECT.ne(KeyEffect.UNCHANGED)).select(Field.concat(layout.keys(), EFFECT));
  }
}
