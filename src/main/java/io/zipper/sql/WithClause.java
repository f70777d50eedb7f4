package io.zipper.sql;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;

/** The named steps of one statement, each after those that it reads. */
final class WithClause {

  private final Dialect dialect;
  private final IdentityHashMap<From.Step, String> names = new IdentityHashMap<>();
  private final List<String> steps = new ArrayList<>();

  WithClause(Dialect dialect) {
    this.dialect = dialect;
  }

  String nameOf(From.Step step) {
    String name = names.get(step);
    if (name == null) {
      String query =
          step.branches().stream()
              .map(branch -> branch.render(this, step.branches().size() == 1))
              .collect(joining("\n  UNION ALL "));
      // The number keeps it apart from other steps, and from reserved words.
      name = step.name() + "_" + (steps.size() + 1);
      names.put(step, name);
      steps.add(dialect.step(name, query));
    }
    return name;
  }

  /** The clause, and then the statement that reads its steps. */
  String before(String statement) {
    return steps.isEmpty() ? statement : "WITH " + String.join(",\n", steps) + "\n" + statement;
  }
}
