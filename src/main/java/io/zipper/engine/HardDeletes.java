package io.zipper.engine;

import io.zipper.sql.Field;
import io.zipper.table.Batch;
import io.zipper.table.Batches;
import io.zipper.table.BusinessDate;
import io.zipper.table.DateRange;
import io.zipper.table.Table;
import io.zipper.warehouse.Layout;
import io.zipper.warehouse.Op;
import io.zipper.warehouse.Origin;
import io.zipper.warehouse.Reading;
import java.util.Map;

/** The keys that a pull of a date finds to be no longer in the source. */
public final class HardDeletes {
  private final Scope scope;
  private final BusinessDate date;
  private final boolean replace;

  /** If the pull replaces the date's batch, what that batch says does not count. */
  public HardDeletes(Reading warehouse, Table table, BusinessDate date, boolean replace) {
    this.scope = new Scope(warehouse, table);
    this.date = date;
    this.replace = replace;
  }

  /** A query for the keys that the source is expected to have. */
  public String expectedKeys() {
    return "SELECT " + scope.keys() + " FROM " + expected() + " s";
  }

  private String expected() {
    return replace
        ? "(SELECT * FROM " + scope.statesBefore(date) + " s WHERE NOT gone)"
        : scope.statesOn(date);
  }

  /**
   * An incremental batch with a delete for each of those keys. A key stays if an earlier pull
   * captured it for the date, or if an event shows that it went later.
   */
  public StagedBatch addedTo(StagedBatch batch, String gone) {
    Batches stored = scope.stored().batches();
    if (!replace && stored.at(date).filter(Batch::pulledWhole).isPresent()) {
      return batch;
    }
    String spared =
        "dt > " + scope.date(date) + (replace ? "" : " OR " + Origin.isPulled("origin"));
    String keys =
        stored.endsBefore(date)
            ? gone
            : "("
                + scope.exceptKeys(
                    gone,
                    "(SELECT * FROM %s e WHERE %s)"
                        .formatted(scope.entries(DateRange.onwards(date)), spared))
                + ")";
    String deletes = scope.session().materialize("deletes", scope.bareRows(keys, Op.DELETE, date));
    return batch.deleting(deletes, scope.session().count(deletes));
  }

  /**
   * A full batch with the present row of each key that it lacks, for a source that archives keys.
   */
  public StagedBatch ignoredBy(StagedBatch batch) {
    Map<Field, Object> row = scope.madeEntry(date);
    row.put(Layout.OP, Op.PUT);
    String rows =
        "SELECT * FROM %s b UNION ALL SELECT %s FROM (%s) s"
            .formatted(
                batch.rows(),
                Field.select(scope.layout().batch(), "s", row),
                scope.exceptKeys(expected(), batch.rows()));
    return batch.recounted(scope.session(), scope.session().materialize("archived", rows));
  }
}
