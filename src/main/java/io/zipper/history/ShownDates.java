package io.zipper.history;

import static io.zipper.sql.Sql.nullOf;
import static io.zipper.sql.Sql.string;
import static io.zipper.sql.Sql.when;

import io.zipper.sql.Expr;
import io.zipper.table.BusinessDate;
import io.zipper.table.Definition;
import io.zipper.table.Grain;
import java.time.LocalDate;
import java.time.format.DateTimeParseException;

/** Stored dates as a table's definition has them shown: in its zone and its style of interval. */
public record ShownDates(Layout layout) {

  /** A stored date as wall time in the table's zone. */
  public Expr wall(Expr date) {
    return layout.grain() == Grain.DAY
        ? date
        : date.map(date.type(), (sql, utc) -> sql.toWall(utc, definition().zone()));
  }

  /** The stored date that is shown as the end of a closed version. */
  public Expr last(Expr till) {
    return definition().intervals() == Definition.Intervals.CLOSED
        ? till.map(till.type(), (sql, date) -> sql.shift(date, layout.grain(), -1))
        : till;
  }

  public Expr isOpen(Expr till) {
    return till.eq(layout.date(BusinessDate.OPEN));
  }

  /** A version's end: a date, or text if the open end is no date. */
  public Expr end(Expr till) {
    String openEnd = definition().openEnd();
    Expr closed = wall(last(till));
    if (openEnd != null && !isDate(openEnd)) {
      return when(isOpen(till), string(openEnd)).otherwise(closed.text());
    }
    Expr open = openEnd == null ? nullOf(till.type()) : string(openEnd).cast(till.type());
    return when(isOpen(till), open).otherwise(closed);
  }

  private Definition definition() {
    return layout.table().definition();
  }

  private static boolean isDate(String text) {
    try {
      return LocalDate.parse(text).getYear() <= BusinessDate.OPEN.day().getYear();
    } catch (DateTimeParseException e) {
      return false;
    }
  }
}
