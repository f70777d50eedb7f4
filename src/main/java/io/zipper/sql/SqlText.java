package io.zipper.sql;

import static java.util.stream.Collectors.joining;

import java.util.Collection;
import java.util.List;
import java.util.function.Function;

/** Lists in the text of a statement, for dialects and for the readers of sources. */
public final class SqlText {

  private SqlText() {}

  public static <T> String commas(Collection<T> items, Function<T, String> spelling) {
    return items.stream().map(spelling).collect(joining(", "));
  }

  public static <T> String allOf(List<T> items, Function<T, String> condition) {
    return items.isEmpty() ? "TRUE" : balanced(items, condition, " AND ");
  }

  public static <T> String anyOf(List<T> items, Function<T, String> condition) {
    return items.isEmpty() ? "FALSE" : balanced(items, condition, " OR ");
  }

  // Parsers recurse once for each operand of a flat chain, and a wide table overflows their stack.
  private static <T> String balanced(
      List<T> items, Function<T, String> condition, String operator) {
    if (items.size() <= 8) {
      return items.stream().map(condition).collect(joining(operator, "(", ")"));
    }
    int half = items.size() / 2;
    return "("
        + balanced(items.subList(0, half), condition, operator)
        + operator
        + balanced(items.subList(half, items.size()), condition, operator)
        + ")";
  }
}
