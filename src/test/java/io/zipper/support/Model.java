package io.zipper.support;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * The history rule, written for clarity: keep every batch whole, and replay them all in date order.
 */
public final class Model {
  private final NavigableMap<String, Day> days = new TreeMap<>();

  private final Set<Integer> erased = new HashSet<>();
  private String purgedThrough = "";

  /** What is known of a date. A null row deletes its key. */
  private static final class Day {
    final Map<Integer, Map<String, Object>> rows = new HashMap<>();
    final Set<Integer> deferred = new HashSet<>();

    /** The position of each key's last event, whether or not its row still counts. */
    final Map<Integer, Integer> lastEvents = new HashMap<>();

    final Set<Integer> setByEvent = new HashSet<>();
    boolean loaded;
    boolean full;

    boolean speaksOf(int key) {
      return rows.containsKey(key) || (full && !deferred.contains(key));
    }
  }

  private Day day(String date) {
    return days.computeIfAbsent(date, _ -> new Day());
  }

  /** The rows become all that the date says. */
  public void replace(String date, Map<Integer, Map<String, Object>> rows, boolean full) {
    Day day = day(date);
    day.rows.clear();
    day.deferred.clear();
    day.setByEvent.clear();
    day.full = full;
    overlay(date, rows);
  }

  /** A full pull says nothing of a key that has changed since, by its own time or by an event. */
  public void pull(String date, Map<Integer, Map<String, Object>> rows, Set<Integer> changedLater) {
    Set<Integer> deferred = new HashSet<>(changedLater);
    days.tailMap(date, false).values().forEach(later -> deferred.addAll(later.setByEvent));
    replace(date, rows, true);
    day(date).rows.keySet().removeAll(deferred);
    day(date).deferred.addAll(deferred);
  }

  /** Rows with no change time, which win by arriving. */
  public void overlay(String date, Map<Integer, Map<String, Object>> rows) {
    Day day = day(date);
    day.loaded = true;
    day.rows.putAll(rows);
    day.rows.keySet().removeAll(erased);
    day.setByEvent.removeAll(rows.keySet());
  }

  /** Rows that changed as the date began, and so before any of its events. */
  public void overlayAtMidnight(String date, Map<Integer, Map<String, Object>> rows) {
    Map<Integer, Map<String, Object>> winners = new HashMap<>(rows);
    winners.keySet().removeAll(day(date).setByEvent);
    overlay(date, winners);
  }

  /** An event counts unless it, or a later one of its key and date, has come before. */
  public void event(SourceLog.Event event) {
    Day day = day(event.date());
    if (!erased.contains(event.key())
        && event.position() > day.lastEvents.getOrDefault(event.key(), -1)) {
      day.lastEvents.put(event.key(), event.position());
      day.rows.put(event.key(), event.after());
      day.setByEvent.add(event.key());
    }
  }

  /** Says whether the date held anything. */
  public boolean revert(String date) {
    Day gone = days.remove(date);
    return gone != null && (gone.loaded || !gone.lastEvents.isEmpty());
  }

  public void erase(int key) {
    erased.add(key);
    for (Day day : days.values()) {
      day.rows.remove(key);
      day.lastEvents.remove(key);
    }
  }

  public void purge(String date) {
    purgedThrough = date;
  }

  /** The last date that was purged, or the empty text. */
  public String purgedThrough() {
    return purgedThrough;
  }

  /** The loaded dates. */
  public List<String> dates() {
    return days.keySet().stream().filter(date -> day(date).loaded).toList();
  }

  /** The history that an import of these versions makes. */
  public static Model importing(List<Map<String, Object>> versions) {
    Model model = new Model();
    for (Map<String, Object> version : versions) {
      Integer key = (Integer) version.get("id");
      model.overlay(
          (String) version.get("start_date"),
          Map.of(key, without(List.of("start_date", "end_date"), version)));
      if (!version.get("end_date").equals(Rows.OPEN)) {
        model.overlay((String) version.get("end_date"), Collections.singletonMap(key, null));
      }
    }
    return model;
  }

  /** Every version, by key and start, with {@code start_date} and {@code end_date}. */
  public List<Map<String, Object>> versions(
      List<String> overwrite, List<String> original, List<String> untracked) {
    Set<Integer> keys = new TreeSet<>();
    days.values().forEach(day -> keys.addAll(day.rows.keySet()));
    return keys.stream()
        .flatMap(key -> versionsOf(key, overwrite, original, untracked).stream())
        .filter(version -> purgedThrough.compareTo((String) version.get("end_date")) < 0)
        .toList();
  }

  private List<Map<String, Object>> versionsOf(
      int key, List<String> overwrite, List<String> original, List<String> untracked) {
    Map<String, Object> fixed = new HashMap<>();
    for (Day day : days.values()) {
      Map<String, Object> row = day.rows.get(key);
      if (row != null) {
        overwrite.forEach(column -> fixed.put(column, row.get(column)));
        original.forEach(column -> fixed.putIfAbsent(column, row.get(column)));
      }
    }
    List<Map<String, Object>> versions = new ArrayList<>();
    Map<String, Object> previous = null;
    for (Map.Entry<String, Day> day : days.entrySet()) {
      Map<String, Object> row = day.getValue().rows.get(key);
      Map<String, Object> state = row == null ? null : new HashMap<>(row);
      if (state != null) {
        state.putAll(fixed);
      }
      if (state != null
          && previous != null
          && without(untracked, state).equals(without(untracked, previous))) {
        versions.getLast().putAll(state);
      } else if (day.getValue().speaksOf(key) && !Objects.equals(state, previous)) {
        if (previous != null) {
          versions.getLast().put("end_date", day.getKey());
        }
        if (state != null) {
          Map<String, Object> version = new HashMap<>(state);
          version.putAll(Map.of("start_date", day.getKey(), "end_date", Rows.OPEN));
          versions.add(version);
        }
        previous = state;
      }
    }
    return versions;
  }

  private static Map<String, Object> without(List<String> columns, Map<String, Object> row) {
    Map<String, Object> rest = new HashMap<>(row);
    columns.forEach(rest::remove);
    return rest;
  }
}
