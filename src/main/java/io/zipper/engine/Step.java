package io.zipper.engine;

import static io.zipper.sql.Sql.allOf;
import static io.zipper.sql.Sql.fill;
import static java.util.stream.Collectors.joining;

import io.zipper.sql.Field;
import io.zipper.table.Counts;
import io.zipper.warehouse.Layout;
import io.zipper.warehouse.Op;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * The history rule itself: what an entry does, given the state of its key just before.
 *
 * <p>A step is a row with an entry's {@code op} and content, the earlier content under {@link
 * #earlier} names, and {@code existed}. {@link Append} pairs the two by a join, and {@link Replay}
 * by a window.
 */
final class Step {
  static final String PUTS = "op = " + Op.PUT;

  /** What a {@link #judged} step can count as, in the order of {@link Counts}. */
  static final List<String> EFFECT_NAMES = List.of("inserted", "updated", "deleted");

  /** The condition of each. At most one holds. */
  private static final List<String> EFFECTS =
      List.of(
          "changes_values AND NOT existed",
          "changes_values AND existed AND " + PUTS,
          "changes_values AND NOT " + PUTS);

  /** What a judged step counts as. */
  static final String EFFECT =
      IntStream.range(0, EFFECTS.size())
          .mapToObj(i -> " WHEN %s THEN '%s'".formatted(EFFECTS.get(i), EFFECT_NAMES.get(i)))
          .collect(joining("", "CASE", " ELSE 'unchanged' END"));

  private Step() {}

  /** Counts judged steps by their effect. */
  static void count(Tally tally, String steps) {
    count(tally, "", steps);
  }

  /** The same, under names with a prefix. */
  static void count(Tally tally, String prefix, String steps) {
    for (int i = 0; i < EFFECTS.size(); i++) {
      tally.countIf(prefix + EFFECT_NAMES.get(i), EFFECTS.get(i), steps);
    }
  }

  /**
   * An entry's value, which counts only if the entry puts its key. A delete may have values too.
   */
  static String ifPut(String value) {
    return "CASE WHEN " + PUTS + " THEN " + value + " END";
  }

  static Field earlier(Field field) {
    return field.prefixed("was_");
  }

  /**
   * A query that adds to each step what it does: {@code starts_state}, {@code starts_version} and
   * {@code changes_values}. Each column is compared once.
   */
  static String judged(Scope scope, String steps) {
    Layout layout = scope.layout();
    return fill(
        """
        SELECT compared.*, {state} AS starts_state, {version} AS starts_version, {values} AS changes_values
        FROM (SELECT paired.*, {tracked} AS same_tracked, {untracked} AS same_untracked, {times} AS same_times
              FROM ({steps}) paired) compared\
        """,
        "state",
        changes("same_tracked AND same_untracked AND same_times"),
        "version",
        changes("same_tracked"),
        "values",
        changes("same_tracked AND same_untracked"),
        "tracked",
        same(scope, layout.tracked()),
        "untracked",
        same(scope, layout.unversioned()),
        "times",
        same(scope, List.of(Layout.CHANGED_AT, Layout.SEQ)),
        "steps",
        steps);
  }

  private static String changes(String same) {
    return "CASE op WHEN %s THEN NOT (existed AND %s) WHEN %s THEN existed ELSE FALSE END"
        .formatted(Op.PUT, same, Op.DELETE);
  }

  private static String same(Scope scope, List<Field> fields) {
    return allOf(fields, field -> scope.sql().same(field.name(), earlier(field).name()));
  }

  /** The content of the state that a step starts. A deleted key keeps only its type 1 values. */
  static Map<Field, String> content(Layout layout) {
    Map<Field, String> content = new HashMap<>();
    if (layout.keepsGoneStates()) {
      for (Field field : layout.content()) {
        String otherwise = layout.overwritten().contains(field) ? " ELSE " + earlier(field) : "";
        content.put(field, "CASE WHEN " + PUTS + " THEN " + field + otherwise + " END");
      }
    }
    content.put(Layout.GONE, "(op <> " + Op.PUT + ")");
    return content;
  }
}
