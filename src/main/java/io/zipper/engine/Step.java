package io.zipper.engine;

import static io.zipper.sql.Sql.allOf;
import static io.zipper.sql.Sql.fill;

import io.zipper.sql.Field;
import io.zipper.warehouse.Layout;
import io.zipper.warehouse.Op;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The history rule itself: what an entry does, given the state of its key just before.
 *
 * <p>A step is a row with an entry's {@code op} and content, the earlier content under {@link
 * #earlier} names, and {@code existed}. {@link Append} pairs the two by a join, and {@link Replay}
 * by a window.
 */
final class Step {
  static final String PUTS = "op = " + Op.PUT;

  /** What a step counts as, once {@link #flags} are beside it. */
  static final String EFFECT =
      fill(
          """
          CASE WHEN NOT changes_values THEN 'unchanged' WHEN NOT existed THEN 'inserted'
               WHEN {puts} THEN 'updated' ELSE 'deleted' END\
          """,
          "puts",
          PUTS);

  private Step() {}

  static Field earlier(Field field) {
    return field.prefixed("was_");
  }

  /** A select list of what the step does: starts_state, starts_version and changes_values. */
  static String flags(Scope scope) {
    Layout layout = scope.layout();
    return changes(scope, layout.content())
        + " AS starts_state, "
        + changes(scope, layout.tracked())
        + " AS starts_version, "
        + changes(scope, layout.values())
        + " AS changes_values";
  }

  private static String changes(Scope scope, List<Field> fields) {
    return fill(
        "CASE op WHEN {put} THEN NOT (existed AND {same}) WHEN {delete} THEN existed ELSE FALSE"
            + " END",
        "put",
        Op.PUT,
        "delete",
        Op.DELETE,
        "same",
        allOf(fields, field -> scope.sql().same(field.name(), earlier(field).name())));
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
