package io.zipper.sql;

import java.util.List;

/** What a {@link Select} reads. */
sealed interface From {

  /** A name for the steps that are made of it, unless they are given one. */
  String name();

  /** The fields that a star over it gives; none if a star will not do. */
  List<Field> fields();

  /** Its text in a FROM clause, less any alias. The steps that it needs are added to the clause. */
  String render(WithClause with);

  /** A table, or anything else that an engine takes for one. */
  record Stored(String name, String text, List<Field> fields) implements From {
    @Override
    public String render(WithClause with) {
      return text;
    }
  }

  /** An earlier step: the rows of one SELECT, or of several with the same fields. */
  record Step(String name, List<Select> branches, List<Field> fields) implements From {
    @Override
    public String render(WithClause with) {
      return with.nameOf(this);
    }
  }

  /** Two relations, under the aliases l and r. */
  record Join(From left, String keywords, From right, String condition) implements From {
    @Override
    public String name() {
      return left.name();
    }

    @Override
    public List<Field> fields() {
      return List.of();
    }

    @Override
    public String render(WithClause with) {
      return "%s l %s %s r ON %s"
          .formatted(left.render(with), keywords, right.render(with), condition);
    }
  }
}
