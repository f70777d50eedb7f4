package io.zipper.history.pull;

import static io.zipper.history.Layout.LIVE;
import static io.zipper.history.Layout.OP;
import static io.zipper.history.Layout.ORIGIN;
import static io.zipper.history.Layout.PUTS;
import static io.zipper.sql.Sql.not;

import io.zipper.history.Layout;
import io.zipper.history.Op;
import io.zipper.history.Origin;
import io.zipper.history.StoredHistory;
import io.zipper.history.StoredTable;
import io.zipper.history.plan.Write;
import io.zipper.sql.Alias;
import io.zipper.sql.Relation;
import io.zipper.table.Batch;
import io.zipper.table.Batches;
import io.zipper.table.BusinessDate;
import java.util.List;

/** Pulled rows that exist nowhere else, since a later batch shows that the source has moved on. */
public final class OnlyCopies {

  private OnlyCopies() {}

  /** The number of keys with such a row that the write would discard. */
  public static long discardedBy(StoredTable stored, Write write) {
    Batches batches = stored.table().batches();
    BusinessDate date = write.dates().to();
    boolean mayHavePulledRows =
        batches.at(date).map(Batch::pulled).orElse(true) || write.amendment() != null;
    if (write.mode() == Write.Mode.OVERLAY
        || !mayHavePulledRows
        || batches.horizon().filter(date::isBefore).isEmpty()) {
      return 0;
    }
    boolean reverts = write.batch() == null;
    StoredHistory history = new StoredHistory(stored, reverts ? stored.table() : write.table());
    Layout layout = history.layout();
    Relation later =
        history.entriesAfter(date).where(ORIGIN.ne(Origin.IMPLIED).and(OP.ne(Op.DEFER)));
    Relation overtaken =
        history
            .entries(reverts ? write.span() : write.dates())
            .where(
                Origin.isPulled()
                    .or(ORIGIN.in(List.of(Origin.FOLLOWED, Origin.RECONCILED)))
                    .and(PUTS))
            .semiJoin(later, layout.keys());
    Relation discarded = notAmong(layout, overtaken, history.current());
    return (reverts
            ? discarded
            : notAmong(layout, discarded, write.staged().rows().where(LIVE.and(PUTS))))
        .count();
  }

  private static Relation notAmong(Layout layout, Relation rows, Relation others) {
    Alias other = new Alias("other");
    return rows.leftJoin(others.as(other), other.matches(layout.keys()))
        .where(other.of(layout.keys().getFirst()).isNull().or(not(other.agrees(layout.values()))))
        .select(rows.fields());
  }
}
