package io.zipper.history.pull;

import static io.zipper.history.Layout.GONE;
import static io.zipper.sql.Sql.FALSE;
import static io.zipper.sql.Sql.not;

import io.zipper.history.Layout;
import io.zipper.history.Op;
import io.zipper.history.Origin;
import io.zipper.history.StoredHistory;
import io.zipper.history.StoredTable;
import io.zipper.history.plan.StagedBatch;
import io.zipper.sql.Expr;
import io.zipper.sql.Relation;
import io.zipper.table.Batch;
import io.zipper.table.BusinessDate;
import io.zipper.table.DateRange;
import io.zipper.table.Table;

/** The keys that a pull of a date finds to be no longer in the source. */
public final class HardDeletes {

  private final StoredHistory history;
  private final Layout layout;
  private final BusinessDate date;
  private final boolean replace;

  /** If the pull replaces the date's batch, what that batch says does not count. */
  public HardDeletes(StoredTable stored, Table table, BusinessDate date, boolean replace) {
    this.history = new StoredHistory(stored, table);
    this.layout = history.layout();
    this.date = date;
    this.replace = replace;
  }

  /** The states of the keys that the source is expected to have. */
  public Relation expected() {
    return replace ? history.statesBefore(date).where(not(GONE)) : history.statesOn(date);
  }

  /**
   * An incremental batch with a delete for each of those keys. A key stays if an earlier pull
   * captured it for the date, or if an event shows that it went later.
   */
  public StagedBatch addedTo(StagedBatch batch, Relation gone) {
    if (!replace && history.batches().at(date).filter(Batch::pulledWhole).isPresent()) {
      return batch;
    }
    Expr spared = layout.dt().gt(layout.date(date)).or(replace ? FALSE : Origin.isPulled());
    Relation keys =
        history.batches().endsBefore(date)
            ? gone
            : gone.antiJoin(history.entries(DateRange.onwards(date)).where(spared), layout.keys());
    return batch.deleting(layout.bare(keys, Op.DELETE, layout.date(date)).materialize("deletes"));
  }

  /**
   * A full batch with the present row of each key that it lacks, for a source that archives keys.
   */
  public StagedBatch ignoredBy(StagedBatch batch) {
    Relation archived = expected().antiJoin(batch.rows(), layout.keys());
    return batch.becoming(batch.rows().unionAll(layout.made(archived, Op.PUT, layout.date(date))));
  }
}
