package io.zipper.source.log.mysql;

import io.zipper.source.log.LogGap;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Walks the rows of one event. An update has two for each row: before, and after. */
final class RowImages {
  private final CellLayout[] layout;
  private final boolean isWhole;
  private final byte[] bytes;
  private final int end;
  private final int[] starts;
  private final int[] lengths;
  private int next;

  @SuppressWarnings("ByteBufferBackingArray") // The buffer wraps a whole array.
  RowImages(BinlogEvent event, CellLayout[] layout) {
    this.layout = layout;
    int bitmapBytes = (layout.length + 7) / 8;
    int at = event.rowsHeaderEnd() + (layout.length < 251 ? 1 : 3);
    boolean hasAll = !event.hasPartialValues();
    for (int images = event.type() == BinlogEvent.Type.UPDATE ? 2 : 1;
        images > 0;
        images--, at += bitmapBytes) {
      for (int i = 0; i < layout.length; i++) {
        hasAll &= isSet(event.bytes(), at, i);
      }
    }
    ByteBuffer rows = event.rest(at);
    this.isWhole = hasAll;
    this.bytes = rows.array();
    this.next = rows.position();
    this.end = rows.limit();
    this.starts = new int[layout.length];
    this.lengths = new int[layout.length];
  }

  private static boolean isSet(byte[] bytes, int bitmap, int bit) {
    return (bytes[bitmap + (bit >> 3)] & 1 << (bit & 7)) != 0;
  }

  /** Whether each row has all its values. No other can be walked. */
  boolean isWhole() {
    return isWhole;
  }

  /** Moves to the next row, if there is one. */
  boolean next() {
    if (next >= end) {
      return false;
    }
    int nulls = next;
    next += (layout.length + 7) / 8;
    for (int i = 0; i < layout.length; i++) {
      if (isSet(bytes, nulls, i)) {
        lengths[i] = -1;
      } else {
        int lengthBytes = layout[i].lengthBytes();
        lengths[i] =
            lengthBytes == 0
                ? layout[i].size()
                : (int) BinlogEvent.littleEndian(bytes, next, lengthBytes);
        starts[i] = next + lengthBytes;
        next = starts[i] + lengths[i];
      }
    }
    if (next > end) {
      throw new LogGap("a row is not laid out as its table is");
    }
    return true;
  }

  byte @Nullable [] cell(int column, CellText text) {
    return lengths[column] < 0 ? null : text.of(bytes, starts[column], lengths[column]);
  }
}
