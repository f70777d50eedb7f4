package io.zipper.support;

import static java.util.stream.Collectors.joining;

import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import tools.jackson.databind.JsonNode;

/** Rows and dates, spelled briefly. */
public final class Rows {
  public static final String D1 = "2024-03-01";
  public static final String D2 = "2024-03-02";
  public static final String D3 = "2024-03-03";
  public static final String D4 = "2024-03-04";
  public static final String OPEN = "9999-12-31";

  private Rows() {}

  /** A date in UTC, for the rules that go by the present. */
  public static String daysAgo(int days) {
    return LocalDate.now(ZoneOffset.UTC).minusDays(days).toString();
  }

  /** A row from names and values in turn. Values may be null. */
  public static Map<String, Object> row(Object... namesAndValues) {
    Map<String, Object> row = new LinkedHashMap<>();
    for (int i = 0; i < namesAndValues.length; i += 2) {
      row.put((String) namesAndValues[i], namesAndValues[i + 1]);
    }
    return row;
  }

  /** A batch in which key 1 has the value. */
  public static List<Map<String, Object>> one(Object value) {
    return List.of(row("id", 1, "v", value));
  }

  /** Keys from zero, all with one value. */
  public static List<Map<String, Object>> many(int count, Object value) {
    return IntStream.range(0, count).mapToObj(id -> row("id", id, "v", value)).toList();
  }

  /** Each row's values in these columns, as text with spaces between. */
  public static List<String> lines(Collection<JsonNode> rows, String... columns) {
    return rows.stream()
        .map(row ->
            Arrays.stream(columns)
                .map(column -> row.required(column).isNull() ? "NULL" : text(row.get(column)))
                .collect(joining(" ")))
        .toList();
  }

  private static String text(JsonNode value) {
    return value.isContainer() ? value.toString() : value.asString();
  }
}
