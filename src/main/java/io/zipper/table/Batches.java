package io.zipper.table;

import static java.util.Objects.requireNonNullElse;

import java.time.LocalDateTime;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The dates that a table holds.
 *
 * @param loaded the batch of each loaded date
 * @param newestEvent the last date with change events, which do not make a date loaded
 * @param lastSequence no event in the log has a higher sequence; none if that is not known
 * @param rewound pulled dates that were reverted, and whose rows no pull has read again
 * @param purgedThrough the date into which all earlier batches were folded
 */
public record Batches(
    NavigableMap<BusinessDate, Batch> loaded,
    @Nullable BusinessDate newestEvent,
    @Nullable String lastSequence,
    List<BusinessDate> rewound,
    @Nullable BusinessDate purgedThrough) {

  public static final Batches NONE =
      new Batches(Collections.emptyNavigableMap(), null, null, List.of(), null);

  public Optional<Batch> at(BusinessDate date) {
    return Optional.ofNullable(loaded.get(date));
  }

  public Optional<BusinessDate> oldest() {
    return Optional.ofNullable(loaded.firstEntry()).map(Map.Entry::getKey);
  }

  public Optional<BusinessDate> newest() {
    return Optional.ofNullable(loaded.lastEntry()).map(Map.Entry::getKey);
  }

  /** The dates of the range that hold a full batch. */
  public List<BusinessDate> fullsIn(DateRange range) {
    return loaded.subMap(range.from(), true, range.to(), true).entrySet().stream()
        .filter(batch -> batch.getValue().full())
        .map(Map.Entry::getKey)
        .toList();
  }

  /** Whether a later date than this is loaded. */
  public boolean isBackdated(BusinessDate date) {
    return loaded.higherKey(date) != null;
  }

  /** A date after which the log has no entry, or nothing if the log is empty. */
  public Optional<BusinessDate> horizon() {
    return Stream.concat(newest().stream(), Stream.ofNullable(newestEvent))
        .max(Comparator.naturalOrder());
  }

  /** Whether the log has nothing on this date or after it. */
  public boolean endsBefore(BusinessDate date) {
    return horizon().map(date::isAfter).orElse(true);
  }

  /** The highest change time through which the source's rows are known to be captured. */
  public Optional<LocalDateTime> watermarkFor(BusinessDate date) {
    return loaded.headMap(rewoundFor(date).orElse(date), false).values().stream()
        .flatMap(batch -> Stream.ofNullable(batch.watermark()))
        .max(Comparator.naturalOrder());
  }

  /** The earliest reverted date whose rows a pull of this date must read again. */
  public Optional<BusinessDate> rewoundFor(BusinessDate date) {
    return Stream.concat(rewound.stream(), at(date).map(Batch::rereadFrom).stream())
        .filter(date::isAfter)
        .min(Comparator.naturalOrder());
  }

  public Batches with(Map<BusinessDate, Batch> batches) {
    NavigableMap<BusinessDate, Batch> next = new TreeMap<>(loaded);
    next.putAll(batches);
    return new Batches(next, newestEvent, lastSequence, rewound, purgedThrough);
  }

  /** Whether every event in the log is known to come before this sequence. */
  public boolean eventsPrecede(String sequence) {
    return lastSequence == null ? newestEvent == null : lastSequence.compareTo(sequence) < 0;
  }

  /** After events whose last has this date and sequence. */
  public Batches withEventsThrough(BusinessDate date, String sequence) {
    return new Batches(
        loaded,
        newestEvent == null ? date : date.max(newestEvent),
        eventsPrecede(sequence) ? sequence : lastSequence,
        rewound,
        purgedThrough);
  }

  /** After a pull that read the source from the watermark through this date. */
  public Batches caughtUpTo(BusinessDate date) {
    return new Batches(
        loaded,
        newestEvent,
        lastSequence,
        rewound.stream().filter(date::isBefore).toList(),
        purgedThrough);
  }

  public Batches without(BusinessDate date) {
    NavigableMap<BusinessDate, Batch> next = new TreeMap<>(loaded);
    Batch gone = next.remove(date);
    Set<BusinessDate> unread = new TreeSet<>(rewound);
    if (gone != null && (gone.pulled() || gone.watermark() != null)) {
      unread.add(requireNonNullElse(gone.rereadFrom(), date));
    }
    return new Batches(next, newestEvent, lastSequence, List.copyOf(unread), purgedThrough);
  }

  /** After the batches through this date were folded into one full batch. */
  public Batches foldedInto(BusinessDate date) {
    NavigableMap<BusinessDate, Batch> next = new TreeMap<>(loaded.tailMap(date, false));
    next.put(
        date,
        new Batch(
            true,
            false,
            false,
            false,
            null,
            watermarkFor(new BusinessDate(date.stored().plusNanos(1))).orElse(null)));
    return new Batches(
        next, newestEvent, lastSequence, rewound.stream().filter(date::isBefore).toList(), date);
  }
}
