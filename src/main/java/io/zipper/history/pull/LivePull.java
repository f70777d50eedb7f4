package io.zipper.history.pull;

import static io.zipper.history.Layout.CHANGED_AT;
import static io.zipper.history.Layout.OP;
import static io.zipper.history.Layout.ORIGIN;
import static io.zipper.sql.Sql.bool;
import static io.zipper.sql.Sql.countIf;
import static io.zipper.sql.Sql.min;
import static io.zipper.sql.Sql.not;
import static io.zipper.sql.Sql.when;

import io.zipper.history.Layout;
import io.zipper.history.Op;
import io.zipper.history.Origin;
import io.zipper.history.Part;
import io.zipper.history.StoredHistory;
import io.zipper.history.StoredTable;
import io.zipper.history.plan.Planner;
import io.zipper.history.plan.Precedence;
import io.zipper.history.plan.Redelivery;
import io.zipper.history.plan.StagedBatch;
import io.zipper.sql.Alias;
import io.zipper.sql.Expr;
import io.zipper.sql.Field;
import io.zipper.sql.Relation;
import io.zipper.sql.Row;
import io.zipper.table.Batch;
import io.zipper.table.BusinessDate;
import io.zipper.table.DateRange;
import io.zipper.table.Table;
import io.zipper.table.Timeline;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Fits the rows that a pull read from a live source to what earlier pulls and events captured. */
public final class LivePull {

  private static final Alias OTHER = new Alias("other");
  private static final Field CAPTURED = Field.flag("captured");

  private final StoredHistory history;
  private final Layout layout;
  private final DateRange dates;

  public LivePull(StoredTable stored, Table table, DateRange dates) {
    this.history = new StoredHistory(stored, table);
    this.layout = history.layout();
    this.dates = dates;
  }

  /**
   * Leaves out the rows that an earlier date's pull captured. Stored again, they would outlive a
   * correction of that date.
   *
   * @param disputed keys whose rows stay all the same, since the table is wrong about them
   */
  public StagedBatch withoutCaptured(StagedBatch batch, Optional<Relation> disputed) {
    if (batch.summary().entries() == 0
        || history.batches().oldest().filter(dates.from()::isAfter).isEmpty()) {
      return batch;
    }
    Relation rows = batch.rows();
    Expr oldest = min(CHANGED_AT);
    Expr undated = countIf(CHANGED_AT.isNull());
    Row found = rows.totals(oldest, undated);
    List<Relation> kept = new ArrayList<>();
    disputed.ifPresent(keys -> kept.add(rows.semiJoin(keys, layout.keys())));
    found.time(oldest).ifPresent(time -> kept.add(notPulledSince(time, rows)));
    if (found.number(undated) > 0) {
      // A row with no change time may have been captured on any date, so the state speaks for
      // those.
      kept.add(Planner.changing(history, rows.where(CHANGED_AT.isNull()), dates.from()));
    }
    // A row that the date already has must still be sent: it may be what undoes an earlier pull's.
    if (!history.batches().endsBefore(dates.from())) {
      kept.add(rows.semiJoin(history.entries(dates), layout.keys()));
    }
    Relation uncaptured = Relation.union(kept).distinct().materialize("uncaptured");
    return new StagedBatch(uncaptured, batch.read(), batch.superseded(), batch.summary());
  }

  /** No pull can have captured a row before the date on which it changed. */
  private Relation notPulledSince(LocalDateTime oldestChange, Relation rows) {
    Timeline timeline = layout.table().timeline();
    BusinessDate before = timeline.previous(dates.from());
    Relation pulled =
        history
            .rows(Part.LOG, new DateRange(timeline.dateOf(oldestChange).min(before), before))
            .where(Origin.isPulled().and(OP.ne(Op.DEFER)))
            .semiJoin(rows, layout.keys());
    return rows.where(CHANGED_AT.isNotNull())
        .leftJoin(Precedence.latest(layout, pulled).as(OTHER), OTHER.matches(layout.keys()))
        .where(not(Redelivery.repeats(layout, OTHER)))
        .select(rows.fields());
  }

  /**
   * Completes a full pull. A key that changed by event after the date is deferred, unless its row
   * shows that it did not. Then, unless the pull replaces the date's batch, each deferred key keeps
   * what the date already says, and so does each missing key that an earlier pull captured.
   */
  public StagedBatch completed(StagedBatch pulled, boolean replace) {
    StagedBatch batch =
        hasLaterEvents() ? pulled.becoming(deferringLaterEvents(pulled.rows())) : pulled;
    return replace || history.batches().endsBefore(dates.from())
        ? batch
        : batch.becoming(keepingCaptured(batch.rows()));
  }

  /** An incremental pull leaves such a key out. */
  public StagedBatch withoutLaterEvents(StagedBatch batch) {
    return hasLaterEvents()
        ? batch.becoming(deferringLaterEvents(batch.rows()).where(OP.ne(Op.DEFER)))
        : batch;
  }

  private boolean hasLaterEvents() {
    BusinessDate newest = history.batches().newestEvent();
    return newest != null && newest.isAfter(dates.to());
  }

  private Relation deferringLaterEvents(Relation rows) {
    Relation later =
        history
            .entriesAfter(dates.to())
            .where(Origin.isEvent(ORIGIN))
            .select(layout.keys())
            .distinct();
    return preferring(
        rows, layout.bare(later, Op.DEFER, layout.date(dates.to())), CHANGED_AT.isNull());
  }

  private Relation keepingCaptured(Relation rows) {
    Batch existing = history.batches().at(dates.from()).orElse(Batch.INCREMENTAL);
    Expr whole = bool(existing.pulledWhole());
    List<Field> fields = Field.concat(layout.keys(), layout.content(), OP, CAPTURED);
    Relation entries = history.entries(dates);
    Relation said = entries.with(Origin.isPulled().or(whole).as(CAPTURED)).select(fields);
    if (existing.full()) {
      said =
          said.unionAll(
              history
                  .statesOn(dates.from())
                  .antiJoin(entries, layout.keys())
                  .with(Op.PUT.as(OP), whole.as(CAPTURED)));
    }
    return preferring(
        rows,
        layout.made(said, OP, layout.date(dates.from()), CAPTURED),
        OP.eq(Op.DEFER).or(OP.isNull().and(OTHER.of(CAPTURED))));
  }

  /** The batch, with the other relation's row for each key on which the condition holds. */
  private Relation preferring(Relation rows, Relation others, Expr condition) {
    Expr useOther = OTHER.of(OP).isNotNull().and(condition);
    return rows.fullJoin(others.as(OTHER), OTHER.matches(layout.keys()))
        .where(OP.isNotNull().or(useOther))
        .with(layout.batch(), field -> when(useOther, OTHER.of(field)).otherwise(field).as(field))
        .select(layout.batch());
  }
}
