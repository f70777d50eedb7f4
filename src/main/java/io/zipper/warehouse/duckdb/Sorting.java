package io.zipper.warehouse.duckdb;

import io.zipper.sql.Field;
import io.zipper.sql.Session;
import io.zipper.table.BusinessDate;
import io.zipper.table.ColumnType;
import io.zipper.warehouse.Layout;
import io.zipper.warehouse.Part;
import io.zipper.workbench.Bench;
import java.time.LocalDateTime;

/**
 * Order is the index: DuckDB skips row groups by their least and greatest key. Each load appends
 * rows from all over the key range, so now and then the rows added since the last time are sorted
 * into one run. Older runs are left alone, which keeps the cost with the change.
 */
final class Sorting {
  private static final long RUN_ROWS = 1_000_000;
  private static final int COMMITS_BETWEEN_LOOKS = 5;

  private final Bench bench;
  private final Layout layout;
  private final Storage storage;
  private final String catalogRow;

  Sorting(Bench bench, Layout layout) {
    this.bench = bench;
    this.layout = layout;
    this.storage = new Storage(bench, layout.table().name());
    this.catalogRow = Catalog.where(layout.table().name());
  }

  void run() {
    // Looking costs a scan of one column, which a stream of small writes should not pay each time.
    if (layout.table().size().versions() >= RUN_ROWS
        && layout.table().revision() % COMMITS_BETWEEN_LOOKS == 0) {
      sortTail(Part.OPEN, layout.since());
      sortTail(Part.CLOSED, layout.till());
    }
  }

  /** Notes that everything stored so far is in order. */
  void markSorted() {
    markSorted(Part.OPEN);
    markSorted(Part.CLOSED);
  }

  private void markSorted(Part part) {
    BusinessDate horizon = layout.table().batches().horizon().orElse(BusinessDate.DAWN);
    bench.execute(
        "UPDATE zipper.tables SET "
            + part
            + "_sorted = "
            + bench.dialect().timestamp(horizon.stored())
            + catalogRow);
  }

  private void sortTail(Part part, Field added) {
    LocalDateTime sorted =
        bench.one(
            "SELECT "
                + bench.dialect().text(part + "_sorted", ColumnType.TIMESTAMP)
                + " FROM zipper.tables"
                + catalogRow,
            row -> Session.time(row, 1).orElseThrow());
    String tail =
        " FROM "
            + storage.name(part)
            + " WHERE "
            + added
            + " > "
            + bench.dialect().date(new BusinessDate(sorted), layout.grain());
    if (bench.one("SELECT count(*)" + tail, row -> row.getLong(1)) >= RUN_ROWS) {
      String rows = bench.materialize("tail", "SELECT " + Field.list(layout.fields(part)) + tail);
      bench.execute("DELETE" + tail);
      storage.insert(layout, part, "FROM " + rows);
      markSorted(part);
    }
  }
}
