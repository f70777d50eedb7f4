package io.zipper.warehouse;

import java.util.Locale;

/** The three relations in which a table is stored. {@link Layout} gives their fields. */
public enum Part {
  /** Every batch, as entries by date and key. It is the truth, and the other two follow from it. */
  LOG,
  /** Each key's latest state. */
  OPEN,
  /** The states that have ended. */
  CLOSED;

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
