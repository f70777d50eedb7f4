package io.zipper.engine;

import io.zipper.sql.Session;

/**
 * Typed and checked rows in the warehouse, ready to be written.
 *
 * @param rows a relation with the fields of {@link Layout#batch}, and at most one live row for each
 *     key and date
 * @param read the rows that the source or file had
 */
public record StagedBatch(String rows, long read, Census census) {

  /** This batch with other rows, which are counted. */
  StagedBatch recounted(Session session, String newRows) {
    Census now = Census.of(session, newRows);
    // The latest change is the source's, whichever rows are kept.
    return new StagedBatch(
        newRows,
        read,
        new Census(now.entries(), now.deletes(), now.deferred(), census.latestChange()));
  }

  StagedBatch withRows(String newRows) {
    return new StagedBatch(newRows, read, census);
  }
}
