package io.zipper.bench;

import static io.zipper.sql.SqlText.commas;

import java.time.LocalDate;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;

/**
 * A generated table. Each day's changes hit keys drawn at random, whatever changed before, so open
 * versions are of every age.
 *
 * @param share the part of the keys that change on a day
 * @param key its key columns, as expressions of the number {@code i}
 * @param values its other columns, as expressions of {@code i} and a hash {@code h} that changes
 *     with the row
 */
record Shape(long keys, double share, Map<String, String> key, Map<String, String> values) {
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
        0.01,
        Map.of("id", "i"),
        values);
  }

  static String date(int day) {
    return FIRST.plusDays(day).toString();
  }

  Shape changing(double part) {
    return new Shape(keys, part, key, values);
  }

  Shape keyedBy(Map<String, String> columns) {
    return new Shape(keys, share, new TreeMap<>(columns), values);
  }

  Shape holding(Map<String, String> columns) {
    return new Shape(keys, share, key, columns);
  }

  String definition() {
    return "'key': [" + commas(key.keySet(), name -> "'" + name + "'") + "]";
  }

  /** The table at the end of a day. */
  String full(int day) {
    return rows(
        "SELECT i, coalesce(day, 0) AS day FROM range(%d) t(i) LEFT JOIN (%s) USING (i)"
            .formatted(keys, lastChanges(1, day)));
  }

  String changes(int day) {
    return rows(lastChanges(day, day));
  }

  /** Every key, with values that it has on no other day. */
  String allChanged(int day) {
    return rows("SELECT i, %d AS day FROM range(%d) t(i)".formatted(-day, keys));
  }

  /** The zipper table after that many days. */
  String versions(int days) {
    return rows(
        "SELECT i, 0 AS day FROM range(%d) t(i) UNION %s".formatted(keys, draws(1, days)),
        ", DATE '%1$s' + day::INT AS start_date, coalesce(DATE '%1$s' + lead(day::INT) OVER (PARTITION BY i ORDER BY day), DATE '9999-12-31') AS end_date"
            .formatted(FIRST));
  }

  private String lastChanges(int from, int to) {
    return "SELECT i, max(day) AS day FROM (" + draws(from, to) + ") GROUP BY i";
  }

  private String draws(int from, int to) {
    // Some draws hit a key twice, so it takes more of them than keys.
    long draws = Math.round(-keys * Math.log(1 - share));
    return "SELECT (hash(day * %d + draw) %% %d)::BIGINT AS i, day FROM range(%d, %d) d(day), range(%d) t(draw)"
        .formatted(draws, keys, from, to + 1, draws);
  }

  private String rows(String keysAndDays) {
    return rows(keysAndDays, "");
  }

  private String rows(String keysAndDays, String more) {
    return Script.of(
        "SELECT {key}, {values}{more} FROM (SELECT *, hash(i, day::BIGINT) AS h FROM"
            + " ({keysAndDays}) ORDER BY i)",
        "key",
        commas(key.entrySet(), column -> column.getValue() + " AS " + column.getKey()),
        "values",
        commas(values.entrySet(), column -> column.getValue() + " AS " + column.getKey()),
        "more",
        more,
        "keysAndDays",
        keysAndDays);
  }
}
