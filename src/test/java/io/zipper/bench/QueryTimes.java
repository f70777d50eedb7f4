package io.zipper.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.zipper.support.TestTable;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.SplittableRandom;

/**
 * Each query's first page against the plainest SQL for it, on one table of all history in load
 * order.
 */
final class QueryTimes {
  private static final double ALLOWANCE = 0.020;
  private static final String OPEN_ROWS = "FROM history WHERE end_date = DATE '9999-12-31'";

  private final Lab lab;
  private final TestTable table;
  private final long key;
  private final String middle;
  private final String before;
  private final String recently;

  QueryTimes(Lab lab, TestTable table, Shape shape, int days) {
    this.lab = lab;
    this.table = table;
    this.key = shape.keys() / 3;
    this.middle = Shape.date(days / 2);
    this.before = Shape.date(days / 2 - 7);
    this.recently = Shape.date(days - 59);
  }

  void run() {

    SplittableRandom random = new SplittableRandom(1);
    Report.faster(
        "One key's history, against a scan of one history table",
        Report.median(1_001, () -> table.get("history/" + random.nextLong(key * 3)).ok()),
        Report.median(101, () -> lab.lines(historyOf(random.nextLong(key * 3)))),
        3);
    String on = "(FROM history WHERE start_date <= DATE '%1$s' AND end_date > DATE '%1$s')";
    String diff =
        "FROM "
            + on.formatted(before)
            + " b FULL JOIN "
            + on.formatted(middle)
            + " a USING (id) WHERE b.start_date IS DISTINCT FROM a.start_date ORDER BY id LIMIT ";
    String timeline =
        """
        SELECT d, sum(sum(n)) OVER (ORDER BY d), count(*) FILTER (n = 1), count(*) FILTER (n = 0), count(*) FILTER (n = -1)
        FROM (SELECT id, d, sum(n) AS n FROM (SELECT id, greatest(start_date, DATE '%1$s') AS d, 1 AS n FROM history WHERE end_date > DATE '%1$s'
              UNION ALL SELECT id, end_date, -1 FROM history WHERE end_date BETWEEN DATE '%1$s' AND DATE '9999-01-01') GROUP BY ALL)
        GROUP BY d ORDER BY d\
        """
            .formatted(recently);
    page("/snapshot?date=" + middle, "FROM " + on.formatted(middle) + " ORDER BY id LIMIT 1000");
    page("/snapshot?filter=visits:7", OPEN_ROWS + " AND visits = 7 ORDER BY id LIMIT 1000");
    page("/versions", "FROM history ORDER BY id, start_date LIMIT 1000");
    page("/diff?from=" + before + "&to=" + middle, diff + 1000);
    page("/stats/timeline?from=" + recently, timeline);
    page(
        "/stats/keys",
        "SELECT id, count(*) - 1 FROM history GROUP BY id ORDER BY 2 DESC, id LIMIT 1000");
    page(
        "/stats/values?column=tier",
        """
        SELECT tier, min(start_date), max(end_date), count(DISTINCT id), count(*) FILTER (tier IS DISTINCT FROM was)
        FROM (SELECT *, lag(tier) OVER (PARTITION BY id ORDER BY start_date) AS was FROM history) GROUP BY tier ORDER BY tier\
        """);
    console("", timeline);
    console("/snapshot", OPEN_ROWS + " ORDER BY id LIMIT 100");
    console("/diff?from=" + before + "&to=" + middle, diff + 100);
    console("/history?key=" + key, historyOf(key));
    lookup();

    String late =
        Base64.getUrlEncoder()
            .encodeToString(("[\"" + (key * 3 - 5_000) + "\",\"" + middle + "\"]").getBytes(UTF_8));
    Report.within(
        "A late page of `/versions`, against the first",
        Report.median(11, () -> table.get("versions?after=" + late).ok()),
        Report.median(11, () -> table.get("versions").ok()),
        1.2);
    for (String format : List.of("csv", "parquet")) {
      double copy =
          Report.seconds(
              () -> lab.file("copy." + format, "FROM " + on.formatted(middle) + " ORDER BY id"));
      Report.within(
          "A whole snapshot as " + format + ", against COPY",
          Lab.download(
              table,
              "snapshot?format=" + format + "&date=" + middle,
              OutputStream.nullOutputStream()),
          copy,
          2);
    }
  }

  private static String historyOf(long id) {
    return "FROM history WHERE id = " + id + " ORDER BY start_date";
  }

  private void lookup() {
    Path facts =
        lab.file(
            "facts.parquet",
            "SELECT hash(i) % "
                + key * 3
                + " // 1 AS id, DATE '"
                + before
                + "' + (i % 100)::INT AS day FROM range(10000) t(i)");
    String join =
        "FROM '"
            + facts
            + "' f LEFT JOIN history h ON f.id::BIGINT = h.id AND h.start_date <= f.day AND f.day <"
            + " h.end_date";
    compare(
        "`/lookup` of 10,000 facts", () -> Lab.upload(table, "lookup?dateColumn=day", facts), join);
  }

  private void page(String query, String sql) {
    compare(
        "`" + query.replaceAll("=[\\d-]{10}", "=") + "`",
        () -> table.api().get(table.path() + query).ok(),
        sql);
  }

  private void console(String page, String sql) {
    compare(
        "Console, `/console/{table}" + page.replaceFirst("\\?.*", "") + "`",
        () -> table.api().get("/console/" + table.name() + page).ok(),
        sql);
  }

  private void compare(String work, Runnable call, String sql) {
    int runs = Report.seconds(call) > 1.5 ? 1 : 11;
    double zipper = Report.median(runs, call);
    double plain = Report.median(Math.min(runs, 3), () -> lab.lines(sql));
    Report.line(
        work,
        Report.time(zipper),
        Report.time(plain),
        "%.2fx its time".formatted(zipper / plain),
        Report.verdict("within 2x + 20 ms", zipper <= 2 * plain + ALLOWANCE));
  }
}
