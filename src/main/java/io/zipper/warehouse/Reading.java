package io.zipper.warehouse;

import io.zipper.history.StoredTable;
import io.zipper.local.LocalSession;
import io.zipper.sql.Relation;

/** One table as of one commit. Later commits do not show, however long the reading lasts. */
public interface Reading extends StoredTable, AutoCloseable {

  /** The local engine, which may also be the table's {@link #session}. */
  LocalSession local();

  /** The same rows in the local engine, in any order. */
  Relation toLocal(Relation rows);

  /** The same rows in the table's session. */
  Relation toWarehouse(Relation rows);

  /** Whether other tables of this warehouse can be a source, read by {@link #session}. */
  boolean servesAsSource();

  @Override
  void close();
}
