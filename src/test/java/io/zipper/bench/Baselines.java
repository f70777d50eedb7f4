package io.zipper.bench;

import static io.zipper.sql.SqlText.allOf;
import static io.zipper.sql.SqlText.anyOf;
import static io.zipper.sql.SqlText.commas;

import java.nio.file.Path;
import java.util.List;

/**
 * The two usual ways to keep a zipper table, written from their descriptions. dbt itself is not
 * run.
 */
final class Baselines {
  private Baselines() {}

  /** Makes the table {@code snapshot}, in dbt's layout, from a relation of versions. */
  static void prepareDbt(Lab lab, Shape shape, String versions) {
    lab.run(
        Script.of(
            """
            CREATE OR REPLACE TABLE snapshot AS
            SELECT * EXCLUDE (start_date, end_date), md5(concat_ws('|', {keys}, start_date)) AS scd_id,
                   start_date AS valid_from, nullif(end_date, DATE '9999-12-31') AS valid_to
            FROM {versions} ORDER BY start_date;
            CHECKPOINT\
            """,
            "keys",
            String.join(", ", shape.key().keySet()),
            "versions",
            versions));
    lab.reopen();
    // Reads every column once, so that no timed load starts cold.
    lab.run("SELECT max(COLUMNS(*)) FROM snapshot");
  }

  /**
   * dbt snapshot's shape: two joins, or three for deletes, into a temporary table; UPDATE by an MD5
   * id; INSERT.
   */
  static double dbt(Lab lab, Shape shape, Path batch, int day, boolean full) {
    String deletes =
        "UNION ALL BY NAME SELECT 'delete' AS change, o.scd_id FROM opened o LEFT JOIN source s ON"
            + " {match} WHERE s.{key} IS NULL";
    String sql =
        Script.of(
            """
            BEGIN;
            CREATE OR REPLACE TEMP TABLE staged AS
            WITH source AS (FROM '{batch}'), opened AS NOT MATERIALIZED (FROM snapshot WHERE valid_to IS NULL)
            SELECT 'insert' AS change, s.*, md5(concat_ws('|', {keys}, '{date}')) AS scd_id
            FROM source s LEFT JOIN opened o ON {match} WHERE o.{key} IS NULL OR {differ}
            UNION ALL BY NAME SELECT 'update' AS change, o.scd_id FROM source s JOIN opened o ON {match} WHERE {differ}
            """
                + (full ? deletes : "")
                + """
                ;
                UPDATE snapshot t SET valid_to = DATE '{date}' FROM staged s
                WHERE s.scd_id = t.scd_id AND s.change <> 'insert' AND t.valid_to IS NULL;
                INSERT INTO snapshot SELECT * EXCLUDE (change), DATE '{date}', NULL FROM staged WHERE change = 'insert';
                COMMIT\
                """,
            "batch",
            batch,
            "date",
            Shape.date(day),
            "key",
            shape.key().keySet().iterator().next(),
            "keys",
            commas(shape.key().keySet(), key -> "s." + key),
            "match",
            allOf(List.copyOf(shape.key().keySet()), key -> "s." + key + " = o." + key),
            "differ",
            anyOf(
                List.copyOf(shape.values().keySet()),
                value -> "s." + value + " IS DISTINCT FROM o." + value));
    return Report.seconds(() -> lab.run(sql));
  }

  /**
   * The textbook job's query: all of history, with the changed keys' versions closed, and the new
   * ones.
   */
  static String textbook(Shape shape, String history, String batch, int day) {
    return Script.of(
        """
        SELECT h.id, {old}, h.start_date,
               CASE WHEN b.id IS NOT NULL AND h.end_date = DATE '9999-12-31' THEN DATE '{date}' ELSE h.end_date END AS end_date
        FROM {history} h LEFT JOIN {batch} b ON h.id = b.id
        UNION ALL SELECT id, {values}, DATE '{date}' AS start_date, DATE '9999-12-31' AS end_date FROM {batch}\
        """,
        "old",
        commas(shape.values().keySet(), value -> "h." + value),
        "values",
        String.join(", ", shape.values().keySet()),
        "date",
        Shape.date(day),
        "history",
        history,
        "batch",
        batch);
  }
}
