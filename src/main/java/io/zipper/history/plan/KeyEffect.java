package io.zipper.history.plan;

import io.zipper.sql.Expr;
import io.zipper.sql.Field;
import io.zipper.sql.Rendering;
import io.zipper.sql.Row;
import io.zipper.table.ColumnType;
import java.util.Locale;

/** What a write does to a key's row in a snapshot. */
public enum KeyEffect implements Expr {
  UNCHANGED,
  INSERTED,
  UPDATED,
  DELETED;

  public static final Field EFFECT = new Field("effect", ColumnType.INT);

  /** The effect in a field of a row. NULL is none. */
  @SuppressWarnings("EnumOrdinal") // The codes last only as long as a plan.
  public static KeyEffect of(Row row, Field effect) {
    return values()[(int) row.number(effect)];
  }

  @Override
  public ColumnType type() {
    return EFFECT.type();
  }

  @Override
  @SuppressWarnings("EnumOrdinal")
  public String render(Rendering rendering) {
    return Integer.toString(ordinal());
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
