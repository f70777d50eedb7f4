package io.zipper.history.plan;

import io.zipper.sql.Relation;
import io.zipper.table.Counts;
import io.zipper.table.Effect;

/**
 * Typed and checked rows in the warehouse, ready to be written.
 *
 * @param rows with the fields of {@link Layout#batch}, and at most one live row for each key and
 *     date
 * @param read the rows that the source or file had
 * @param superseded those of them that lost to a later row of their key
 */
public record StagedBatch(Relation rows, long read, long superseded, BatchSummary summary) {

  /** This batch with other rows, which are computed once and counted. */
  public StagedBatch becoming(Relation others) {
    Relation kept = others.select(rows.fields()).materialize("batch");
    BatchSummary now = BatchSummary.of(kept);
    // The latest change is the source's, whichever rows are kept.
    return new StagedBatch(
        kept,
        read,
        superseded,
        new BatchSummary(now.entries(), now.deletes(), now.deferred(), summary.latestChange()));
  }

  /** This batch with more rows, which delete other keys. */
  public StagedBatch deleting(Relation deletes) {
    long count = deletes.count();
    return new StagedBatch(
        rows.unionAll(deletes),
        read,
        superseded,
        new BatchSummary(
            summary.entries() + count,
            summary.deletes() + count,
            summary.deferred(),
            summary.latestChange()));
  }

  /** Its counts, given what its keys do. A full batch also speaks of the keys that it lacks. */
  Counts counts(Effect effect, long lackedKeys) {
    return Counts.of(read, summary.entries() + lackedKeys, effect).superseding(superseded);
  }
}
