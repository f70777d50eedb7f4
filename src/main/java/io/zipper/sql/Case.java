package io.zipper.sql;

import static io.zipper.sql.Sql.FALSE;
import static java.util.stream.Collectors.joining;

import io.zipper.table.ColumnType;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The value of the first branch whose condition holds. */
public final class Case implements Expr {

  private final ColumnType type;
  private final List<Map.Entry<Expr, Expr>> branches;
  private final @Nullable Expr fallback;

  Case(ColumnType type, List<Map.Entry<Expr, Expr>> branches, @Nullable Expr fallback) {
    this.type = type;
    this.branches = branches;
    this.fallback = fallback;
  }

  public Case when(Expr condition, Expr value) {
    Operators.requireCondition(condition);
    Operators.requireAlike(this, value);
    return condition.equals(FALSE)
        ? this
        : new Case(
            type,
            Stream.concat(branches.stream(), Stream.of(Map.entry(condition, value))).toList(),
            null);
  }

  public Expr otherwise(Expr value) {
    Operators.requireAlike(this, value);
    return branches.isEmpty() ? value : new Case(type, branches, value);
  }

  @Override
  public ColumnType type() {
    return type;
  }

  @Override
  public String render(Rendering in) {
    if (branches.isEmpty()) {
      return in.dialect().nullOf(type);
    }
    return branches.stream()
        .map(branch ->
            " WHEN " + branch.getKey().render(in) + " THEN " + branch.getValue().render(in))
        .collect(
            joining("", "CASE", (fallback == null ? "" : " ELSE " + fallback.render(in)) + " END"));
  }
}
