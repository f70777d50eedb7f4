package io.zipper.source.event;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.zipper.engine.Events;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.util.DigestUtils;

/**
 * Gives each event of a post the mark by which a later post's copy of it is known, and drops the
 * copies within this post. Where events have no log position, the same change can truly happen
 * twice in one second, so a look-alike counts as new if it can follow the key's last event.
 */
final class Repeats {
  private static final int POSITIONS_REMEMBERED = 200_000;

  private final Map<String, Seen> recent =
      new LinkedHashMap<>() {
        @Override
        protected boolean removeEldestEntry(Map.Entry<String, Seen> eldest) {
          return size() > POSITIONS_REMEMBERED;
        }
      };

  /** Where each column's hash is in {@link Seen#valueHashes}. */
  private final Map<String, Integer> places = new HashMap<>();

  /**
   * The events of one key at one position: how many had each digest, and how the last left the row.
   */
  @SuppressWarnings("ArrayRecordComponent") // There are too many of these for a map each.
  private record Seen(Map<String, Integer> digests, boolean exists, int[] valueHashes) {}

  /** The event's mark, or nothing if it is a copy. */
  Optional<String> mark(String key, String sequence, Event event, String digest) {
    String slot = key + "\0" + sequence;
    Seen seen = recent.get(slot);
    Map<String, Integer> digests = seen == null ? new HashMap<>(2) : seen.digests();
    int earlier = digests.getOrDefault(digest, 0);
    if (seen != null && earlier > 0 && (!event.position().isEmpty() || !canFollow(seen, event))) {
      return Optional.empty();
    }
    digests.put(digest, earlier + 1);
    int[] valueHashes = hashes(event.position().isEmpty() ? event.row() : Map.of());
    recent.put(slot, new Seen(digests, event.kind() != Event.Kind.DELETE, valueHashes));
    return Optional.of(digest + HexFormat.of().toHexDigits((short) earlier) + event.delivery());
  }

  private int[] hashes(Map<String, Event.Value> row) {
    row.keySet().forEach(name -> places.putIfAbsent(name, places.size()));
    int[] hashes = new int[places.size()];
    places.forEach((name, place) -> hashes[place] = hash(row.get(name)));
    return hashes;
  }

  private boolean canFollow(Seen last, Event event) {
    if (event.kind() != Event.Kind.UPDATE) {
      return last.exists() == (event.kind() == Event.Kind.DELETE);
    }
    return last.exists()
        && event.before().entrySet().stream()
            .allMatch(
                old -> {
                  int place = places.getOrDefault(old.getKey(), Integer.MAX_VALUE);
                  return place < last.valueHashes().length
                      && last.valueHashes()[place] == hash(old.getValue());
                });
  }

  private static int hash(Event.@Nullable Value value) {
    return value == null ? 0 : Objects.hashCode(value.text());
  }

  static String digest(Event event) {
    StringBuilder content = new StringBuilder(512).append(event.kind().name());
    for (Map<String, Event.Value> image : List.of(event.row(), event.before())) {
      for (Event.Value value : image.values()) {
        content
            .append(value.text() == null ? -1 : value.text().length())
            .append(':')
            .append(value.text());
      }
    }
    return DigestUtils.md5DigestAsHex(content.toString().getBytes(UTF_8))
        .substring(0, Events.MARK_CONTENT_LENGTH - 4);
  }
}
