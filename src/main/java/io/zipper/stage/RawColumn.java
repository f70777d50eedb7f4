package io.zipper.stage;

import io.zipper.problem.Code;
import io.zipper.problem.Problem;
import io.zipper.table.ColumnType;
import io.zipper.table.Definition;
import io.zipper.table.Format;
import io.zipper.table.SourceColumn;
import java.util.Optional;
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
 * @param source how a database declares it
 * @param hasNumbers some of its texts are a file's own numbers, which have a decimal point
 */
public record RawColumn(
    String name,
    String expression,
    ColumnType type,
    @Nullable ColumnType offered,
    @Nullable ColumnType needed,
    @Nullable SourceColumn source,
    boolean hasNumbers) {

  public RawColumn(
      String name,
      String expression,
      ColumnType type,
      @Nullable ColumnType offered,
      @Nullable ColumnType needed,
      @Nullable SourceColumn source) {
    this(name, expression, type, offered, needed, source, false);
  }

  public RawColumn havingNumbers(boolean any) {
    return new RawColumn(name, expression, type, offered, needed, source, any);
  }

  /** A column of a format that knows no types. */
  public static RawColumn text(String name, String expression) {
    return new RawColumn(name, expression, ColumnType.STRING, ColumnType.STRING, null, null);
  }

  /** A column whose source states its type. */
  public static RawColumn typed(String name, String expression, ColumnType type) {
    return new RawColumn(name, expression, type, type, type, null);
  }

  public RawColumn readAs(String otherExpression) {
    return new RawColumn(name, otherExpression, type, offered, needed, source, hasNumbers);
  }

  public RawColumn offering(@Nullable ColumnType newOffered, @Nullable ColumnType newNeeded) {
    return new RawColumn(name, expression, type, newOffered, newNeeded, source, hasNumbers);
  }

  /** This column, to be stored as that type if it is new. Text stays text until it is converted. */
  public RawColumn storedAs(@Nullable ColumnType wanted) {
    return wanted == null ? this : offering(isText() ? offered : wanted, wanted);
  }

  /** This column or the same one of other rows, whichever needs more decimals. */
  RawColumn or(RawColumn other) {
    return needed != null && (other.needed == null || other.needed.scale() > needed.scale())
        ? other
        : this;
  }

  /** This column in a type that also holds the values of the same one in another shard. */
  RawColumn widenedFor(RawColumn other) {
    if (offered == null || other.offered == null || offered.equals(other.offered)) {
      return offered == null ? other : this;
    }
    ColumnType both =
        offered
            .widenedFor(other.offered)
            .or(() ->
                Optional.of(offered)
                    .filter(own ->
                        own.is(ColumnType.Kind.DECIMAL)
                            && type.equals(ColumnType.STRING)
                            && other.offered.is(own.kind())))
            .orElseThrow(() ->
                Code.COLUMN_CLASH.because(
                    "The column %s is %s in one shard and %s in another, and no type holds both. Alter them to agree."
                        .formatted(Problem.quote(name), offered, other.offered)));
    boolean isSpelled = type.equals(ColumnType.STRING) || other.type.equals(ColumnType.STRING);
    return new RawColumn(
        name, expression, isSpelled ? ColumnType.STRING : both, both, both, source);
  }

  /**
   * Whether its values are text as someone wrote it, and not a source's spelling of another type.
   */
  public boolean isText() {
    return type.equals(ColumnType.STRING) && ColumnType.STRING.equals(offered);
  }

  /** The definition's format for it, unless its values already are dates or numbers. */
  public Optional<Format> formatIn(Definition definition) {
    boolean isTime = type.isTemporal() || (offered != null && offered.isTemporal());
    return definition
        .format(name)
        .filter(format -> format.type().isTemporal() ? !isTime : isText());
  }
}
