package io.zipper.sql;

import static io.zipper.sql.SqlText.commas;

import io.zipper.table.Column;
import io.zipper.table.ColumnType;
import java.util.List;
import java.util.stream.Stream;

/** A column of a relation that Zipper makes. Its name is Zipper's own, and never needs quoting. */
public record Field(String name, ColumnType type) implements Expr {

  /** The field that stores a user's column. */
  public static Field of(Column column) {
    return new Field("c" + column.id(), column.type());
  }

  public static Field flag(String name) {
    return new Field(name, ColumnType.BOOLEAN);
  }

  @Override
  public String render(Rendering rendering) {
    return rendering.columns().apply(this);
  }

  /** The fields as a select list. */
  public static String list(List<Field> fields) {
    return commas(fields, Field::name);
  }

  public static List<Field> concat(List<Field> first, List<Field> second, Field... more) {
    return Stream.of(first, second, List.of(more)).flatMap(List::stream).toList();
  }

  public static List<Field> concat(List<Field> first, Field... more) {
    return concat(first, List.of(more));
  }

  @Override
  public String toString() {
    return name;
  }
}
