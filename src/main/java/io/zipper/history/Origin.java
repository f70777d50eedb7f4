package io.zipper.history;

import static io.zipper.history.Layout.ORIGIN;

import io.zipper.sql.Expr;
import io.zipper.sql.Rendering;
import io.zipper.table.ColumnType;
import java.util.List;
import java.util.stream.Stream;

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
  IMPLIED(6),

  /** A change that Zipper read from the source's log itself. */
  FOLLOWED(7),

  /** A change that the log of a followed source lacked, and that a snapshot found. */
  RECONCILED(8);

  private final int code;

  Origin(int code) {
    this.code = code;
  }

  /**
   * The condition that an entry belongs in the journal, which keeps it even once it is overtaken.
   */
  public static Expr isJournaled() {
    return ORIGIN.in(List.of(INCREMENTAL, INCREMENTAL_PULL, EVENT, FOLLOWED));
  }

  /** The condition that an entry came by a log, and so has an order that no column gives. */
  public static Expr isEvent(Expr origin) {
    return origin.in(Stream.of(values()).filter(Origin::cameByLog).toList());
  }

  public boolean cameByLog() {
    return this == EVENT || isPresentState();
  }

  /**
   * Whether its rows are known to be their keys' latest, so that they beat whatever their date has.
   */
  public boolean isPresentState() {
    return this == FOLLOWED || this == RECONCILED;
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
