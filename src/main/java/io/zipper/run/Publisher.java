package io.zipper.run;

import io.zipper.table.Table;
import java.util.concurrent.CompletableFuture;

/** What a run waits for between its commit and its answer. */
public interface Publisher {
  /**
   * Ends once the table's copy, if it has one, holds every commit so far. It fails with a {@link
   * Problem}.
   *
   * @param table as it was lately
   */
  CompletableFuture<Void> publish(Table table);
}
