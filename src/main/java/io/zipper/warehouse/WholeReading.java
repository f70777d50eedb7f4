package io.zipper.warehouse;

import io.zipper.local.LocalSession;
import io.zipper.table.TableName;
import java.util.List;

/** All tables as of one moment, with their {@link Views} in the local engine. */
public interface WholeReading extends AutoCloseable {
  LocalSession local();

  List<TableName> names();

  /** One of the tables. The reading ends with this one. */
  Reading table(TableName name);

  @Override
  void close();
}
