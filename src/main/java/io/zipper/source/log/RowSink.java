package io.zipper.source.log;

import java.time.ZoneOffset;
import org.jspecify.annotations.Nullable;

/**
 * Takes one table's changed rows. A row has a cell for each column, spelled as the server would
 * send it to a pull. The caller may use the arrays again.
 */
public interface RowSink {

  /**
   * Stands for a value that the log leaves out since it has not changed. It is told by identity.
   */
  @SuppressWarnings("MutablePublicArray") // It is empty.
  byte[] UNCHANGED = {};

  /** Whether a column is read at all. */
  boolean needs(int column);

  /** Whether a column is read of a row as it was before a change. */
  boolean isKey(int column);

  /** The offset at which instants are to be spelled. */
  ZoneOffset offset();

  void insert(byte[] @Nullable [] row);

  /** The row before may be left out if the key has not changed. */
  void update(byte @Nullable [] @Nullable [] before, byte[] @Nullable [] row);

  void delete(byte[] @Nullable [] before);
}
