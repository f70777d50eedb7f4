package io.zipper.history;

import java.util.Locale;

/** The relations in which a table is stored. {@link Layout} gives their fields. */
public enum Part {
  /** Every batch, as entries by date and key. It is the truth, and the states follow from it. */
  LOG,
  /** Each key's latest state. */
  OPEN,
  /** The states that have ended. */
  CLOSED,
  /** The {@link ChangeSets} that the table's copy may have yet to apply. */
  CHANGED;

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
