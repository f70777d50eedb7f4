package io.zipper.warehouse.duckdb;

import io.zipper.table.TableName;
import io.zipper.workbench.Workbench;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;

/** Counts the states that each table gains, and sorts it when they are many. */
final class Tidying {
  private final Workbench workbench;
  private final Map<TableName, Long> unsorted = new ConcurrentHashMap<>();

  /** The tables whose unsorted states from before the service started have been counted. */
  private final Set<TableName> counted = ConcurrentHashMap.newKeySet();

  private final AtomicBoolean wroteMuch = new AtomicBoolean();

  Tidying(Workbench workbench) {
    this.workbench = workbench;
  }

  void noteStates(TableName table, long added) {
    if (added >= Sorting.RUN_ROWS) {
      wroteMuch.set(true);
    } else {
      unsorted.merge(table, added, Long::sum);
    }
  }

  /**
   * Tidies the table, given a way to work on it in one transaction. Mostly there is nothing to do.
   */
  void tidy(TableName table, Consumer<Consumer<Sorting>> transaction) {
    if (counted.add(table)) {
      transaction.accept(sorting -> unsorted.merge(table, sorting.tailRows(), Math::max));
    }
    long states = unsorted.getOrDefault(table, 0L);
    if (states >= Sorting.RUN_ROWS) {
      transaction.accept(
          sorting -> {
            if (sorting.isDue(states)) {
              unsorted.remove(table);
              sorting.run();
              wroteMuch.set(true);
            }
          });
    }
    if (wroteMuch.getAndSet(false)) {
      workbench.reload();
    }
  }
}
