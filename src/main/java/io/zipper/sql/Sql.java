package io.zipper.sql;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Composes SQL from text blocks. Values enter only through a {@link Dialect}'s literals. */
public final class Sql {
  private static final Pattern PLACEHOLDER = Pattern.compile("\\{([a-z]\\w*)}");

  private Sql() {}

  /**
   * Replaces each {@code {name}} by the part that follows that name in the arguments. It makes one
   * pass, so braces inside a part stay as they are.
   */
  public static String fill(String template, Object... namesAndParts) {
    Map<Object, String> parts = new HashMap<>();
    for (int i = 0; i < namesAndParts.length; i += 2) {
      parts.put(namesAndParts[i], namesAndParts[i + 1].toString());
    }
    return PLACEHOLDER
        .matcher(template)
        .replaceAll(
            found ->
                Matcher.quoteReplacement(requireNonNull(parts.get(found.group(1)), found.group())));
  }

  public static <T> String commas(Collection<T> items, Function<T, String> spelling) {
    return items.stream().map(spelling).collect(joining(", "));
  }

  public static <T> String allOf(List<T> items, Function<T, String> condition) {
    return items.isEmpty() ? "TRUE" : balanced(items, condition, " AND ");
  }

  public static <T> String anyOf(List<T> items, Function<T, String> condition) {
    return items.isEmpty() ? "FALSE" : balanced(items, condition, " OR ");
  }

  /** The number of rows that meet the condition, or NULL when there are no rows at all. */
  public static String countIf(String condition) {
    return "sum(CASE WHEN " + condition + " THEN 1 ELSE 0 END)";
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
