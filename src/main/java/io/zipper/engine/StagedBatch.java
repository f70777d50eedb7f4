package io.zipper.engine;

import io.zipper.sql.Session;
import io.zipper.sql.Sql;
import io.zipper.warehouse.Op;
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

  /** This batch with other rows, which are counted. */
  StagedBatch recounted(Session session, String newRows) {
    return session.one(
        "SELECT %s, %s, %s FROM %s b WHERE live"
            .formatted(
                Sql.countIf("op <> " + Op.DEFER),
                Sql.countIf("op = " + Op.DELETE),
                Sql.countIf("op = " + Op.DEFER),
                newRows),
        row ->
            new StagedBatch(
                newRows, read, row.getLong(1), row.getLong(2), row.getLong(3), latestChange));
  }

  StagedBatch withRows(String newRows) {
    return new StagedBatch(newRows, read, entries, deletes, deferred, latestChange);
  }
}
