package io.zipper.warehouse;

/** How a log entry arrived. It is stored as its code, which is what it prints as. */
public enum Origin {
  /** A row of an incremental file, dated source or import. */
  INCREMENTAL(1),
  INCREMENTAL_PULL(2),
  EVENT(3),
  /** A row of a full file or dated source that differs from the state before it. */
  FULL(4),
  FULL_PULL(5),
  /** A row that a full batch only implied, written out when the state before it changed. */
  PIN(6);

  private final int code;

  Origin(int code) {
    this.code = code;
  }

  /**
   * The condition that an entry belongs in the journal, which keeps it even once it is overtaken.
   */
  public static String isJournaled(String origin) {
    return origin + " IN (" + INCREMENTAL + ", " + INCREMENTAL_PULL + ", " + EVENT + ")";
  }

  /** The condition that an entry is what a live source showed to a pull. */
  public static String isPulled(String origin) {
    return origin + " IN (" + INCREMENTAL_PULL + ", " + FULL_PULL + ")";
  }

  @Override
  public String toString() {
    return Integer.toString(code);
  }
}
