package io.zipper.source.event;

import io.zipper.problem.Problem;
import io.zipper.source.event.order.EventStamp;
import io.zipper.table.ColumnType;
import java.math.BigDecimal;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonToken;

/**
 * One row's change, whichever format it came in.
 *
 * @param row the row after the change. Of a delete's, only the key has values.
 * @param oldKey the key columns before an update, as far as the message has them
 */
record Event(EventStamp stamp, Map<String, Value> row, Map<String, Value> oldKey) {

  boolean deletes() {
    return stamp.kind() == EventStamp.Kind.DELETE;
  }

  /**
   * A cell, spelled as a pull would read it.
   *
   * @param type the type that the message states; without one, the JSON token stands in
   */
  record Value(@Nullable String text, @Nullable ColumnType type, JsonToken token) {
    static final Value NULL = new Value(null, null, JsonToken.VALUE_NULL);

    static Value of(@Nullable String text, @Nullable ColumnType type) {
      return new Value(text, type, JsonToken.VALUE_STRING);
    }

    /** A decimal whose type is too wide to store, so that its own digits must say what it needs. */
    static Value ofDigits(BigDecimal number) {
      BigDecimal needed = number.stripTrailingZeros();
      return new Value(
          needed.setScale(Math.max(1, needed.scale())).toPlainString(),
          null,
          JsonToken.VALUE_NUMBER_FLOAT);
    }
  }

  /** Why a message cannot be taken. The reader adds its line. */
  static final class Undecodable extends RuntimeException {
    private static final long serialVersionUID = 1L;

    Undecodable(String causeAndRemedy) {
      super(causeAndRemedy);
    }

    Undecodable(String column, String cause, String remedy) {
      this("the column " + Problem.quote(column) + " " + cause + ". " + remedy);
    }

    static Undecodable removesRows() {
      return new Undecodable(
          "it truncates or drops the table or a part of it, and does not say which keys went. Send"
              + " the other lines, then run a full load for that date");
    }
  }
}
