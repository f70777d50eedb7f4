package io.zipper.query;

import io.zipper.history.Layout;
import io.zipper.history.ShownDates;
import io.zipper.local.DuckDbDialect;
import io.zipper.sql.Dialect;
import io.zipper.sql.Expr;
import io.zipper.sql.Field;
import io.zipper.sql.Rendering;
import io.zipper.table.Column;
import io.zipper.table.ColumnType;
import io.zipper.table.Definition;
import io.zipper.table.StoredJson;
import io.zipper.table.Timeline;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/**
 * A column of an answer, as expressions that the local engine evaluates.
 *
 * @param value for formats that have types
 * @param text its one spelling, for those that do not
 * @param type tells how JSON and spreadsheets write that text
 */
record Cell(String name, String value, String text, ColumnType type) {
  private static final Dialect SQL = DuckDbDialect.INSTANCE;

  static Cell of(String name, Expr value) {
    return new Cell(name, sql(value), sql(value.text()), value.type());
  }

  private static String sql(Expr value) {
    return Rendering.byName(SQL, value);
  }

  static Cell of(Column column) {
    return of(column.name(), Field.of(column));
  }

  /** A stored date, spelled as {@link Timeline#format} does. */
  static Cell ofDate(String name, Expr stored, Layout layout) {
    Timeline timeline = layout.table().timeline();
    Cell cell = of(name, new ShownDates(layout).wall(stored));
    if (timeline.isDaily() || timeline.zone().getRules().isFixedOffset()) {
      return cell;
    }
    String date = sql(stored);
    String wall = cell.value();
    // The wall time is a repeat if the offset of a day earlier gives another instant for it.
    String dayBefore = "(" + date + " - INTERVAL 1 DAY)";
    String first =
        "(" + wall + " - (" + SQL.toWall(dayBefore, timeline.zone()) + " - " + dayBefore + "))";
    String isRepeat =
        "%s < %s AND %s = %s".formatted(first, date, SQL.toWall(first, timeline.zone()), wall);
    String minutes = "abs(date_diff('minute', " + date + ", " + wall + "))";
    String sign = "CASE WHEN %s < %s THEN '-' ELSE '+' END".formatted(wall, date);
    String offset =
        "replace(printf('%%s%%02d:%%02d', %s, %s // 60, %s %% 60), '+00:00', 'Z')"
            .formatted(sign, minutes, minutes);
    return new Cell(
        name,
        wall,
        "(%s || CASE WHEN %s THEN %s ELSE '' END)".formatted(cell.text(), isRepeat, offset),
        cell.type());
  }

  /** The start and the end of a version, from the fields that a function gives for its own. */
  static List<Cell> ofInterval(UnaryOperator<Field> side, Layout layout) {
    Definition definition = layout.table().definition();
    ShownDates dates = new ShownDates(layout);
    Field till = side.apply(layout.till());
    String openEnd = definition.openEnd() == null ? "NULL" : SQL.string(definition.openEnd());
    String text =
        "CASE WHEN %s THEN %s ELSE %s END"
            .formatted(
                sql(dates.isOpen(till)), openEnd, ofDate("", dates.last(till), layout).text());
    return List.of(
        ofDate(definition.startColumn(), side.apply(layout.opened()), layout),
        new Cell(definition.endColumn(), sql(dates.end(till)), text, ColumnType.STRING));
  }

  Cell named(String newName) {
    return new Cell(newName, value, text, type);
  }

  /** This cell, with the prefix put before its name until none of the others has that name. */
  Cell namedApartFrom(List<Cell> others, String prefix) {
    return others.stream().anyMatch(other -> other.name.equalsIgnoreCase(name))
        ? named(prefix + name).namedApartFrom(others, prefix)
        : this;
  }

  /** The value as JSON. Numbers keep every digit. */
  String json() {
    String json =
        switch (type.kind()) {
          case BOOLEAN, INT, BIGINT, DECIMAL -> text;
          case DOUBLE ->
              "CASE WHEN isfinite(%s) THEN %s ELSE '\"' || %s || '\"' END"
                  .formatted(value, text, text);
          case STRING, DATE, TIMESTAMP, BINARY -> "to_json(" + text + ")";
        };
    return "coalesce(" + json + ", 'null')";
  }

  /** An expression for a JSON object with these cells. */
  static String object(List<Cell> cells) {
    Map<String, String> members = new LinkedHashMap<>();
    cells.forEach(cell -> members.put(cell.name(), cell.json()));
    return object(members);
  }

  /** An expression for a JSON object whose members are expressions for JSON. */
  static String object(Map<String, String> members) {
    List<String> parts = new ArrayList<>();
    members.forEach((name, json) ->
        parts.add(
            SQL.string(
                    (parts.isEmpty() ? "{" : ",")
                        + StoredJson.MAPPER.writeValueAsString(name)
                        + ":")
                + ", "
                + json));
    return "concat(" + String.join(", ", parts) + ", '}')";
  }
}
