package io.zipper.query;

import static io.zipper.sql.Sql.fill;

import io.zipper.local.DuckDbDialect;
import io.zipper.sql.Dialect;
import io.zipper.sql.Field;
import io.zipper.table.Column;
import io.zipper.table.ColumnType;
import io.zipper.table.Definition;
import io.zipper.table.StoredJson;
import io.zipper.table.Timeline;
import io.zipper.warehouse.Layout;
import io.zipper.warehouse.Versions;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * A column of an answer, as expressions that the local engine evaluates.
 *
 * @param value for formats that have types
 * @param text its one spelling, for those that do not
 * @param type tells how JSON and spreadsheets write that text
 */
record Cell(String name, String value, String text, ColumnType type) {
  private static final Dialect SQL = DuckDbDialect.INSTANCE;

  static Cell of(String name, Field field) {
    return new Cell(name, field.name(), SQL.text(field.name(), field.type()), field.type());
  }

  static Cell of(Column column) {
    return of(column.name(), Field.of(column));
  }

  /** A stored date, spelled as {@link Timeline#format} does. */
  static Cell ofDate(String name, String date, Layout layout) {
    Timeline timeline = layout.table().timeline();
    String wall = new Versions(layout, SQL).wall(date);
    String text = SQL.text(wall, timeline.grain().type());
    if (!timeline.isDaily() && !timeline.zone().getRules().isFixedOffset()) {
      // The wall time is a repeat if the offset of a day earlier gives another instant for it.
      String dayBefore = "(" + date + " - INTERVAL 1 DAY)";
      String first =
          "(" + wall + " - (" + SQL.toWall(dayBefore, timeline.zone()) + " - " + dayBefore + "))";
      text =
          fill(
              """
              ({text} || CASE WHEN {first} < {date} AND {firstWall} = {wall}
                              THEN replace(printf('%s%02d:%02d', CASE WHEN {wall} < {date} THEN '-' ELSE '+' END,
                                                  abs({minutes}) // 60, abs({minutes}) % 60), '+00:00', 'Z') ELSE '' END)\
              """,
              "text",
              text,
              "first",
              first,
              "date",
              date,
              "firstWall",
              SQL.toWall(first, timeline.zone()),
              "wall",
              wall,
              "minutes",
              "date_diff('minute', " + date + ", " + wall + ")");
    }
    return new Cell(name, wall, text, timeline.grain().type());
  }

  /** The start and the end of a version whose fields have this prefix. */
  static List<Cell> ofInterval(String prefix, Layout layout) {
    Definition definition = layout.table().definition();
    Versions versions = new Versions(layout, SQL);
    String till = prefix + "till";
    String openEnd = definition.openEnd() == null ? "NULL" : SQL.string(definition.openEnd());
    String text =
        "CASE WHEN "
            + versions.isOpen(till)
            + " THEN "
            + openEnd
            + " ELSE "
            + ofDate("", versions.lastShown(till), layout).text()
            + " END";
    return List.of(
        ofDate(definition.startColumn(), prefix + "opened", layout),
        new Cell(definition.endColumn(), versions.shownEnd(till), text, ColumnType.STRING));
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
    members.forEach(
        (name, json) ->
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
