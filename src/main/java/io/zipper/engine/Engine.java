package io.zipper.engine;

import io.zipper.table.Batches;
import io.zipper.table.BusinessDate;
import io.zipper.table.DateRange;
import io.zipper.table.Table;
import io.zipper.warehouse.Origin;
import io.zipper.warehouse.Part;
import io.zipper.warehouse.Reading;
import org.jspecify.annotations.Nullable;

/** Works out what a {@link Write} does to a table's log and states. */
public final class Engine {
  private Engine() {}

  public static Plan plan(Reading warehouse, Write write) {
    Scope scope = new Scope(warehouse, write.table());
    Batches stored = warehouse.table().batches();
    if (write.batch() != null && stored.horizon().isEmpty()) {
      return new Founding(scope, write).plan();
    }
    return write.batch() != null
            && write.amendment() == null
            && Append.suits(stored, write.mode(), write.dates())
        ? new Append(scope, write).plan()
        : new Rewrite(scope, write).plan();
  }

  /** Plans an import into a table with no history. */
  public static Plan importHistory(Reading warehouse, Write write, @Nullable Spans spans) {
    return spans == null
        ? plan(warehouse, write)
        : new Founding(new Scope(warehouse, write.table()), write).plan(spans);
  }

  /** The number of keys in a date's snapshot. */
  public static long keysOn(Reading warehouse, BusinessDate date) {
    Table table = warehouse.table();
    if (table.batches().horizon().filter(date::isBefore).isEmpty()) {
      return table.size().keys();
    }
    Scope scope = new Scope(warehouse, table);
    return scope.session().count(scope.statesOn(date));
  }

  /** The dates, with the newest event that the log really has before that date. */
  public static Batches withTrueNewestEvent(
      Reading warehouse, Batches batches, BusinessDate before) {
    Scope scope = new Scope(warehouse, warehouse.table());
    if (batches.newestEvent() == null || !scope.layout().isStored()) {
      return batches;
    }
    String events =
        "(SELECT dt FROM %s l WHERE origin = %s AND dt < %s)"
            .formatted(scope.rows(Part.LOG, DateRange.ALL), Origin.EVENT, scope.date(before));
    return batches.withNewestEvent(
        Scope.datesOf(scope.session(), scope.layout().grain(), events)
            .map(DateRange::to)
            .orElse(null));
  }
}
