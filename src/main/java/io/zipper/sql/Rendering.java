package io.zipper.sql;

import static io.zipper.sql.SqlText.commas;

import java.util.List;
import java.util.function.Function;

/**
 * What turns an expression into text.
 *
 * @param columns how the statement refers to each field
 */
public record Rendering(Dialect dialect, Function<Field, String> columns) {

  /** For a select list that is written as text, over one relation. */
  public static String byName(Dialect dialect, Expr value) {
    return new Rendering(dialect, Field::name).operand(value);
  }

  String operand(Expr value) {
    return value.isAtom() ? value.render(this) : "(" + value.render(this) + ")";
  }

  String list(List<? extends Expr> values) {
    return commas(values, value -> value.render(this));
  }
}
