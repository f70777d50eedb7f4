package io.zipper.history.plan;

import static java.util.Objects.requireNonNull;

import io.zipper.history.Layout;
import io.zipper.history.Origin;
import io.zipper.table.BusinessDate;
import io.zipper.table.DateRange;
import io.zipper.table.Table;
import org.jspecify.annotations.Nullable;

/**
 * The planner's one operation: set the log's entries for some dates. A load, a backfill, a
 * correction and a revert differ only in these values.
 *
 * @param table the table as it will be, with its new columns and batches
 * @param dates only an overlay may span more than one
 * @param batch none for a revert
 */
public record Write(
    Table table,
    Mode mode,
    DateRange dates,
    Origin origin,
    @Nullable StagedBatch batch,
    @Nullable Amendment amendment) {

  public Write(
      Table table, Mode mode, DateRange dates, Origin origin, @Nullable StagedBatch batch) {
    this(table, mode, dates, origin, batch, null);
  }

  public Write amending(@Nullable Amendment other) {
    return new Write(table, mode, dates, origin, batch, other);
  }

  /** This overlay, over all the dates on which its rows fall. */
  public Write spanningItsRows() {
    DateRange all = staged().rows().span(new Layout(table).dt()).map(dates::and).orElse(dates);
    return new Write(table, mode, all, origin, batch, amendment);
  }

  /** The dates on which entries may come or go. */
  public DateRange span() {
    return amendment == null ? dates : dates.and(amendment.dates());
  }

  /** What becomes of the entries that the dates already have. */
  public enum Mode {
    /** The batch's rows compete with them, key by key. */
    OVERLAY,
    /** They go, and the batch's rows are logged as they are. */
    REPLACE,
    /**
     * They go, and the batch is the whole table: its difference from the state before is logged.
     */
    FULL
  }

  public static Write revert(Table table, BusinessDate date) {
    return new Write(table, Mode.REPLACE, DateRange.of(date), Origin.INCREMENTAL, null);
  }

  public StagedBatch staged() {
    return requireNonNull(batch, "a revert has no batch");
  }
}
