package io.zipper.history.pull;

import static io.zipper.history.Layout.ARRIVAL;
import static io.zipper.history.Layout.ORIGIN;
import static io.zipper.sql.Sql.bigint;
import static io.zipper.sql.Sql.max;

import io.zipper.history.Keys;
import io.zipper.history.Layout;
import io.zipper.history.Op;
import io.zipper.history.Origin;
import io.zipper.history.Part;
import io.zipper.history.StoredHistory;
import io.zipper.history.StoredTable;
import io.zipper.history.plan.Planner;
import io.zipper.history.plan.StagedBatch;
import io.zipper.sql.Alias;
import io.zipper.sql.Field;
import io.zipper.sql.Relation;
import io.zipper.table.BusinessDate;
import io.zipper.table.DateRange;
import io.zipper.table.Erasure;
import io.zipper.table.Table;
import java.util.List;

/**
 * What a snapshot of a followed source shows that its log has not told. A logged change holds the
 * whole row, so a key that has had one since the snapshot began is right as it is. Any other key
 * has not changed since, and so is right in the snapshot, wherever in the log that lies.
 */
public final class Reconciliation {
  private final StoredHistory history;
  private final Layout layout;

  public Reconciliation(StoredTable stored, Table table) {
    this.history = new StoredHistory(stored, table);
    this.layout = history.layout();
  }

  /** A snapshot without what was erased, which only a logged change of its row brings back. */
  public StagedBatch withoutErased(StagedBatch snapshot) {
    List<Erasure> erasures = layout.table().erasures();
    if (erasures.isEmpty()) {
      return snapshot;
    }
    Field dt = layout.dt();
    Alias logged = new Alias("logged");
    Relation changes =
        history
            .rows(
                Part.LOG,
                DateRange.onwards(
                    erasures.stream()
                        .map(Erasure::through)
                        .reduce(BusinessDate.OPEN, BusinessDate::min)))
            .where(ORIGIN.eq(Origin.FOLLOWED))
            .groupBy(layout.keys(), max(dt).as(dt));
    Relation rows = snapshot.rows().leftJoin(changes.as(logged), logged.matches(layout.keys()));
    return snapshot.becoming(
        Keys.notErased(
            layout, erasures, rows, logged.of(dt).orElse(layout.date(BusinessDate.DAWN))));
  }

  /**
   * The puts and deletes that make the history agree with the snapshot. Each takes effect on the
   * date, or on that of its key's last entry if that is later.
   *
   * @param revision the table's, when the snapshot began. It must since have read its log past the
   *     snapshot.
   */
  public StagedBatch of(StagedBatch snapshot, long revision, BusinessDate date) {
    DateRange since = DateRange.onwards(date);
    BusinessDate end =
        layout.table().timeline().next(history.batches().horizon().orElse(date).max(date));
    Relation differing = Planner.changing(history, snapshot.rows(), end);
    if (layout.table().definition().detectsHardDeletes()) {
      Relation gone =
          history.current().select(layout.keys()).antiJoin(snapshot.rows(), layout.keys());
      differing = differing.unionAll(layout.bare(gone, Op.DELETE, layout.date(date)));
    }
    Relation logged =
        history
            .rows(Part.LOG, since)
            .where(ORIGIN.eq(Origin.FOLLOWED).and(ARRIVAL.gt(bigint(revision))));
    Alias last = new Alias("last");
    Field dt = layout.dt();
    return snapshot.becoming(
        differing
            .antiJoin(logged, layout.keys())
            .leftJoin(
                history.entries(since).groupBy(layout.keys(), max(dt).as(dt)).as(last),
                last.matches(layout.keys()))
            .with(last.of(dt).orElse(dt).as(dt)));
  }
}
