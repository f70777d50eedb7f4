package io.zipper.history.pull;

import static io.zipper.history.Layout.CHANGED_AT;
import static io.zipper.history.Layout.LIVE;

import io.zipper.history.Layout;
import io.zipper.history.Origin;
import io.zipper.history.Part;
import io.zipper.history.StoredHistory;
import io.zipper.history.StoredTable;
import io.zipper.history.plan.Amendment;
import io.zipper.history.plan.LogEdits;
import io.zipper.history.plan.Planner;
import io.zipper.history.plan.Write;
import io.zipper.sql.Expr;
import io.zipper.sql.Relation;
import io.zipper.table.DateRange;

/**
 * The dates that were skipped before a pulled one. A row that changed on one of them takes effect
 * there, and belongs to the pull that found it. An overlay simply spans those dates.
 */
public final class SkippedDates {

  private SkippedDates() {}

  /**
   * A write that sets one date's whole batch, with its rows that changed on skipped dates put there
   * too.
   */
  public static Write addedTo(StoredTable stored, Write write, DateRange skipped) {
    StoredHistory history = new StoredHistory(stored, write.table());
    Layout layout = history.layout();
    Expr own = layout.dateOf(CHANGED_AT);
    Relation rows = write.staged().rows().where(LIVE.and(layout.within(own, skipped)));
    // Events, where a key has any, have already said what happened to it on those dates.
    Relation changed =
        Planner.changing(history, rows, write.dates().from())
            .antiJoin(history.entries(skipped), layout.keys());
    Relation moved = new LateColumns(write.table(), skipped.from()).movedTo(changed, own);
    return amending(write, LogEdits.adding(layout, history.logged(moved, write.origin())));
  }

  /** A revert, which also takes away what its date's pull put on skipped dates. */
  public static Write removedBy(StoredTable stored, Write revert, DateRange skipped) {
    StoredHistory history = new StoredHistory(stored, revert.table());
    return amending(
        revert,
        LogEdits.removing(
            history.layout(), history.rows(Part.LOG, skipped).where(Origin.isPulled())));
  }

  private static Write amending(Write write, LogEdits planned) {
    LogEdits edits = planned.materialize();
    return write.amending(
        edits
            .rows()
            .span(edits.layout().dt())
            .map(dates -> new Amendment(edits, dates))
            .orElse(null));
  }
}
