package io.zipper.sql;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.Stream;

/**
 * One SELECT. A {@link Relation} adds to it for as long as that keeps its meaning, since each
 * further step costs an engine planning time for every column.
 *
 * @param columns the text of each field, in order
 * @param computed the fields that are no plain column of what it reads
 * @param keywords SELECT or SELECT DISTINCT
 * @param clauses those after WHERE
 */
record Select(
    String keywords,
    Map<Field, String> columns,
    Map<Field, Expr> computed,
    From from,
    List<String> conditions,
    String clauses) {

  private static final String PLAIN = "SELECT";

  /** All of what it reads, unchanged. */
  static Select of(From from) {
    Map<Field, String> columns = new LinkedHashMap<>();
    from.fields().forEach(field -> columns.put(field, field.name()));
    return of(columns, from);
  }

  static Select of(Map<Field, String> columns, From from) {
    return new Select(PLAIN, columns, Map.of(), from, List.of(), "");
  }

  List<Field> fields() {
    return List.copyOf(columns.keySet());
  }

  /** Whether its rows are still those that it reads, one for one or filtered. */
  boolean isOpen() {
    return keywords.equals(PLAIN) && clauses.isEmpty();
  }

  /** Whether it is open, and only picks or renames columns. */
  boolean isPlain() {
    return isOpen() && computed.isEmpty();
  }

  /** Whether it is plain, and a join can read what it reads in its place. */
  boolean isTransparent() {
    return isPlain() && conditions.isEmpty() && !(from instanceof From.Join);
  }

  String column(Field field) {
    String text = columns.get(field);
    if (text == null) {
      throw new IllegalArgumentException(
          "There is no %s of type %s among %s".formatted(field, field.type(), columns.keySet()));
    }
    return text;
  }

  Select with(Map<Field, String> nextColumns, Map<Field, Expr> nextComputed) {
    return new Select(keywords, nextColumns, nextComputed, from, conditions, clauses);
  }

  Select where(String condition) {
    List<String> all = Stream.concat(conditions.stream(), Stream.of(condition)).toList();
    return new Select(keywords, columns, computed, from, all, clauses);
  }

  Select distinct() {
    return new Select("SELECT DISTINCT", columns, computed, from, conditions, clauses);
  }

  Select followedBy(String clause) {
    return new Select(keywords, columns, computed, from, conditions, clauses + " " + clause);
  }

  /**
   * If its fields are only taken by name, their order is free, and a star is quicker to plan. Hive
   * forgets the names of a star that is grouped.
   */
  String render(WithClause with, boolean takenByName) {
    boolean starred =
        takenByName
            && isOpen()
            && !from.fields().isEmpty()
            && from.fields().stream().allMatch(field -> field.name().equals(columns.get(field)));
    Set<Field> covered = starred ? Set.copyOf(from.fields()) : Set.of();
    StringJoiner list = new StringJoiner(", ");
    if (starred) {
      list.add("t.*");
    }
    columns.forEach((field, text) -> {
      if (!covered.contains(field)) {
        list.add(text.equals(field.name()) ? text : text + " AS " + field);
      }
    });
    return "%s %s FROM %s%s%s%s"
        .formatted(
            keywords,
            list,
            from.render(with),
            from instanceof From.Join ? "" : " t",
            conditions.isEmpty() ? "" : " WHERE " + String.join(" AND ", conditions),
            clauses);
  }
}
