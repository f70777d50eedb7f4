package io.zipper.table;

import io.swagger.v3.oas.annotations.media.Schema;

/** How a date's snapshot after a write compares with the one before it. A retry has none. */
@Schema(description = "How the date's snapshot after the write compares with the one before it.")
public record Effect(long inserted, long updated, long deleted) {
  public static final Effect NONE = new Effect(0, 0, 0);

  /** The keys whose row comes, goes or differs. */
  public long changedKeys() {
    return inserted + updated + deleted;
  }

  public Effect plus(Effect other) {
    return new Effect(inserted + other.inserted, updated + other.updated, deleted + other.deleted);
  }
}
