package io.zipper.stage;

import io.zipper.table.DateRange;
import org.jspecify.annotations.Nullable;

/**
 * How a write wants its rows taken.
 *
 * @param dates the one date of all rows, or a range in which each falls by its change time
 * @param catchesUp rows are filed by their change time, even if the range has only one date
 * @param full the rows are the whole table
 * @param skipped dates before those, on which a row that changed then takes effect
 */
public record BatchSpec(
    Kind kind, DateRange dates, boolean full, boolean catchesUp, @Nullable DateRange skipped) {
  public BatchSpec(Kind kind, DateRange dates) {
    this(kind, dates, false, false, null);
  }

  /** The dates on which rows may fall. */
  public DateRange span() {
    return skipped == null ? dates : dates.and(skipped);
  }

  boolean isPull() {
    return kind == Kind.LIVE_PULL || kind == Kind.DATED_PULL || kind == Kind.SNAPSHOT;
  }

  /** Where the rows come from. */
  public enum Kind {
    UPLOAD,
    DATED_PULL,
    LIVE_PULL,
    EVENTS,

    /**
     * All rows of a followed table. They are its present state, whatever their change times say.
     */
    SNAPSHOT
  }

  /** Whether a row that changed after the last date is left for a later load. */
  boolean defersLaterRows() {
    return kind == Kind.LIVE_PULL || (kind == Kind.UPLOAD && catchesUp);
  }
}
