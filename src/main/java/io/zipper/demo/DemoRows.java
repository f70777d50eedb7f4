package io.zipper.demo;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** A generated table that changes a little each day. It is the same at every start. */
final class DemoRows {
  private final Random random = new Random(7);
  private final Map<String, List<String>> rows = new LinkedHashMap<>();
  private final String header;
  private final UnaryOperator<Object> keyOf;
  private final List<Function<Random, String>> columns;
  private int keysMade;

  DemoRows(String header, String keyFormat, int size, List<Function<Random, String>> columns) {
    this.header = header;
    this.keyOf = keyFormat::formatted;
    this.columns = columns;
    IntStream.range(0, size).forEach(_ -> insert());
  }

  static Function<Random, String> anyOf(List<String> values) {
    return random -> values.get(random.nextInt(values.size()));
  }

  private String insert() {
    String key = keyOf.apply(++keysMade).toString();
    rows.put(key, new ArrayList<>(columns.stream().map(column -> column.apply(random)).toList()));
    return key;
  }

  /** Makes a day's changes, and returns the whole table or only the changed rows as CSV. */
  String nextDay(boolean full) {
    if (full) {
      rows.keySet().removeIf(key -> random.nextInt(200) == 0);
    }
    Set<String> changed = new LinkedHashSet<>();
    int busyness = 5 + random.nextInt(10);
    rows.forEach((key, row) -> {
      if (random.nextInt(100) < busyness) {
        int column = 1 + random.nextInt(columns.size() - 1);
        row.set(column, columns.get(column).apply(random));
        changed.add(key);
      }
    });
    IntStream.range(0, random.nextInt(rows.size() / 40)).forEach(_ -> changed.add(insert()));
    return (full ? rows.keySet() : changed)
        .stream()
            .map(key -> key + "," + String.join(",", requireNonNull(rows.get(key))) + "\n")
            .collect(joining("", header + "\n", ""));
  }
}
