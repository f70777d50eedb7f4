package io.zipper.support;

import io.zipper.source.file.JsonFile;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import tools.jackson.databind.JsonNode;

/**
 * The history rule, written for clarity: keep every batch whole, and replay them all in date order.
 */
public final class Model {
  private final NavigableMap<String, Day> days = new TreeMap<>();

  /** A batch. A null row deletes its key. */
  private record Day(boolean full, Map<Integer, Map<String, Object>> rows, Set<Integer> deferred) {
    boolean speaksOf(int key) {
      return rows.containsKey(key) || (full && !deferred.contains(key));
    }
  }

  public void full(String date, Map<Integer, Map<String, Object>> rows, Set<Integer> deferred) {
    days.put(date, new Day(true, new HashMap<>(rows), deferred));
  }

  public void overlay(String date, Map<Integer, Map<String, Object>> rows) {
    days.computeIfAbsent(date, unused -> new Day(false, new HashMap<>(), Set.of()))
        .rows()
        .putAll(rows);
  }

  /** Says whether the date held a batch. */
  public boolean revert(String date) {
    return days.remove(date) != null;
  }

  /** Every version, by key and start, with {@code start_date} and {@code end_date}. */
  public List<JsonNode> versions(
      List<String> overwrite, List<String> original, List<String> untracked) {
    Set<Integer> keys = new TreeSet<>();
    days.values().forEach(day -> keys.addAll(day.rows().keySet()));
    return keys.stream()
        .flatMap(key -> versionsOf(key, overwrite, original, untracked).stream())
        .<JsonNode>map(JsonFile.MAPPER::valueToTree)
        .toList();
  }

  private List<Map<String, Object>> versionsOf(
      int key, List<String> overwrite, List<String> original, List<String> untracked) {
    Map<String, Object> fixed = new HashMap<>();
    for (Day day : days.values()) {
      Map<String, Object> row = day.rows().get(key);
      if (row != null) {
        overwrite.forEach(column -> fixed.put(column, row.get(column)));
        original.forEach(column -> fixed.putIfAbsent(column, row.get(column)));
      }
    }
    List<Map<String, Object>> versions = new ArrayList<>();
    Map<String, Object> previous = null;
    for (Map.Entry<String, Day> day : days.entrySet()) {
      Map<String, Object> row = day.getValue().rows().get(key);
      Map<String, Object> state = row == null ? null : new HashMap<>(row);
      if (state != null) {
        state.putAll(fixed);
      }
      if (state != null
          && previous != null
          && without(untracked, state).equals(without(untracked, previous))) {
        versions.get(versions.size() - 1).putAll(state);
      } else if (day.getValue().speaksOf(key) && !Objects.equals(state, previous)) {
        if (previous != null) {
          versions.get(versions.size() - 1).put("end_date", day.getKey());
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
