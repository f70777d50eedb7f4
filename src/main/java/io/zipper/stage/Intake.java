package io.zipper.stage;

import io.zipper.table.DateRange;

/**
 * How a write wants its rows taken.
 *
 * @param dates the one date of all rows, or a range in which each falls by its change time
 * @param full the rows are the whole table
 */
public record Intake(Kind kind, DateRange dates, boolean full) {

  /** Where the rows come from. */
  public enum Kind {
    UPLOAD,
    DATED_PULL,
    LIVE_PULL,
    EVENTS
  }

  /** Whether a row that changed after the last date is left for a later load. */
  boolean defersLaterRows(RawRows raw) {
    return kind == Kind.LIVE_PULL || (!dates.isOneDate() && !raw.given().containsKey("dt"));
  }
}
