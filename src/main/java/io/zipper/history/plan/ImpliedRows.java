package io.zipper.history.plan;

import static io.zipper.history.Layout.GONE;
import static io.zipper.history.Layout.LIVE;
import static io.zipper.history.Layout.OP;
import static io.zipper.history.Layout.ORDINAL;
import static io.zipper.history.plan.Step.WAS;
import static io.zipper.sql.Sql.all;
import static io.zipper.sql.Sql.bigint;
import static io.zipper.sql.Sql.not;
import static io.zipper.sql.Sql.when;

import io.zipper.history.Layout;
import io.zipper.history.Op;
import io.zipper.history.Origin;
import io.zipper.history.StoredHistory;
import io.zipper.sql.Alias;
import io.zipper.sql.Expr;
import io.zipper.sql.Relation;
import io.zipper.table.Batch;
import io.zipper.table.BusinessDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Keeps the meaning of later full batches. A full batch is logged as its difference from the state
 * before it, so when that state changes for a key, the row that the batch only implied must be
 * written out.
 */
final class ImpliedRows {

  private final StoredHistory history;
  private final Layout layout;
  private final List<BusinessDate> fulls = new ArrayList<>();

  ImpliedRows(StoredHistory history, Write write) {
    this.history = history;
    this.layout = history.layout();
    for (Map.Entry<BusinessDate, Batch> later :
        write.table().batches().loaded().tailMap(write.span().from(), false).entrySet()) {
      if (later.getValue().full()) {
        fulls.add(later.getKey());
        // A full batch that speaks of every key shields all those after it.
        if (later.getKey().isAfter(write.span().to()) && !later.getValue().defers()) {
          break;
        }
      }
    }
  }

  /** The join condition that a state is of the row's key, and holds on the row's date. */
  static Expr holds(Layout layout, Alias state) {
    return all(
        List.of(
            state.matches(layout.keys()),
            state.of(layout.since()).le(layout.dt()),
            layout.dt().lt(state.of(layout.till()))));
  }

  boolean areNeeded() {
    return !fulls.isEmpty();
  }

  /**
   * The entries to add.
   *
   * @param entries the affected keys' live entries, with the edits made
   * @param held the affected keys' states before the write
   */
  Relation entries(LogEdits edits, Relation entries, Relation held) {
    Relation causes =
        edits
            .rows()
            .where(LogEdits.WAS_LIVE.or(LIVE))
            .select(layout.slot())
            .unionAll(entries.where(OP.eq(Op.DEFER)))
            .named("causes");
    Relation unsaid =
        causes
            .where(layout.dt().lt(layout.date(fulls.getLast())))
            .with(nextFull(fulls).as(layout.dt()))
            .distinct()
            .antiJoin(entries, layout.slot())
            .named("unsaid");
    Expr existed = not(WAS.of(GONE));
    Relation contents =
        unsaid
            .leftJoin(held.as(WAS), holds(layout, WAS))
            .with(layout.content(), field -> when(existed, WAS.of(field)).as(field));
    Relation rows = layout.made(contents, when(existed, Op.PUT).otherwise(Op.DELETE), layout.dt());
    // Apart from every row of the batch, which may have lost to this very row.
    return history.logged(rows.with(bigint(-1).as(ORDINAL)), Origin.IMPLIED);
  }

  /** The first of these dates that is after a row's, by binary search. */
  private Expr nextFull(List<BusinessDate> dates) {
    int half = dates.size() / 2;
    return half == 0
        ? layout.date(dates.getFirst())
        : when(layout.dt().lt(layout.date(dates.get(half - 1))), nextFull(dates.subList(0, half)))
            .otherwise(nextFull(dates.subList(half, dates.size())));
  }
}
