package io.zipper.console;

import io.zipper.source.TypeGuess;
import io.zipper.table.Column;
import io.zipper.table.Table;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * A row as a page shows it.
 *
 * @param change in a diff: inserted, updated or deleted
 * @param history the page of its key
 */
record DisplayRow(
    @Nullable String change, List<Value> values, String start, @Nullable String end, Link history) {
  private static final int LONGEST_TEXT = 500;

  /**
   * One cell.
   *
   * @param earlier what it was before, if it changed
   */
  record Value(
      String column,
      @Nullable String text,
      boolean key,
      boolean number,
      boolean changed,
      @Nullable String earlier) {}

  /** A version, with the cells marked in which it differs from an earlier one. */
  static DisplayRow ofVersion(Table table, JsonNode version, @Nullable JsonNode earlier) {
    List<Column> keys = table.keys();
    List<Value> values = new ArrayList<>();
    for (Column column : table.columns()) {
      JsonNode now = version.path(column.name());
      JsonNode before = earlier == null ? now : earlier.path(column.name());
      values.add(
          new Value(
              column.name(),
              text(now),
              keys.contains(column),
              column.type().isNumber(),
              !before.equals(now),
              text(before)));
    }
    return new DisplayRow(
        null,
        values,
        version.path(table.definition().startColumn()).asString(),
        text(version.path(table.definition().endColumn())),
        new Link("/console/" + table.name() + "/history")
            .with("key", keys.stream().map(key -> version.path(key.name()).asString()).toList()));
  }

  static DisplayRow ofChange(Table table, JsonNode diff) {
    JsonNode before = diff.path("before");
    JsonNode after = diff.path("after");
    DisplayRow line =
        ofVersion(table, after.isNull() ? before : after, before.isNull() ? null : before);
    return new DisplayRow(
        diff.path("change").asString(), line.values, line.start, line.end, line.history);
  }

  private static @Nullable String text(JsonNode value) {
    if (value.isNull() || value.isMissingNode()) {
      return null;
    }
    String text = value.isNumber() ? TypeGuess.plain(value.asString()) : value.asString();
    return text.length() > LONGEST_TEXT ? text.substring(0, LONGEST_TEXT) + "…" : text;
  }
}
