package io.zipper.warehouse.duckdb;

import io.zipper.table.Table;
import io.zipper.table.TableName;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;

/** Counts the states that each table gains, and sorts it when they are many. */
final class Tidying {
  // Few rows can be much, if they are long.
  private static final long MUCH_BYTES = 256 << 20;

  private final Map<TableName, Long> unsorted = new ConcurrentHashMap<>();

  /**
   * When each table's sort is due. It lacks those whose states from before the start are uncounted.
   */
  private final Map<TableName, Long> dueAfter = new ConcurrentHashMap<>();

  private final AtomicBoolean wroteMuch = new AtomicBoolean();
  private final AtomicLong lastLogBytes = new AtomicLong();

  void noteStates(Table table, long added) {
    dueAfter.replace(table.name(), Sorting.dueAfter(table));
    if (added >= Sorting.RUN_ROWS) {
      wroteMuch.set(true);
    } else {
      unsorted.merge(table.name(), added, Long::sum);
    }
  }

  /** Whether {@link #sortIfDue} might have work. Mostly it has none. */
  boolean mayBeDue(TableName table) {
    return unsorted.getOrDefault(table, 0L) >= dueAfter.getOrDefault(table, 0L);
  }

  void sortIfDue(Table table, Sorting sorting) {
    TableName name = table.name();
    if (dueAfter.put(name, Sorting.dueAfter(table)) == null) {
      unsorted.merge(name, sorting.tailRows(), Math::max);
    }
    if (mayBeDue(name)) {
      unsorted.remove(name);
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
