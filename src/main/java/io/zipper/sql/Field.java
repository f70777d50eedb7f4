package io.zipper.sql;

import static io.zipper.sql.Sql.allOf;
import static io.zipper.sql.Sql.commas;

import io.zipper.table.Column;
import io.zipper.table.ColumnType;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A column of a relation that Zipper makes. Its name is Zipper's own, and never needs quoting. */
public record Field(String name, ColumnType type) {

  /** The field that stores a user's column. */
  public static Field of(Column column) {
    return new Field("c" + column.id(), column.type());
  }

  /** This field of the relation with that alias. */
  public String in(String alias) {
    return alias + "." + name;
  }

  public Field prefixed(String prefix) {
    return new Field(prefix + name, type);
  }

  /** The fields as a select list. */
  public static String list(List<Field> fields) {
    return commas(fields, Field::name);
  }

  public static String list(String alias, List<Field> fields) {
    return commas(fields, field -> field.in(alias));
  }

  /**
   * A select list of the fields. Each is taken from the alias, unless an expression is given for
   * it.
   */
  public static String select(List<Field> fields, String alias, Map<Field, ?> expressions) {
    return commas(
        fields,
        field ->
            expressions.containsKey(field)
                ? expressions.get(field) + " AS " + field
                : field.in(alias));
  }

  /** The join condition that these fields, which are never NULL, are equal in both relations. */
  public static String match(String left, String right, List<Field> fields) {
    return allOf(fields, field -> field.in(left) + " = " + field.in(right));
  }

  public static List<Field> concat(List<Field> first, List<Field> second) {
    return Stream.concat(first.stream(), second.stream()).toList();
  }

  public static List<Field> concat(List<Field> first, Field... more) {
    return concat(first, List.of(more));
  }

  @Override
  public String toString() {
    return name;
  }
}
