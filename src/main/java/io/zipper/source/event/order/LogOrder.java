package io.zipper.source.event.order;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One key's change events in the order of the source's log, which decides and not their times: a
 * statement that waited for a lock commits last with the older time.
 */
final class LogOrder<T> {
  /** Where nothing else tells, times that are further apart than this are believed. */
  static final Duration LONGEST_WAIT = Duration.ofHours(1);

  private static final Pattern BINLOG = Pattern.compile("(.*)\\.(\\d{1,18}):.*");

  private final List<Placed<T>> events = new ArrayList<>();
  private final Map<String, List<EventStamp>> bySequence = new HashMap<>();

  /** An event, with what its caller keeps about it. */
  record Placed<T>(EventStamp stamp, boolean isNew, T payload) {}

  /** The events, first to last. */
  List<Placed<T>> events() {
    return events;
  }

  /** Adds the event that arrived next, and says whether it was no redelivery. */
  boolean add(EventStamp event, boolean isNew, T payload) {
    List<EventStamp> peers = bySequence.computeIfAbsent(event.sequence(), any -> new ArrayList<>());
    if (isNew && isRedelivery(event, peers)) {
      return false;
    }
    peers.add(event);
    int place = events.size();
    while (place > 0 && cameLate(event, place - 1)) {
      place--;
    }
    events.add(place, new Placed<>(event, isNew, payload));
    return true;
  }

  /**
   * Without a position, the same change can truly happen twice in a second. So a look-alike is new
   * if it follows the key's last event in that second, unless it is a retry of the very same
   * delivery.
   */
  private boolean isRedelivery(EventStamp event, List<EventStamp> peers) {
    if (!peers.isEmpty() && !event.hasPosition()) {
      Placed<T> last = events.get(events.size() - 1);
      if (last.stamp().millis() == event.millis() && event.follows(last.stamp())) {
        return !last.isNew()
            && peers.stream()
                .anyMatch(
                    peer -> event.looksLike(peer) && peer.delivery().equals(event.delivery()));
      }
    }
    return peers.stream().anyMatch(event::looksLike);
  }

  /** Whether the event belongs before one that arrived earlier. */
  private boolean cameLate(EventStamp event, int place) {
    EventStamp earlier = events.get(place).stamp();
    if (event.hasPosition() && earlier.hasPosition()) {
      return isBeforeByPosition(event, earlier);
    }
    boolean hasItsPredecessor = place > 0 && earlier.follows(events.get(place - 1).stamp());
    return isBeforeByImages(event, earlier, hasItsPredecessor);
  }

  private static boolean isBeforeByPosition(EventStamp event, EventStamp earlier) {
    int byTime = Long.compare(event.millis(), earlier.millis());
    int byPosition = event.position().compareTo(earlier.position());
    if (!event.server().isEmpty()
        && !earlier.server().isEmpty()
        && !event.server().equals(earlier.server())) {
      return byTime < 0;
    }
    if (byPosition == 0) {
      // A snapshot has the position at which the changes after it begin.
      return isSnapshot(event) == isSnapshot(earlier)
          ? byTime < 0
          : isSnapshot(event) && !isFarApart(event, earlier);
    }
    if (byPosition > 0) {
      return byTime < 0
          && !isSnapshot(earlier)
          && !event.follows(earlier)
          && (earlier.follows(event) || startsAgain(earlier, event));
    }
    if (byTime > 0 || event.follows(earlier)) {
      // It is either late, or from a log that began after a failover or a reset.
      if (event.follows(earlier) != earlier.follows(event) && byTime >= 0) {
        return earlier.follows(event);
      }
      return byTime <= 0 || !(startsAgain(event, earlier) || isFarApart(event, earlier));
    }
    return true;
  }

  /**
   * Whether the lower position is in a binlog that cannot just have been rotated into the higher
   * one's.
   */
  private static boolean startsAgain(EventStamp lower, EventStamp higher) {
    Matcher low = BINLOG.matcher(lower.position());
    Matcher high = BINLOG.matcher(higher.position());
    if (!low.matches() || !high.matches()) {
      // PostgreSQL's times are those of the commit, so only a new log can contradict them.
      return lower.position().startsWith(":") && !isSnapshot(lower);
    }
    return !low.group(1).equals(high.group(1))
        || Math.abs(Long.parseLong(high.group(2)) - Long.parseLong(low.group(2))) > 1;
  }

  /** Without positions the order is that of arrival, except where the old values show otherwise. */
  private static boolean isBeforeByImages(
      EventStamp event, EventStamp earlier, boolean hasItsPredecessor) {
    boolean fillsGap = earlier.follows(event) && !hasItsPredecessor;
    if (event.millis() >= earlier.millis()) {
      return fillsGap && event.contradicts(earlier) && !isFarApart(event, earlier);
    }
    if (isSnapshot(earlier)) {
      return event.kind() == EventStamp.Kind.UPDATE
          && event.after().equals(earlier.after())
          && !event.follows(earlier);
    }
    if (event.follows(earlier)) {
      return earlier.follows(event) && isFarApart(event, earlier);
    }
    return event.contradicts(earlier)
        || isSnapshot(event)
        || earlier.kind() == EventStamp.Kind.OPAQUE
        || isFarApart(event, earlier);
  }

  private static boolean isSnapshot(EventStamp event) {
    return event.kind() == EventStamp.Kind.SNAPSHOT;
  }

  private static boolean isFarApart(EventStamp one, EventStamp other) {
    return Math.abs(one.millis() - other.millis()) > LONGEST_WAIT.toMillis();
  }
}
