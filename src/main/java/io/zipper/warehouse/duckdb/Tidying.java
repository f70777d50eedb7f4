package io.zipper.warehouse.duckdb;

import io.zipper.table.TableName;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;

/** Counts the states that each table gains, and sorts it when they are many. */
final class Tidying {
  // Few rows can be much, if they are long.
  private static final long MUCH_BYTES = 256 << 20;

  private final Map<TableName, Long> unsorted = new ConcurrentHashMap<>();

  /** The tables whose unsorted states from before the service started have been counted. */
  private final Set<TableName> counted = ConcurrentHashMap.newKeySet();

  private final AtomicBoolean wroteMuch = new AtomicBoolean();
  private final AtomicLong lastLogBytes = new AtomicLong();

  void noteStates(TableName table, long added) {
    if (added >= Sorting.RUN_ROWS) {
      wroteMuch.set(true);
    } else {
      unsorted.merge(table, added, Long::sum);
    }
  }

  /** Whether {@link #sortIfDue} might have work. Mostly it has none. */
  boolean mayBeDue(TableName table) {
    return !counted.contains(table) || unsorted.getOrDefault(table, 0L) >= Sorting.RUN_ROWS;
  }

  void sortIfDue(TableName table, Sorting sorting) {
    if (counted.add(table)) {
      unsorted.merge(table, sorting.tailRows(), Math::max);
    }
    if (sorting.isDue(unsorted.getOrDefault(table, 0L))) {
      unsorted.remove(table);
      sorting.run();
      wroteMuch.set(true);
    }
  }

  /**
   * Whether enough was written for a reload to pay, given the write-ahead log's size. It says so
   * once.
   */
  boolean takeReload(long logBytes) {
    boolean pays = wroteMuch.getAndSet(false) || logBytes - lastLogBytes.get() > MUCH_BYTES;
    // A reload empties the log.
    lastLogBytes.set(pays ? 0 : logBytes);
    return pays;
  }
}
