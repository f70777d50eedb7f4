package io.zipper.engine;

import io.zipper.sql.Session;
import io.zipper.table.DateRange;
import io.zipper.table.Grain;
import io.zipper.warehouse.Layout;
import java.util.Optional;

/**
 * Typed and checked rows in the warehouse, ready to be written.
 *
 * @param rows a relation with the fields of {@link Layout#batch}, and at most one live row for each
 *     key and date
 * @param read the rows that the source or file had
 * @param superseded those of them that lost to a later row of their key
 */
public record StagedBatch(String rows, long read, long superseded, BatchSummary summary) {

  /** This batch with other rows, which are counted. */
  StagedBatch recounted(Session session, String newRows) {
    BatchSummary now = BatchSummary.of(session, newRows);
    // The latest change is the source's, whichever rows are kept.
    return new StagedBatch(
        newRows,
        read,
        superseded,
        new BatchSummary(now.entries(), now.deletes(), now.deferred(), summary.latestChange()));
  }

  /** This batch with more rows, which delete that many other keys. */
  StagedBatch deleting(String deletes, long count) {
    return new StagedBatch(
        "(SELECT * FROM %s b UNION ALL SELECT * FROM %s d)".formatted(rows, deletes),
        read,
        superseded,
        new BatchSummary(
            summary.entries() + count,
            summary.deletes() + count,
            summary.deferred(),
            summary.latestChange()));
  }

  StagedBatch withRows(String newRows) {
    return new StagedBatch(newRows, read, superseded, summary);
  }

  /** The dates of its rows, if it has any. */
  public Optional<DateRange> dates(Session session, Grain grain) {
    return Scope.datesOf(session, grain, rows);
  }
}
