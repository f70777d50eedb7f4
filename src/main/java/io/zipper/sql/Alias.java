package io.zipper.sql;

import static io.zipper.sql.Sql.all;

import java.util.List;

/** Tells the fields of a joined relation from the row's own, by a prefix to their names. */
public record Alias(String name) {

  public Field of(Field field) {
    return new Field(name + "_" + field.name(), field.type());
  }

  public List<Field> of(List<Field> fields) {
    return fields.stream().map(this::of).toList();
  }

  /** The join condition that these fields, which are never NULL, equal the row's own. */
  public Expr matches(List<Field> fields) {
    return all(fields, field -> field.eq(of(field)));
  }

  /** Whether each of the fields is the same as the row's own, NULLs included. */
  public Expr agrees(List<Field> fields) {
    return all(fields, field -> field.same(of(field)));
  }
}
