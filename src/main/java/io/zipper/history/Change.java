package io.zipper.history;

import io.zipper.sql.Relation;
import io.zipper.table.BusinessDate;
import io.zipper.table.DateRange;
import io.zipper.table.Table;
import java.time.LocalDate;
import java.time.LocalTime;
import java.util.Map;
import java.util.NavigableSet;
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
   * Rows to take out of a part, and rows to put in. None may be read from the stored parts, since a
   * warehouse may compute them while those are half changed.
   *
   * @param clears every stored row goes
   * @param removed with the fields of {@link Layout#identity}
   * @param relabelled entries of the log that stay, by their identity, with a new {@link
   *     Layout#LIVE}
   * @param added with the fields of {@link Layout#fields}
   * @param days every day under which any of these rows is filed
   */
  public record Edit(
      boolean clears,
      @Nullable Relation removed,
      @Nullable Relation relabelled,
      @Nullable Relation added,
      NavigableSet<LocalDate> days) {

    /** The dates that the days span. */
    public DateRange range() {
      return new DateRange(
          BusinessDate.of(days.first()),
          new BusinessDate(days.last().atTime(LocalTime.of(23, 59, 59))));
    }
  }
}
