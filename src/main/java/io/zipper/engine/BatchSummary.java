package io.zipper.engine;

import io.zipper.sql.Dialect;
import io.zipper.sql.Session;
import io.zipper.sql.Sql;
import io.zipper.table.ColumnType;
import io.zipper.warehouse.Op;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.LocalDateTime;
import org.jspecify.annotations.Nullable;

/**
 * What a batch's live rows do.
 *
 * @param entries those that put or delete a key
 * @param deletes those of them that delete
 * @param deferred the keys that are left for a later load
 * @param latestChange the highest change time among the entries
 */
public record BatchSummary(
    long entries, long deletes, long deferred, @Nullable LocalDateTime latestChange) {

  /** The first columns of a query whose row {@link #read} takes. */
  public static String selectList(Dialect sql) {
    String isEntry = "op <> " + Op.DEFER;
    return String.join(
        ", ",
        Sql.countIf("live AND " + isEntry),
        Sql.countIf("live AND op = " + Op.DELETE),
        Sql.countIf("op = " + Op.DEFER),
        sql.text("max(CASE WHEN " + isEntry + " THEN changed_at END)", ColumnType.TIMESTAMP));
  }

  public static BatchSummary read(ResultSet row) throws SQLException {
    return new BatchSummary(
        row.getLong(1), row.getLong(2), row.getLong(3), Session.time(row, 4).orElse(null));
  }

  public static BatchSummary of(Session session, String batch) {
    return session.one(
        "SELECT " + selectList(session.dialect()) + " FROM " + batch + " b WHERE live",
        BatchSummary::read);
  }

  /** Whether any row puts a key. */
  public boolean puts() {
    return entries > deletes;
  }

  /** All live rows. */
  public long rows() {
    return entries + deferred;
  }
}
