package io.zipper.follow;

import io.zipper.history.pull.Reconciliation;
import io.zipper.progress.Progress;
import io.zipper.stage.BatchSpec;
import io.zipper.stage.RawRows;
import io.zipper.stage.Staged;
import io.zipper.table.BusinessDate;
import io.zipper.table.DateRange;
import io.zipper.table.FollowState;
import io.zipper.table.SourceDdl;
import io.zipper.table.Table;
import io.zipper.warehouse.Reading;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;

/**
 * All rows of a followed table's source, from one view of it. The source is not locked, so the
 * view's place in the log is only known to lie between two positions.
 *
 * @param basis the table as it was stored when the snapshot began
 * @param redefined its definition, after any DDL that only the source's catalog shows
 * @param logs the view has every change up to each position, and none after each snapshot's end
 * @param taken when the view began
 */
record Snapshot(
    Table basis,
    SourceDdl.Redefined redefined,
    Map<String, FollowState.Log> logs,
    RawRows rows,
    Instant taken) {

  /** The stored table under the snapshot's definition, unless it has had another meanwhile. */
  Optional<Table> fittedTo(Table stored) {
    return Optional.of(stored)
        .filter(table -> table.definition().equals(basis.definition()))
        .map(redefined::of);
  }

  Staged staged(Reading warehouse, Table table, BusinessDate date, Progress progress) {
    Staged staged =
        Staged.rows(
            warehouse,
            table,
            rows.in(warehouse.local()),
            new BatchSpec(BatchSpec.Kind.SNAPSHOT, DateRange.of(date), true, false, null),
            progress);
    return new Staged(
        staged.table(),
        new Reconciliation(warehouse, staged.table()).withoutErased(staged.batch()),
        0);
  }
}
