package io.zipper.table;

import io.swagger.v3.oas.annotations.media.Schema;

/** How a batch compares with the state before its date. */
@Schema(description = "Rows read, and how their keys compare with the state before the date.")
public record Counts(long read, long inserted, long updated, long deleted, long unchanged) {
  public static final Counts NONE = new Counts(0, 0, 0, 0, 0);

  /** The counts of that many keys, of which the rest are unchanged. */
  public static Counts ofKeys(long read, long keys, long inserted, long updated, long deleted) {
    return new Counts(read, inserted, updated, deleted, keys - inserted - updated - deleted);
  }
}
