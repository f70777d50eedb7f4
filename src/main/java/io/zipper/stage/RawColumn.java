package io.zipper.stage;

import io.zipper.table.ColumnType;
import org.jspecify.annotations.Nullable;

/**
 * A column as a source gives it.
 *
 * @param name empty for a column without a heading, which must hold nothing
 * @param expression its value in the raw relation
 * @param type the type of that expression
 * @param offered the type that it gets if it is new and undeclared; none if all values are NULL
 * @param needed what a stored column must widen to hold; none if text is just read as the stored
 *     type
 * @param sourceType see {@link Column#sourceType}
 */
public record RawColumn(
    String name,
    String expression,
    ColumnType type,
    @Nullable ColumnType offered,
    @Nullable ColumnType needed,
    @Nullable String sourceType) {

  /** A column of a format that knows no types. */
  public static RawColumn text(String name, String expression) {
    return new RawColumn(name, expression, ColumnType.STRING, ColumnType.STRING, null, null);
  }

  /** A column whose source states its type. */
  public static RawColumn typed(String name, String expression, ColumnType type) {
    return new RawColumn(name, expression, type, type, type, null);
  }
}
