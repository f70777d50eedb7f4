package io.zipper.bench;

import io.zipper.support.TestTable;
import io.zipper.support.ZipperProcess;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** One table of 5M keys after 300 daily loads of 1%: loads, repairs, events and queries. */
final class LongHistory {
  private static final int DAYS = 300;
  // One whole round of sorting and checkpoints.
  private static final int AVERAGED = 34;
  private static final int BASELINE_LOADS = 30;
  private static final int AT_A_TIME = 10;

  private final Lab lab;
  private final Shape shape = Shape.mixed(5_000_000);
  private TestTable table;

  LongHistory(Lab lab) {
    this.lab = lab;
  }

  void run() {
    try (ZipperProcess service =
        Lab.service(List.of(), List.of("--zipper.duckdb.memory-limit=9GB"))) {
      table = service.api().table();
      lab.load(table, "full", 0, shape.full(0));
      double[] loads =
          IntStream.iterate(1, day -> day <= DAYS, day -> day + AT_A_TIME)
              .mapToObj(day -> loadDays(day, AT_A_TIME))
              .flatMapToDouble(Arrays::stream)
              .toArray();
      double early = Arrays.stream(loads, 10, 10 + AVERAGED).sum() / AVERAGED;
      double daily = Arrays.stream(loads, DAYS - AVERAGED, DAYS).sum() / AVERAGED;
      Report.within(
          "Incremental load, against one with a tenth of the closed history", daily, early, 1.2);
      try (OutputStream out = Files.newOutputStream(lab.path("versions.parquet"))) {
        Lab.download(table, "versions?format=parquet", out);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      lab.run(
          "CREATE TABLE history AS FROM '"
              + lab.path("versions.parquet")
              + "' ORDER BY start_date, id; CHECKPOINT");
      lab.reopen();
      new QueryTimes(lab, table, shape, DAYS).run();
      repairs(daily);
      baselines(daily);
      new EventTimes(lab, table, shape).run();
    }
  }

  /** Back to back, so that the re-sorting and checkpoints after one load delay the next. */
  private double[] loadDays(int first, int count) {
    List<Path> files =
        IntStream.range(0, count)
            .mapToObj(i -> lab.file(i + ".parquet", shape.changes(first + i)))
            .toList();
    double[] seconds =
        IntStream.range(0, count)
            .mapToDouble(i ->
                Lab.upload(table, "loads/incremental?date=" + Shape.date(first + i), files.get(i)))
            .toArray();
    seconds[count - 1] += Lab.settle(table);
    return seconds;
  }

  private void repairs(double daily) {
    double correct = 0;
    double revert = 0;
    for (int day = DAYS / 2; day < DAYS / 2 + 3; day++) {
      String date = Shape.date(day);
      Path corrected =
          lab.file(
              "batch.parquet",
              "SELECT * REPLACE (visits + 1 AS visits) FROM (" + shape.changes(day) + ")");
      correct += Lab.upload(table, "loads/incremental?replace=true&date=" + date, corrected) / 3;
      revert += Report.seconds(() -> table.revert(date).ok()) / 3;
    }
    Report.within("Correcting day 150 of 300, against a daily load", correct, daily, 5);
    Report.within("Reverting it, against a daily load", revert, daily, 5);
  }

  private void baselines(double daily) {
    Baselines.prepareDbt(lab, shape, "history");
    double dbt =
        IntStream.rangeClosed(DAYS + 1, DAYS + BASELINE_LOADS)
                .mapToDouble(day ->
                    Baselines.dbt(
                        lab, shape, lab.file("batch.parquet", shape.changes(day)), day, false))
                .sum()
            / BASELINE_LOADS;
    Report.faster("Incremental load, against dbt's shape", daily, dbt, 4);
    String rewrite =
        Baselines.textbook(shape, "history", "'" + lab.path("batch.parquet") + "'", DAYS + 1);
    double textbook =
        Report.seconds(() ->
            lab.run(
                "BEGIN; CREATE TEMP TABLE rewritten AS "
                    + rewrite
                    + "; CREATE OR REPLACE TABLE history AS FROM rewritten; COMMIT"));
    lab.run("DROP TABLE rewritten; DROP TABLE history");
    Report.faster("Incremental load, against the textbook job", daily, textbook, 25);

    loadDays(DAYS + 1, BASELINE_LOADS);
    int today = DAYS + BASELINE_LOADS;
    double full = 0;
    double dbtFull = 0;
    for (int day = today + 1; day <= today + 3; day++) {
      Path batch = lab.file("batch.parquet", shape.full(day));
      full += Lab.upload(table, "loads/full?date=" + Shape.date(day), batch) / 3;
      dbtFull += Baselines.dbt(lab, shape, batch, day, true) / 3;
    }
    Report.faster("Full load, against dbt's shape", full, dbtFull, 3);

    double small = 0;
    for (int day = today + 4; day < today + 4 + AVERAGED; day++) {
      Path batch =
          lab.file(
              "batch.parquet", "FROM (" + shape.changes(day) + ") ORDER BY hash(id, 1) LIMIT 100");
      small += Lab.upload(table, "loads/incremental?date=" + Shape.date(day), batch) / AVERAGED;
    }
    Report.line(
        "A load of 100 rows into that table",
        Report.time(small),
        "",
        "",
        Report.verdict("100 ms", small <= 0.1));
  }
}
