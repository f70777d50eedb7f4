package io.zipper.run;

import io.zipper.table.Table;
import java.util.concurrent.CompletableFuture;

/**
 * The part of a run that concerns its table's copy. It goes on outside the table's turn, so that a
 * slow target holds up no other run.
 */
public interface Publisher {
  /**
   * Ends once the table's copy, if it has one, holds every commit so far. It fails with a {@link
   * Problem}.
   *
   * @param table as it was lately
   */
  CompletableFuture<Void> publish(Table table);

  /** Ends once the table's copy, if it has one, has been found to agree with it. */
  CompletableFuture<Void> verify(Table table);
}
