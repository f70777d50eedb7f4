package io.zipper.sql;

import io.zipper.table.ColumnType;
import java.time.LocalDateTime;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;

/** Literals, conditions and aggregates. A value enters a statement only as a literal made here. */
public final class Sql {

  public static final Expr TRUE = constant(ColumnType.BOOLEAN, sql -> "TRUE");
  public static final Expr FALSE = constant(ColumnType.BOOLEAN, sql -> "FALSE");

  private Sql() {}

  public static Expr constant(ColumnType type, Function<Dialect, String> spelling) {
    return new Operators.Constant(type, spelling);
  }

  public static Expr nullOf(ColumnType type) {
    return constant(type, sql -> sql.nullOf(type));
  }

  public static Expr bool(boolean value) {
    return value ? TRUE : FALSE;
  }

  public static Expr integer(int value) {
    return constant(ColumnType.INT, sql -> Integer.toString(value));
  }

  public static Expr bigint(long value) {
    return constant(ColumnType.BIGINT, sql -> sql.cast(Long.toString(value), ColumnType.BIGINT));
  }

  public static Expr string(String value) {
    return constant(ColumnType.STRING, sql -> sql.string(value));
  }

  public static Expr timestamp(LocalDateTime wall) {
    return constant(ColumnType.TIMESTAMP, sql -> sql.timestamp(wall));
  }

  /** An expression that a source's reader has already spelled, over columns that only it knows. */
  public static Expr verbatim(ColumnType type, String text) {
    return Operators.atom(type, in -> "(" + text + ")");
  }

  /** A function that every engine has under that name. */
  public static Expr function(String name, ColumnType type, List<? extends Expr> arguments) {
    return Operators.atom(type, in -> name + "(" + in.list(arguments) + ")");
  }

  public static Expr all(List<Expr> conditions) {
    return Operators.junction(conditions, TRUE, FALSE);
  }

  public static <T> Expr all(Collection<T> items, Function<T, Expr> condition) {
    return all(items.stream().map(condition).toList());
  }

  public static Expr any(List<Expr> conditions) {
    return Operators.junction(conditions, FALSE, TRUE);
  }

  public static <T> Expr any(Collection<T> items, Function<T, Expr> condition) {
    return any(items.stream().map(condition).toList());
  }

  public static Expr not(Expr condition) {
    Operators.requireCondition(condition);
    if (condition.equals(TRUE) || condition.equals(FALSE)) {
      return bool(condition.equals(FALSE));
    }
    return Operators.compound(ColumnType.BOOLEAN, in -> "NOT " + in.operand(condition));
  }

  /** The value where the condition holds, and NULL elsewhere unless more is said. */
  public static Case when(Expr condition, Expr value) {
    return new Case(value.type(), List.of(), null).when(condition, value);
  }

  public static Expr countRows() {
    return Operators.atom(ColumnType.BIGINT, in -> "count(*)");
  }

  /** The number of rows that meet the condition, or NULL when there are no rows at all. */
  public static Expr countIf(Expr condition) {
    return sum(when(condition, integer(1)).otherwise(integer(0)));
  }

  public static Expr sum(Expr value) {
    return function("sum", ColumnType.BIGINT, List.of(value));
  }

  public static Expr min(Expr value) {
    return function("min", value.type(), List.of(value));
  }

  public static Expr max(Expr value) {
    return function("max", value.type(), List.of(value));
  }
}
