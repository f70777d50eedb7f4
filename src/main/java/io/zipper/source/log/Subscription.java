package io.zipper.source.log;

import io.zipper.table.LoggedTable;
import io.zipper.table.SourceName;
import io.zipper.table.Unlogged;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;

/** One Zipper table's share of a log. */
public interface Subscription {

  /** The source's tables that it follows, as they are at this point of the log. */
  Collection<LoggedTable> tables();

  Optional<LoggedTable> table(SourceName name);

  /** Takes the rows of a table, until its columns change. */
  RowSink rows(SourceName table);

  /** Notes that DDL has changed a table, and with that perhaps its rows. */
  void alter(LoggedTable next, Map<String, String> renames);

  void truncate(SourceName table);

  /** Hears of a table that may be new, and so may be a new shard. */
  void noteCreated(SourceName table);

  /** Notes that the transaction may have changed rows without saying so. */
  void lacks(Unlogged.Cause cause);
}
