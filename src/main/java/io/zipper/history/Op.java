package io.zipper.history;

import io.zipper.sql.Expr;
import io.zipper.sql.Rendering;
import io.zipper.table.ColumnType;

/** What a log entry says about its key. It is stored as its code, which is what it prints as. */
public enum Op implements Expr {
  PUT(1),
  DELETE(2),
  /** Nothing: a full batch left the key for a later load. */
  DEFER(3);

  private final int code;

  Op(int code) {
    this.code = code;
  }

  @Override
  public ColumnType type() {
    return ColumnType.INT;
  }

  @Override
  public String render(Rendering rendering) {
    return toString();
  }

  @Override
  public String toString() {
    return Integer.toString(code);
  }
}
