package io.zipper.warehouse.duckdb;

import io.zipper.history.Layout;
import io.zipper.history.Part;
import io.zipper.local.LocalSession;
import io.zipper.sql.Expr;
import io.zipper.sql.Rendering;
import io.zipper.sql.Row;
import io.zipper.table.BusinessDate;
import io.zipper.table.ColumnType;
import io.zipper.table.Table;
import java.time.LocalDateTime;

/**
 * Order is the index: DuckDB skips row groups by their least and greatest key. Each load appends
 * rows from all over the key range, so now and then they are sorted. The open states are written
 * anew, without the gaps that every load must scan. Of the closed ones only the latest are sorted,
 * into a run of their own, which keeps the cost with the change.
 */
final class Sorting {
  /** Rows enough for a run. A commit that adds this many has sorted them itself. */
  static final long RUN_ROWS = 1_000_000;

  /** Fewer rows than this share a row group, within which order is of no use. */
  static final long ROW_GROUP_ROWS = 122_880;

  // Each changed state pays for the rewriting of this many open ones.
  private static final int KEYS_PER_CHANGE = 3;

  private final LocalSession local;
  private final Layout layout;
  private final Storage storage;
  private final String catalogRow;

  Sorting(LocalSession local, Layout layout) {
    this.local = local;
    this.layout = layout;
    this.storage = new Storage(local, layout.table().name());
    this.catalogRow = Catalog.where(layout.table().name());
  }

  /** The number of new states after which a sort is worth its while. */
  static long dueAfter(Table table) {
    return Math.max(RUN_ROWS, table.size().keys() / KEYS_PER_CHANGE);
  }

  void run() {
    local.expectColumns(layout.table().columns().size());
    storage.rewrite(layout, Part.OPEN);
    Expr inTail = inTail();
    String tail =
        " FROM %s WHERE %s"
            .formatted(storage.name(Part.CLOSED), Rendering.byName(local.dialect(), inTail));
    long lastRow = local.one("SELECT max(rowid)" + tail, row -> row.getLong(1));
    storage.insert(layout, Part.CLOSED, storage.rows(layout, Part.CLOSED).where(inTail), true);
    // New rows have higher numbers than any that is stored.
    local.execute("DELETE" + tail + " AND rowid <= " + lastRow);
    markSorted();
  }

  /** The states that have ended since the last sort. */
  long tailRows() {
    return storage.rows(layout, Part.CLOSED).where(inTail()).count();
  }

  /** Notes that everything stored so far is in order. */
  void markSorted() {
    BusinessDate horizon = layout.table().batches().horizon().orElse(BusinessDate.DAWN);
    local.execute(
        "UPDATE zipper.tables SET closed_sorted = "
            + local.dialect().timestamp(horizon.stored())
            + catalogRow);
  }

  private Expr inTail() {
    LocalDateTime sorted =
        local.one(
            "SELECT "
                + local.dialect().text("closed_sorted", ColumnType.TIMESTAMP)
                + " FROM zipper.tables"
                + catalogRow,
            row -> Row.parseTime(row.getString(1)));
    return layout.till().gt(layout.date(new BusinessDate(sorted)));
  }
}
