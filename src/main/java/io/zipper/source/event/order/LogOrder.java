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

  // Two changes that undo each other fit either way round, and then a much shorter gap is believed.
  private static final Duration LONG_WAIT = Duration.ofMinutes(5);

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
    List<EventStamp> peers = bySequence.computeIfAbsent(event.sequence(), _ -> new ArrayList<>());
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
   * Without a position, the same change can truly happen twice with one time. So a look-alike is
   * new if it follows the key's last event closely, unless it is a retry of the very same delivery.
   */
  private boolean isRedelivery(EventStamp event, List<EventStamp> peers) {
    if (!peers.isEmpty() && !event.hasPosition()) {
      Placed<T> last = events.getLast();
      if (!areApart(event, last.stamp(), LONG_WAIT) && event.follows(last.stamp())) {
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
      // Two servers' positions say nothing about each other.
      return byTime < 0
          ? !event.continues(earlier)
              || (earlier.continues(event) && areApart(event, earlier, LONG_WAIT))
          : earlier.continues(event) && !event.continues(earlier) && !isFarApart(event, earlier);
    }
    if (byPosition == 0) {
      // A snapshot has the position at which the changes after it begin.
      return isSnapshot(event) == isSnapshot(earlier)
          ? byTime < 0
          : isSnapshot(event) && (earlier.continues(event) || !isFarApart(event, earlier));
    }
    if (byPosition > 0) {
      return byTime < 0
          && !isSnapshot(earlier)
          && !event.continues(earlier)
          && (earlier.continues(event) || startsAgain(earlier, event));
    }
    if (isSnapshot(earlier) && !isSnapshot(event) && isLsn(event) && !isFarApart(event, earlier)) {
      // A transaction that was open when PostgreSQL's snapshot began has changes from before its
      // position.
      return event.after().equals(earlier.after());
    }
    return byTime <= 0 || !isFromNewLog(event, earlier);
  }

  /**
   * An event with a lower position and a later time is either late, or follows a failover or a
   * reset.
   */
  private static boolean isFromNewLog(EventStamp event, EventStamp earlier) {
    if (event.continues(earlier) != earlier.continues(event)) {
      return event.continues(earlier);
    }
    boolean otherFile = !fileOf(event).equals(fileOf(earlier));
    return startsAgain(event, earlier)
        || areApart(event, earlier, event.continues(earlier) ? LONG_WAIT : LONGEST_WAIT)
        || (otherFile && (event.follows(earlier) || isSnapshot(event)));
  }

  private static String fileOf(EventStamp event) {
    return event.position().substring(0, event.position().indexOf(':'));
  }

  private static boolean isLsn(EventStamp event) {
    return event.position().lastIndexOf(':') == 0;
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
      return isLsn(lower) && !isSnapshot(lower);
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
      return earlier.follows(event) && areApart(event, earlier, LONG_WAIT);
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
    return areApart(one, other, LONGEST_WAIT);
  }

  private static boolean areApart(EventStamp one, EventStamp other, Duration gap) {
    return Math.abs(one.millis() - other.millis()) > gap.toMillis();
  }
}
