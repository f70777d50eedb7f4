package io.zipper.stage;

import io.zipper.table.DateRange;

/**
 * How a write wants its rows taken.
 *
 * @param dates the one date of all rows, or a range in which each falls by its change time
 * @param catchesUp rows are filed by their change time, even if the range has only one date
 * @param full the rows are the whole table
 */
public record Intake(Kind kind, DateRange dates, boolean full, boolean catchesUp) {

  /** Where the rows come from. */
  public enum Kind {
    UPLOAD,
    DATED_PULL,
    LIVE_PULL,
    EVENTS
  }

  /** Whether a row that changed after the last date is left for a later load. */
  boolean defersLaterRows() {
    return kind == Kind.LIVE_PULL || (kind == Kind.UPLOAD && catchesUp);
  }
}
