package io.zipper.history;

import static io.zipper.history.Layout.ORIGIN;

import io.zipper.sql.Expr;
import io.zipper.sql.Rendering;
import io.zipper.table.ColumnType;
import java.util.List;

/** How a log entry arrived. It is stored as its code. */
public enum Origin implements Expr {
  /** A row of an incremental file, dated source or import. */
  INCREMENTAL(1),
  INCREMENTAL_PULL(2),
  EVENT(3),
  /** A row of a full file or dated source that differs from the state before it. */
  FULL(4),
  FULL_PULL(5),
  /** A row that a full batch only implied, written out when the state before it changed. */
  IMPLIED(6);

  private final int code;

  Origin(int code) {
    this.code = code;
  }

  /**
   * The condition that an entry belongs in the journal, which keeps it even once it is overtaken.
   */
  public static Expr isJournaled() {
    return ORIGIN.in(List.of(INCREMENTAL, INCREMENTAL_PULL, EVENT));
  }

  /** The condition that an entry is what a live source showed to a pull. */
  public static Expr isPulled() {
    return ORIGIN.in(List.of(INCREMENTAL_PULL, FULL_PULL));
  }

  @Override
  public ColumnType type() {
    return ColumnType.INT;
  }

  @Override
  public String render(Rendering rendering) {
    return Integer.toString(code);
  }
}
