package io.zipper.warehouse;

import io.zipper.history.Change;
import io.zipper.table.TableName;
import java.util.List;

/** Readings of some tables that may end in one commit. Closing it without one leaves no trace. */
public interface Transaction extends AutoCloseable {

  /** One of its tables. The reading ends with the transaction. */
  Reading table(TableName name);

  /**
   * Commits a change to each of some of its tables, with its {@link ChangeSets change set}. Readers
   * see all of them or none, and once this returns they survive a crash. If it throws, only {@link
   * Warehouse#find} can tell whether the commit took place.
   */
  void commit(List<Change> changes);

  @Override
  void close();
}
