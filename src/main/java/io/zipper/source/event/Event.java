package io.zipper.source.event;

import io.zipper.table.ColumnType;
import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonToken;

/**
 * One row's change, whichever format it came in.
 *
 * @param position its place in the source's log, as text that sorts; empty if the format has none
 * @param row the row after the change, or before a delete
 * @param before the earlier values of the columns that an update changed, or may have
 * @param delivery what the sender stamped on the message, which a retry repeats
 */
record Event(
    Kind kind,
    Instant committed,
    String position,
    Map<String, Value> row,
    Map<String, Value> before,
    String delivery) {

  /** A number as text of that width, which sorts as the number does. */
  static String sortable(long number, int width) {
    String digits = Long.toString(number);
    return "0".repeat(Math.max(0, width - digits.length())) + digits;
  }

  enum Kind {
    INSERT,
    UPDATE,
    DELETE
  }

  /**
   * A cell, spelled as a pull would read it.
   *
   * @param type the type that the message states; without one, the JSON token stands in
   */
  record Value(@Nullable String text, @Nullable ColumnType type, JsonToken token) {
    static Value of(@Nullable String text, ColumnType type) {
      return new Value(text, type, JsonToken.VALUE_STRING);
    }
  }

  /** Why a message cannot be taken. The reader adds its line. */
  static final class Undecodable extends RuntimeException {
    private static final long serialVersionUID = 1L;

    Undecodable(String causeAndRemedy) {
      super(causeAndRemedy);
    }

    static Undecodable truncate() {
      return new Undecodable(
          "the table was truncated, and the message does not say which keys went. Send the other"
              + " lines, then run a full load for that date");
    }
  }
}
