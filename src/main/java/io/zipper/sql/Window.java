package io.zipper.sql;

import static io.zipper.sql.Sql.function;
import static io.zipper.sql.SqlText.commas;

import io.zipper.table.ColumnType;
import java.util.List;

/** The rows around a row: those of its partition, in some order. */
public final class Window {

  private final List<Field> partition;
  private final List<Field> order;
  private final String direction;
  private final String frame;

  private Window(List<Field> partition, List<Field> order, String direction, String frame) {
    this.partition = partition;
    this.order = order;
    this.direction = direction;
    this.frame = frame;
  }

  public static Window per(List<Field> partition) {
    return new Window(partition, List.of(), "", "");
  }

  public Window ascending(List<Field> fields) {
    return new Window(partition, fields, "", frame);
  }

  public Window descending(List<Field> fields) {
    return new Window(partition, fields, " DESC", frame);
  }

  /** Engines differ in where they put NULL. */
  public Window nullsLast() {
    return new Window(partition, order, direction + " NULLS LAST", frame);
  }

  /** Only the row and those before it. */
  public Window soFar() {
    return new Window(
        partition, order, direction, " ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW");
  }

  /** Only the rows after it. */
  public Window later() {
    return new Window(
        partition, order, direction, " ROWS BETWEEN 1 FOLLOWING AND UNBOUNDED FOLLOWING");
  }

  public Expr previous(Expr value) {
    return over(function("lag", value.type(), List.of(value)));
  }

  public Expr next(Expr value) {
    return over(function("lead", value.type(), List.of(value)));
  }

  /** The row's place, from one. */
  public Expr place() {
    return over(function("row_number", ColumnType.BIGINT, List.of()));
  }

  public Expr firstNonNull(Expr value) {
    return over(value.map(value.type(), Dialect::firstNonNull));
  }

  public Expr over(Expr aggregate) {
    return Operators.atom(
        aggregate.type(),
        in ->
            "%s OVER (%s%s%s)"
                .formatted(
                    aggregate.render(in),
                    partition.isEmpty() ? "" : "PARTITION BY " + in.list(partition),
                    order.isEmpty()
                        ? ""
                        : " ORDER BY " + commas(order, field -> field.render(in) + direction),
                    frame));
  }
}
