package io.zipper.table;

import java.util.EnumMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Changes that a followed table's source may have had, and that its log does not hold. Only a
 * snapshot can find them.
 *
 * @param since the date of the first
 * @param times how often each cause has been seen, which shows whether a snapshot came after it
 */
public record Unlogged(BusinessDate since, Map<Cause, Long> times) {

  /** Why the log may lack something. */
  public enum Cause {
    /** DDL gave rows a default, converted their values, or took a partition away. */
    ALTERED,

    /** Another table took the name. */
    SWAPPED,

    /** The log has a write's statement, and not its rows. */
    STATEMENT,

    /**
     * A revert or a new definition changed what the history has of rows that stayed as they were.
     */
    REWRITTEN,

    /** A foreign key may have changed rows. */
    CASCADE,

    /**
     * A logged row may not be the whole truth about its key, as when the source lets keys repeat.
     */
    AMBIGUOUS;

    /** The others can come all day long, and a snapshot for each would burden the source. */
    boolean isRare() {
      return this != CASCADE && this != AMBIGUOUS && this != STATEMENT;
    }
  }

  public static Unlogged of(Cause cause, BusinessDate date) {
    return new Unlogged(date, Map.of(cause, 1L));
  }

  public Unlogged and(@Nullable Unlogged other) {
    if (other == null) {
      return this;
    }
    Map<Cause, Long> both = new EnumMap<>(times);
    other.times.forEach((cause, count) -> both.merge(cause, count, Long::sum));
    return new Unlogged(since.min(other.since), both);
  }

  public boolean has(Cause cause) {
    return times.containsKey(cause);
  }

  public boolean wantsSnapshotAtOnce() {
    return times.keySet().stream().anyMatch(Cause::isRare);
  }

  /** What is left after a snapshot that began on that date, when those changes were known. */
  public Optional<Unlogged> after(Unlogged found, BusinessDate date) {
    Map<Cause, Long> left = new EnumMap<>(times);
    left.entrySet().removeAll(found.times.entrySet());
    return left.isEmpty() ? Optional.empty() : Optional.of(new Unlogged(since.max(date), left));
  }
}
