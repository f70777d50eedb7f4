package io.zipper.follow;

import io.zipper.run.Notes;
import io.zipper.table.FollowState;
import io.zipper.table.LogPosition;
import io.zipper.table.TableName;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/**
 * How far one log has been read without a change to a table. That saves a commit for each idle
 * table, and still lets its source drop old log. A position counts only for the very state that it
 * was noted for, so a restored backup does not get it.
 */
final class IdlePositions {
  private final String connection;
  private final Notes notes;
  private final Map<TableName, Passed> passed = new ConcurrentHashMap<>();
  private volatile Map<TableName, Passed> saved;

  private record Passed(long serial, LogPosition position) {}

  /** Tables at one position, with the serials of their states. */
  record Stretch(LogPosition position, Map<String, Long> tables) {}

  IdlePositions(String connection, Notes notes) {
    this.connection = connection;
    this.notes = notes;
    notes.find(Notes.Kind.IDLE, connection, Stretch[].class).stream()
        .flatMap(Stream::of)
        .forEach(stretch ->
            stretch
                .tables()
                .forEach((table, serial) ->
                    passed.put(new TableName(table), new Passed(serial, stretch.position()))));
    this.saved = Map.copyOf(passed);
  }

  void pass(TableName table, FollowState state, LogPosition position) {
    passed.put(table, new Passed(state.serial(), position));
  }

  LogPosition of(TableName table, FollowState state) {
    return among(passed, table, state);
  }

  /** The position that the table would go on from after a kill. */
  LogPosition savedOf(TableName table, FollowState state) {
    return among(saved, table, state);
  }

  private LogPosition among(Map<TableName, Passed> known, TableName table, FollowState state) {
    Passed idle = known.get(table);
    return idle != null && idle.serial() == state.serial()
        ? idle.position()
        : state.log(connection).position();
  }

  void save(Set<TableName> followed) {
    passed.keySet().retainAll(followed);
    Map<TableName, Passed> now = Map.copyOf(passed);
    if (!now.equals(saved)) {
      Map<LogPosition, Stretch> stretches = new HashMap<>();
      now.forEach((table, idle) ->
          stretches
              .computeIfAbsent(idle.position(), position -> new Stretch(position, new TreeMap<>()))
              .tables()
              .put(table.value(), idle.serial()));
      notes.put(Notes.Kind.IDLE, connection, stretches.values());
      saved = now;
    }
  }
}
