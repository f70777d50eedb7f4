package io.zipper.source.log;

import io.zipper.sql.Cancellation;
import io.zipper.table.Definition;
import io.zipper.table.LogPosition;
import io.zipper.table.LoggedTable;
import io.zipper.table.SourceName;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * One database's log of changes. Any thread may call it. A failure is a {@link Problem}, and one
 * that an operator must mend has the statement that does so.
 */
public interface SourceLog extends AutoCloseable {

  /**
   * The log's end. Whatever comes after it was committed at that time or later, by the source's
   * clock.
   */
  record End(LogPosition position, Instant time) {}

  /**
   * Refuses a table that cannot be followed, or not without harm to the source. It changes nothing.
   */
  void check(Definition definition);

  /**
   * The definition's tables as they are now. It refuses one whose changes the log would not tell
   * whole.
   */
  List<LoggedTable> describe(Definition definition);

  /**
   * The present end of the log.
   *
   * @param exact it is past every commit so far, even at the cost of a write to the log
   */
  End end(boolean exact);

  /**
   * A position such that every view which begins from now on has all earlier changes to these
   * tables.
   */
  LogPosition settle(List<SourceName> tables, Cancellation cancellation);

  /** Whether every transaction before the second position is also before the first. */
  boolean covers(LogPosition position, LogPosition other);

  /** Why the log cannot be read on from there, if it cannot. */
  Optional<String> whyExpired(LogPosition position);

  /** Delivers each transaction after the position, whole and in order. It ends only by throwing. */
  void read(LogPosition from, Subscribers subscribers, Cancellation cancellation);

  /** What the source keeps for this reader, if it is of a kind that does. */
  default Optional<Retention> retention() {
    return Optional.empty();
  }

  /** Changes with any DDL on followed tables that the log does not hold. It is cheap to ask for. */
  default String catalogVersion(boolean withNewTables) {
    return "";
  }

  /** Hangs up. The next call connects again. */
  @Override
  void close();

  /** A log that holds only the tables it is told to, and keeps them until it is told to stop. */
  interface Retention {
    void add(Definition definition, Cancellation cancellation);

    /** Takes all other tables out. */
    void keepOnly(List<Definition> definitions);

    /** Nothing before the position will be asked for again. */
    void confirm(LogPosition position);

    /** Leaves nothing behind in the source. */
    void drop();
  }
}
