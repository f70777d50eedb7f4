package io.zipper.table;

import java.time.LocalDateTime;
import java.util.Comparator;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What is known of a loaded date besides its rows.
 *
 * @param pulled a live source was pulled for the date
 * @param pulledWhole that pull was a full one, so it captured the keys that it did not log too
 * @param defers the batch is full, but says nothing about some keys
 * @param closesGap it was pulled as the newest date, so the pulled rows of skipped dates before it
 *     are its own
 * @param columnsRead the highest id among the columns, if it has read them for every key
 * @param rereadFrom the earliest reverted date whose rows its pull read again
 * @param watermark the highest change time that a pull or full batch read for the date
 */
public record Batch(
    boolean full,
    boolean pulled,
    boolean pulledWhole,
    boolean defers,
    boolean closesGap,
    int columnsRead,
    @Nullable BusinessDate rereadFrom,
    @Nullable LocalDateTime watermark) {

  /** An incremental batch that did not come from a live source. */
  public static final Batch INCREMENTAL =
      new Batch(false, false, false, false, false, 0, null, null);

  /** What a date holds whose changes were all read from a log. */
  static final Batch FOLLOWED = new Batch(false, true, false, false, false, 0, null, null);

  /** The batch after another's rows were added to it. */
  public Batch with(Batch other) {
    return new Batch(
        full || other.full,
        pulled || other.pulled,
        pulledWhole || other.pulledWhole,
        defers || other.defers,
        closesGap || other.closesGap,
        Math.max(columnsRead, other.columnsRead),
        Stream.of(rereadFrom, other.rereadFrom)
            .filter(Objects::nonNull)
            .min(Comparator.naturalOrder())
            .orElse(null),
        Stream.of(watermark, other.watermark)
            .filter(Objects::nonNull)
            .max(Comparator.naturalOrder())
            .orElse(null));
  }

  Batch withoutWatermark() {
    return new Batch(full, pulled, pulledWhole, defers, closesGap, columnsRead, rereadFrom, null);
  }

  public String kind() {
    return full ? "full" : "incremental";
  }
}
