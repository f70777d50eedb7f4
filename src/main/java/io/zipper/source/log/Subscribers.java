package io.zipper.source.log;

import io.zipper.table.LogPosition;
import io.zipper.table.SourceName;
import java.time.Instant;
import java.util.function.Consumer;

/** Those to whom a reader delivers one log's transactions. Only the reader's thread calls them. */
public interface Subscribers {

  /** Whether any of them follows the table, or one that its changes may cascade to. */
  boolean want(SourceName table);

  /** Whether the reader should wait, because so much is yet to be committed. */
  boolean areBehind();

  /** Notes a position up to which there is nothing more to deliver. */
  void pass(LogPosition position);

  /** Delivers one transaction, whose changes go to {@link #each} and {@link #all} meanwhile. */
  void deliver(Instant time, LogPosition end, Runnable changes);

  /**
   * Does that for each subscription that wants the table, and does not yet have the transaction. A
   * refusal ends that one alone.
   */
  void each(SourceName table, Consumer<Subscription> change);

  /** Likewise, whichever tables they want. */
  void all(Consumer<Subscription> change);
}
