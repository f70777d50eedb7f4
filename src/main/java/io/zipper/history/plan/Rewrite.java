package io.zipper.history.plan;

import static io.zipper.history.Layout.ARRIVAL;
import static io.zipper.history.Layout.GONE;
import static io.zipper.history.Layout.LIVE;
import static io.zipper.history.Layout.OP;
import static io.zipper.history.Layout.ORDINAL;
import static io.zipper.history.Layout.ORIGIN;
import static io.zipper.history.plan.Difference.COMES;
import static io.zipper.history.plan.KeyEffect.EFFECT;
import static io.zipper.sql.Sql.FALSE;
import static io.zipper.sql.Sql.TRUE;
import static io.zipper.sql.Sql.all;
import static io.zipper.sql.Sql.bool;
import static io.zipper.sql.Sql.integer;
import static io.zipper.sql.Sql.max;
import static io.zipper.sql.Sql.min;
import static io.zipper.sql.Sql.not;
import static io.zipper.sql.Sql.sum;
import static io.zipper.sql.Sql.when;

import io.zipper.history.Layout;
import io.zipper.history.Op;
import io.zipper.history.Origin;
import io.zipper.history.Part;
import io.zipper.history.StoredHistory;
import io.zipper.sql.Alias;
import io.zipper.sql.Expr;
import io.zipper.sql.Field;
import io.zipper.sql.Relation;
import io.zipper.table.BusinessDate;
import io.zipper.table.ColumnType;
import io.zipper.table.Counts;
import io.zipper.table.DateRange;
import io.zipper.table.Effect;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The general case of a write. It edits the log, keeps the meaning of later full batches, replays
 * the affected keys from the write's first date, and stores only the states that came out
 * different.
 */
final class Rewrite {

  private final StoredHistory history;
  private final Layout layout;
  private final Write write;
  private final Counters counters = new Counters();

  /**
   * How a full batch compares with the state before its date, which its log entries already say.
   */
  private @Nullable Relation fullSteps;

  Rewrite(StoredHistory history, Write write) {
    this.history = history;
    this.layout = history.layout();
    this.write = write;
  }

  Plan plan() {
    BusinessDate from = write.span().from();
    LogEdits edits = edits().materialize();
    Relation affected = affectedKeys(edits);
    Relation held =
        history.statesThrough(from).semiJoin(affected, layout.keys()).materialize("held");
    Relation entries =
        edits
            .applyTo(history.entries(DateRange.onwards(from)).semiJoin(affected, layout.keys()))
            .where(LIVE);
    ImpliedRows implied = new ImpliedRows(history, write);
    if (implied.areNeeded()) {
      entries = entries.materialize("entries");
      Relation written = implied.entries(edits, entries, held).materialize("implied");
      entries = entries.unionAll(written);
      edits = edits.and(LogEdits.adding(layout, written));
    }
    Replay replay = new Replay(layout);
    Relation steps =
        replay
            .steps(held.where(layout.since().lt(layout.date(from))), entries)
            .materialize("steps");
    Relation delta =
        Difference.between(held, replay.stored(replay.states(steps)), List.of())
            .materialize("delta");
    return summarize(edits, steps, delta);
  }

  private LogEdits edits() {
    Amendment amendment = write.amendment();
    return amendment == null
        ? edits(history)
        : amendment
            .edits()
            .then(
                edits(
                        history.seenThrough((part, rows) ->
                            part == Part.LOG ? amendment.edits().applyTo(rows) : rows))
                    .materialize());
  }

  private LogEdits edits(StoredHistory amended) {
    return switch (write.mode()) {
      case OVERLAY -> overlaying(amended);
      case REPLACE -> replacing(amended.rows(Part.LOG, write.dates()));
      case FULL -> becoming(amended.entries(write.dates()));
    };
  }

  private LogEdits overlaying(StoredHistory amended) {
    if (history.batches().endsBefore(write.dates().from())) {
      return incoming();
    }
    Overlay overlay = new Overlay(amended, write);
    return LogEdits.adding(layout, overlay.admitted())
        .and(LogEdits.overtaking(layout, overlay.rivals(Overlay.BEATS), TRUE));
  }

  /**
   * The date's entries go, journal and all, and the batch's come. Unless the date is reverted its
   * events stay, overtaken, so that no earlier event of their keys can win when it comes late.
   */
  private LogEdits replacing(Relation entries) {
    return write.batch() == null
        ? LogEdits.removing(layout, entries)
        : LogEdits.overtaking(layout, entries, Origin.isEvent(ORIGIN)).and(incoming());
  }

  /**
   * The date's live entries become the full batch's. Those that are already there stay untouched.
   */
  private LogEdits becoming(Relation entries) {
    fullSteps =
        new Comparison(layout, write)
            .changes(history, write.staged().rows())
            .materialize("compared");
    Relation wanted = history.logged(layout.made(fullSteps, OP, layout.dt()), write.origin());
    Relation changed =
        Difference.between(entries, wanted, List.of(ARRIVAL, ORDINAL)).materialize("changed");
    // What a full pull captured is kept too, or the next pull would undo its correction.
    Expr stays =
        Origin.isJournaled()
            .or(write.origin() == Origin.FULL_PULL ? FALSE : ORIGIN.eq(Origin.FULL_PULL));
    return LogEdits.adding(layout, changed.where(COMES))
        .and(LogEdits.overtaking(layout, changed.where(not(COMES)), stays));
  }

  private LogEdits incoming() {
    return LogEdits.adding(layout, history.logged(write.staged().rows(), write.origin()));
  }

  /** The keys whose entries change. An overlay's other keys are replayed too, to be counted. */
  private Relation affectedKeys(LogEdits edits) {
    if (write.mode() != Write.Mode.OVERLAY) {
      return edits.rows();
    }
    Relation keys = write.staged().rows().select(layout.keys());
    return write.amendment() == null ? keys : keys.unionAll(edits.rows());
  }

  private Plan summarize(LogEdits edits, Relation steps, Relation delta) {
    ChangeBuilder change = new ChangeBuilder(history, counters, null);
    change.log(edits);
    change.states(delta, COMES);
    Relation effects = effects(delta);
    Relation stated = withStated(effects);
    Supplier<Effect> effect = counters.effects(stated);
    Counters.Counter lost =
        counters.countIf(stated, EFFECT.eq(KeyEffect.DELETED).and(not(Comparison.STATED)));
    StagedBatch batch = write.batch();
    Counts counts =
        batch == null
            ? Counts.of(0, effect.get().changedKeys(), effect.get())
            : counts(batch, steps);
    return new Plan(change.build(write.table()), counts, effect.get(), lost.total(), effects);
  }

  private Counts counts(StagedBatch batch, Relation steps) {
    Supplier<Effect> effect =
        counters.effects(
            fullSteps == null ? steps.semiJoin(batch.rows(), layout.slot()) : fullSteps);
    long unstated =
        fullSteps == null ? 0 : counters.countIf(fullSteps, not(Comparison.STATED)).total();
    return batch.counts(effect.get(), unstated);
  }

  /** The keys whose row in the snapshot of the write's last date comes, goes or differs. */
  private Relation effects(Relation delta) {
    Expr date = layout.date(write.dates().to());
    Field net = new Field("net", ColumnType.BIGINT);
    Expr effect =
        when(min(net).gt(integer(0)), KeyEffect.INSERTED)
            .when(max(net).lt(integer(0)), KeyEffect.DELETED)
            .otherwise(KeyEffect.UPDATED);
    return delta
        .where(all(List.of(not(GONE), layout.since().le(date), layout.till().gt(date))))
        .groupBy(
            Field.concat(layout.keys(), layout.values()),
            sum(when(COMES, integer(1)).otherwise(integer(-1))).as(net))
        .named("differing")
        .where(net.ne(integer(0)))
        .groupBy(layout.keys(), effect.as(EFFECT));
  }

  /** Adds whether a row of the batch deletes the key. An overlay can remove it in no other way. */
  private Relation withStated(Relation effects) {
    StagedBatch batch = write.batch();
    if (batch == null || batch.summary().deletes() == 0 || write.mode() == Write.Mode.OVERLAY) {
      return effects.with(bool(write.mode() == Write.Mode.OVERLAY).as(Comparison.STATED));
    }
    Alias delete = new Alias("deleting");
    return effects
        .leftJoin(
            batch.rows().where(LIVE.and(OP.eq(Op.DELETE))).as(delete),
            delete.matches(layout.keys()))
        .with(delete.of(OP).isNotNull().as(Comparison.STATED));
  }
}
