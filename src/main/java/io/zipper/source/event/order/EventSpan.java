package io.zipper.source.event.order;

import io.zipper.table.Batches;
import io.zipper.table.DateRange;
import java.time.Instant;
import java.util.Optional;

/**
 * The stretch of a source's log that some events come from. It often shows at a glance that they
 * need no sorting, and that no stored event can come after them.
 *
 * @param first the lowest sequence, which starts with the time
 * @param last the highest
 * @param lowest the lowest position; empty if an event has none
 * @param furthest the sequence with the highest position
 * @param changes whether any event is a change, and no row of a snapshot
 * @param snapshots whether any is such a row
 * @param ascends each event is later than the one before it, both by time and by position
 */
public record EventSpan(
    String first,
    String last,
    String lowest,
    String furthest,
    boolean changes,
    boolean snapshots,
    boolean ascends) {

  public static EventSpan of(EventStamp event, String sequence) {
    boolean snapshot = event.kind() == EventStamp.Kind.SNAPSHOT;
    return new EventSpan(sequence, sequence, event.position(), sequence, !snapshot, snapshot, true);
  }

  /** The span of these events and those that arrived after them. */
  public EventSpan then(EventSpan next) {
    String position = EventStamp.positionOf(furthest);
    return new EventSpan(
        first.compareTo(next.first) <= 0 ? first : next.first,
        last.compareTo(next.last) >= 0 ? last : next.last,
        lowest.compareTo(next.lowest) <= 0 ? lowest : next.lowest,
        position.compareTo(EventStamp.positionOf(next.furthest)) > 0 ? furthest : next.furthest,
        changes || next.changes,
        snapshots || next.snapshots,
        ascends
            && next.ascends
            && last.compareTo(next.first) < 0
            && position.compareTo(next.lowest) < 0);
  }

  /** The table's dates, once these events have taken effect on those that are given. */
  public Batches addedTo(Batches stored, DateRange dates) {
    String known = stored.stream().furthest();
    // A log that starts again takes the place of the old one, once it has run for a while.
    boolean advances =
        known == null
            || EventStamp.positionOf(known).compareTo(EventStamp.positionOf(furthest)) < 0
            || EventStamp.millisOf(first) - EventStamp.millisOf(known)
                > LogOrder.LONGEST_WAIT.toMillis();
    return stored.withEvents(dates, last, changes && advances ? furthest : known);
  }

  /**
   * The time from which stored events may belong after one of these; none if no stored event can.
   */
  Optional<Instant> overlapWith(Batches stored) {
    String latest = stored.lastSequence();
    if (stored.newestEvent() == null || latest == null) {
      return Optional.empty();
    }
    String known = stored.stream().furthest();
    long start = EventStamp.millisOf(first);
    if (!lowest.isEmpty()
        && (known == null || EventStamp.positionOf(known).compareTo(lowest) < 0)) {
      return latest.compareTo(first) < 0
          ? Optional.empty()
          : Optional.of(Instant.ofEpochMilli(start));
    }
    if (lowest.isEmpty() || known == null) {
      return Optional.of(Instant.ofEpochMilli(start).minus(LogOrder.LONGEST_WAIT));
    }
    // A snapshot can be read any time after the changes that follow it.
    return Optional.of(
        snapshots
            ? Instant.EPOCH
            : Instant.ofEpochMilli(Math.min(start, EventStamp.millisOf(known)))
                .minus(LogOrder.LONGEST_WAIT));
  }
}
