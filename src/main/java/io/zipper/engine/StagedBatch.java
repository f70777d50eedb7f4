package io.zipper.engine;

import java.time.LocalDateTime;
import org.jspecify.annotations.Nullable;

/**
 * Typed and checked rows in the warehouse, ready to be written.
 *
 * @param rows a relation with the fields of {@link Layout#batch}, and at most one live row for each
 *     key and date
 * @param read the rows that the source or file had
 * @param entries the live rows that put or delete a key
 * @param deletes those of them that delete
 * @param deferred the keys that are left for a later load
 * @param latestChange the highest change time among the entries
 */
public record StagedBatch(
    String rows,
    long read,
    long entries,
    long deletes,
    long deferred,
    @Nullable LocalDateTime latestChange) {

  StagedBatch withRows(String newRows) {
    return new StagedBatch(newRows, read, entries, deletes, deferred, latestChange);
  }
}
