package io.zipper.history.plan;

import static io.zipper.history.Layout.CHANGED_AT;
import static io.zipper.history.Layout.LIVE;
import static io.zipper.history.Layout.OP;
import static io.zipper.sql.Sql.countIf;
import static io.zipper.sql.Sql.max;
import static io.zipper.sql.Sql.when;

import io.zipper.history.Op;
import io.zipper.sql.Expr;
import io.zipper.sql.Relation;
import io.zipper.sql.Row;
import java.time.LocalDateTime;
import java.util.List;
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

  private static final Expr IS_ENTRY = LIVE.and(OP.ne(Op.DEFER));
  private static final Expr ENTRIES = countIf(IS_ENTRY);
  private static final Expr DELETES = countIf(LIVE.and(OP.eq(Op.DELETE)));
  private static final Expr DEFERRED = countIf(OP.eq(Op.DEFER));
  private static final Expr LATEST_CHANGE = max(when(OP.ne(Op.DEFER), CHANGED_AT));

  /** What to fetch of a batch for {@link #of(Row)}. */
  public static final List<Expr> TOTALS = List.of(ENTRIES, DELETES, DEFERRED, LATEST_CHANGE);

  public static BatchSummary of(Row totals) {
    return new BatchSummary(
        totals.number(ENTRIES),
        totals.number(DELETES),
        totals.number(DEFERRED),
        totals.time(LATEST_CHANGE).orElse(null));
  }

  public static BatchSummary of(Relation batch) {
    return of(batch.where(LIVE).fetch(TOTALS).getFirst());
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
