package io.zipper.sql;

import static io.zipper.sql.Sql.TRUE;
import static io.zipper.sql.SqlText.allOf;
import static io.zipper.sql.SqlText.anyOf;

import io.zipper.table.ColumnType;
import java.util.List;
import java.util.function.Function;

/** The forms that an {@link Expr} can take, and the checks of their types. */
final class Operators {

  private Operators() {}

  private record Computed(ColumnType type, boolean isAtom, Function<Rendering, String> spelling)
      implements Expr {
    @Override
    public String render(Rendering rendering) {
      return spelling.apply(rendering);
    }
  }

  /** A value that is the same in every row. */
  record Constant(ColumnType type, Function<Dialect, String> spelling) implements Expr {
    @Override
    public String render(Rendering rendering) {
      return spelling.apply(rendering.dialect());
    }
  }

  static Expr atom(ColumnType type, Function<Rendering, String> spelling) {
    return new Computed(type, true, spelling);
  }

  static Expr compound(ColumnType type, Function<Rendering, String> spelling) {
    return new Computed(type, false, spelling);
  }

  static Expr comparison(Expr left, String operator, Expr right) {
    return infix(ColumnType.BOOLEAN, left, operator, right);
  }

  static Expr arithmetic(Expr left, String operator, Expr right) {
    return infix(left.type(), left, operator, right);
  }

  private static Expr infix(ColumnType type, Expr left, String operator, Expr right) {
    requireAlike(left, right);
    return compound(type, in -> in.operand(left) + " " + operator + " " + in.operand(right));
  }

  /**
   * Conditions joined by AND or OR. Constants are folded, so that a case which cannot arise leaves
   * no trace in the statement.
   */
  static Expr junction(List<Expr> conditions, Expr neutral, Expr decisive) {
    conditions.forEach(Operators::requireCondition);
    List<Expr> operands = conditions.stream().filter(one -> !one.equals(neutral)).toList();
    if (operands.contains(decisive)) {
      return decisive;
    }
    if (operands.size() < 2) {
      return operands.isEmpty() ? neutral : operands.getFirst();
    }
    // AND and OR bring their own brackets, and every other operator binds more tightly.
    return atom(
        ColumnType.BOOLEAN,
        in ->
            neutral.equals(TRUE)
                ? allOf(operands, one -> one.render(in))
                : anyOf(operands, one -> one.render(in)));
  }

  static void requireCondition(Expr value) {
    requireAlike(value, TRUE);
  }

  static void requireAlike(Expr left, Expr right) {
    ColumnType one = left.type();
    ColumnType other = right.type();
    if (!one.equals(other) && !(one.isNumber() && other.isNumber())) {
      throw new IllegalArgumentException(
          "%s is of type %s, where %s is of type %s".formatted(left, one, right, other));
    }
  }
}
