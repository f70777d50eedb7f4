package io.zipper.bench;

import static io.zipper.sql.Sql.commas;
import static io.zipper.sql.Sql.fill;

import java.time.LocalDate;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;

/**
 * A generated table. Each day, one key in {@code period} changes, scattered over the whole key
 * range.
 *
 * @param key its key columns, as expressions of the number {@code i}
 * @param values its other columns, as expressions of {@code i} and a hash {@code h} that changes
 *     with the row
 */
record Shape(long keys, int period, Map<String, String> key, Map<String, String> values) {
  private static final LocalDate FIRST = LocalDate.of(2018, 1, 1);

  /** A number for a key, and eight columns of mixed types. */
  static Shape mixed(long keys) {
    Map<String, String> values = new LinkedHashMap<>();
    values.put("name", "'user' || hash(i) % 10000000");
    values.put("email", "md5(i::VARCHAR) || '@example.com'");
    values.put("tier", "['basic', 'silver', 'gold', 'closed'][1 + (h % 4)::INT]");
    values.put("balance", "(h % 100000000 / 100)::DECIMAL(12,2)");
    values.put("visits", "(h % 1000)::INT");
    values.put("born", "DATE '1960-01-01' + (hash(i) % 15000)::INT");
    values.put("seen", "TIMESTAMP '2017-01-01' + to_seconds((h % 30000000)::BIGINT)");
    values.put("score", "h % 1000 / 8");
    return new Shape(
        Math.round(keys * Double.parseDouble(System.getProperty("scale", "1"))),
        100,
        Map.of("id", "i"),
        values);
  }

  static String date(int day) {
    return FIRST.plusDays(day).toString();
  }

  Shape changingEvery(int days) {
    return new Shape(keys, days, key, values);
  }

  Shape keyedBy(Map<String, String> columns) {
    return new Shape(keys, period, new TreeMap<>(columns), values);
  }

  Shape holding(Map<String, String> columns) {
    return new Shape(keys, period, key, columns);
  }

  String definition() {
    return "'key': [" + commas(key.keySet(), name -> "'" + name + "'") + "]";
  }

  String full(int day) {
    return rows(day, "TRUE");
  }

  String changes(int day) {
    return rows(day, "(hash(i) % " + period + " + " + day + ") % " + period + " = 0");
  }

  private String rows(int day, String condition) {
    return fill(
        """
        SELECT {key}, {values} FROM (
          SELECT i, hash(i, greatest(0, {day} - ((hash(i) % {period} + {day}) % {period})::BIGINT)) AS h FROM range({keys}) t(i) WHERE {condition})\
        """,
        "key",
        commas(key.entrySet(), column -> column.getValue() + " AS " + column.getKey()),
        "values",
        commas(values.entrySet(), column -> column.getValue() + " AS " + column.getKey()),
        "day",
        day,
        "period",
        period,
        "keys",
        keys,
        "condition",
        condition);
  }
}
