package io.zipper.warehouse;

import static io.zipper.sql.Sql.commas;
import static io.zipper.sql.Sql.fill;

import io.zipper.sql.Dialect;
import io.zipper.sql.Field;
import io.zipper.table.BusinessDate;
import io.zipper.table.ColumnType;
import io.zipper.table.DateRange;
import io.zipper.table.Definition;
import io.zipper.table.Grain;
import java.time.LocalDate;
import java.time.format.DateTimeParseException;
import java.util.List;

/** Versions as SQL, made from stored states. Queries and the warehouse's views both start here. */
public final class Versions {
  private final Layout layout;
  private final Dialect sql;

  public Versions(Layout layout, Dialect sql) {
    this.layout = layout;
    this.sql = sql;
  }

  /** The fields of a version: the table's columns in their order, then its start and its end. */
  public List<Field> fields() {
    return Field.concat(
        layout.table().columns().stream().map(Field::of).toList(), layout.opened(), layout.till());
  }

  /**
   * A relation of the versions that end after a date. It reads no closed row that ended earlier.
   */
  public String endingAfter(Reading reading, BusinessDate date) {
    String open = reading.rowsByName(layout, Part.OPEN, DateRange.ALL);
    return layout.table().batches().horizon().filter(date::isBefore).isEmpty()
        ? "(" + open(open) + ")"
        : "("
            + all(
                open,
                reading.rowsByName(
                    layout,
                    Part.CLOSED,
                    DateRange.onwards(
                        date.equals(BusinessDate.DAWN)
                            ? date
                            : layout.table().timeline().next(date))))
            + ")";
  }

  /** A query for the open versions. */
  public String open(String open) {
    return fill(
        "SELECT {columns} FROM {open} o WHERE NOT o.gone", "columns", columns("o"), "open", open);
  }

  /** A query for the open versions and the closed ones. */
  public String all(String open, String closed) {
    boolean needsLatest = !layout.overwritten().isEmpty() || !layout.originals().isEmpty();
    return fill(
        "{open} UNION ALL SELECT {columns} FROM {closed} s {latest} WHERE s.closes AND NOT s.gone",
        "open",
        open(open),
        "columns",
        columns("s"),
        "closed",
        closed,
        "latest",
        needsLatest ? "JOIN " + open + " o ON " + Field.match("s", "o", layout.keys()) : "");
  }

  private String columns(String state) {
    return commas(
        fields(),
        field -> {
          Field stored = layout.originals().contains(field) ? Layout.first(field) : field;
          boolean latest =
              layout.originals().contains(field) || layout.overwritten().contains(field);
          return stored.in(latest ? "o" : state) + (stored.equals(field) ? "" : " AS " + field);
        });
  }

  /** A select list that shows a version under the user's names, in the table's interval style. */
  public String shown() {
    Definition definition = layout.table().definition();
    return commas(
            layout.table().columns(),
            column -> Field.of(column) + " AS " + sql.quote(column.name()))
        + ", "
        + wall("opened")
        + " AS "
        + sql.quote(definition.startColumn())
        + ", "
        + shownEnd("till")
        + " AS "
        + sql.quote(definition.endColumn());
  }

  /** A stored date as wall time in the table's zone. */
  public String wall(String date) {
    return layout.grain() == Grain.DAY
        ? date
        : sql.toWall(date, layout.table().definition().zone());
  }

  /** The stored date that is shown as the end of a closed version. */
  public String lastShown(String till) {
    return layout.table().definition().intervals() == Definition.Intervals.CLOSED
        ? sql.shift(till, layout.grain(), -1)
        : till;
  }

  public String isOpen(String till) {
    return till + " = " + sql.date(BusinessDate.OPEN, layout.grain());
  }

  /** A version's end as the table shows it: a date, or text if the open end is no date. */
  public String shownEnd(String till) {
    String openEnd = layout.table().definition().openEnd();
    String closed = wall(lastShown(till));
    ColumnType type = layout.grain().type();
    String open;
    if (openEnd == null) {
      open = sql.nullOf(type);
    } else if (isDate(openEnd)) {
      open = sql.cast(sql.string(openEnd), type);
    } else {
      open = sql.string(openEnd);
      closed = sql.text(closed, type);
    }
    return "CASE WHEN " + isOpen(till) + " THEN " + open + " ELSE " + closed + " END";
  }

  private static boolean isDate(String text) {
    try {
      return LocalDate.parse(text).getYear() <= BusinessDate.OPEN.day().getYear();
    } catch (DateTimeParseException e) {
      return false;
    }
  }
}
