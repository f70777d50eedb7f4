package io.zipper.source.log.mysql;

import io.zipper.source.log.HeldEvents;
import io.zipper.table.LogPosition;
import io.zipper.table.SourceName;
import java.time.Instant;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Looks through a stretch of the binlog for a statement that redefines one table. */
final class DdlSearch implements BinlogTransactions.Receiver {
  private final SourceName table;
  private final UnaryOperator<SourceName> fold;
  private boolean hasFound;

  DdlSearch(SourceName table, UnaryOperator<SourceName> fold) {
    this.table = table;
    this.fold = fold;
  }

  boolean hasFound() {
    return hasFound;
  }

  @Override
  public boolean wants(SourceName other) {
    return false;
  }

  @Override
  public void commit(Instant time, LogPosition end, @Nullable HeldEvents events) {
    if (events != null) {
      events.forEach(bytes -> {
        BinlogEvent.Query query = new BinlogEvent(bytes).query();
        hasFound |=
            LoggedStatement.parse(query.sql(), query.database(), fold).stream()
                .anyMatch(statement -> statement.redefines(table));
      });
    }
  }

  @Override
  public void pass(LogPosition position) {}
}
