package io.zipper.warehouse.duckdb;

import static io.zipper.support.Rows.D1;
import static io.zipper.support.Rows.D2;
import static io.zipper.support.Rows.D3;
import static io.zipper.support.Rows.many;
import static org.assertj.core.api.Assertions.assertThat;

import io.zipper.history.Layout;
import io.zipper.history.Part;
import io.zipper.local.LocalEngine;
import io.zipper.local.LocalSession;
import io.zipper.sql.Cancellation;
import io.zipper.support.TestTable;
import io.zipper.support.Zipper;
import io.zipper.table.DateRange;
import io.zipper.table.TableName;
import io.zipper.warehouse.Reading;
import io.zipper.warehouse.Warehouse;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Sorting and reloading move rows about, and change no answer. */
class SortingTest {

  @Test
  void aSortKeepsTheHistoryTheViewsAndAReadingThatBeganBeforeIt() {
    try (Zipper zipper = Zipper.start()) {
      TestTable table = zipper.api().table();
      table.full(D1, many(50, "A")).ok();
      table.incremental(D2, many(20, "B")).ok();
      List<String> before = table.spans("id", "v");
      LocalEngine localEngine = zipper.context().getBean(LocalEngine.class);
      Warehouse warehouse = zipper.context().getBean(Warehouse.class);

      try (Reading reading = warehouse.read(new TableName(table.name()), new Cancellation());
          LocalSession bench = localEngine.open(new Cancellation())) {
        Layout layout = new Layout(reading.table());
        Sorting sorting = new Sorting(bench, layout);
        assertThat(sorting.tailRows()).isEqualTo(20);
        bench.execute("BEGIN");
        sorting.run();
        bench.execute("COMMIT");
        localEngine.reload();

        assertThat(sorting.tailRows()).isZero();
        assertThat(bench.list("SELECT id FROM " + table.name() + "_current", row -> row.getInt(1)))
            .hasSize(50)
            .isSorted();
        assertThat(reading.rows(layout, Part.OPEN, DateRange.ALL).count()).isEqualTo(50);
      }
      localEngine.reload();

      assertThat(localEngine.logBytes()).isZero();
      assertThat(table.spans("id", "v")).isEqualTo(before);
      assertThat(table.incremental(D3, many(30, "B")).counts()).isEqualTo("0 10 0 20");
      table.post("verify").ok();
    }
  }
}
