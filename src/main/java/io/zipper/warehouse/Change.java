package io.zipper.warehouse;

import io.zipper.table.BusinessDate;
import io.zipper.table.DateRange;
import io.zipper.table.Table;
import java.time.LocalDate;
import java.time.LocalTime;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * All that one commit does.
 *
 * @param table the table as it will be
 * @param edits by part; a part without one stays as it is
 */
public record Change(Table table, Map<Part, Edit> edits) {

  /** A change to the table's description alone. Stored rows follow its new columns and types. */
  public static Change of(Table table) {
    return new Change(table, Map.of());
  }

  /**
   * Rows to take out of a part, and rows to put in. No query may read the stored parts, since a
   * warehouse may run it while they are half changed.
   *
   * @param clears every stored row goes
   * @param removed a query with the fields of {@link Layout#identity}
   * @param overtaken a query for keys and dates whose stored log entries stay, but are no longer
   *     live
   * @param added a query with the fields of {@link Layout#fields}, in that order
   * @param days every day under which any of these rows is filed
   */
  public record Edit(
      boolean clears,
      @Nullable String removed,
      @Nullable String overtaken,
      @Nullable String added,
      NavigableSet<LocalDate> days) {

    /** An edit whose rows are all filed under one date. */
    public static Edit on(BusinessDate date, @Nullable String removed, @Nullable String added) {
      return new Edit(false, removed, null, added, new TreeSet<>(Set.of(date.day())));
    }

    public Edit overtaking(String keysAndDates) {
      return new Edit(clears, removed, keysAndDates, added, days);
    }

    /** The dates that the days span. */
    public DateRange range() {
      return new DateRange(
          BusinessDate.of(days.first()),
          new BusinessDate(days.last().atTime(LocalTime.of(23, 59, 59))));
    }
  }
}
