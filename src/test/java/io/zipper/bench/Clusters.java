package io.zipper.bench;

import static io.zipper.sql.Sql.fill;
import static io.zipper.support.Rows.one;

import io.zipper.support.Database;
import io.zipper.support.Processes;
import io.zipper.support.Servers;
import io.zipper.support.TestTable;
import io.zipper.support.ZipperProcess;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;

/**
 * On Hive or Spark: an incremental load against the textbook job, with 1M keys and 10M versions.
 */
final class Clusters {
  private static final int PAST_DAYS = 9;

  private Clusters() {}

  static void run(Lab lab, String kind) {
    Database cluster = Servers.cluster(kind);
    Shape shape = Shape.mixed(1_000_000);
    String name = kind.equals("hive") ? "Hive" : "Spark";
    try (ZipperProcess service =
        Lab.service(
            List.of(),
            List.of(
                "--zipper.warehouse.url=" + cluster.url(),
                "--zipper.warehouse.staging=" + Processes.folder("staging").toUri()))) {
      TestTable tiny = service.api().table();
      AtomicInteger tinyDay = new AtomicInteger();
      double tinyLoad =
          Report.median(
              5,
              () ->
                  tiny.incremental(Shape.date(tinyDay.incrementAndGet()), one(tinyDay.get())).ok());
      Report.line(
          name + ": a tiny load",
          Report.time(tinyLoad),
          "",
          "",
          Report.verdict("6 s", tinyLoad <= 6));

      TestTable table = service.api().table();
      Lab.upload(
          table, "loads/full?date=" + Shape.date(0), lab.file("batch.parquet", shape.full(0)));
      double early = threeLoads(lab, table, shape, 1);
      for (int day = 4; day < 4 + PAST_DAYS; day++) {
        Lab.upload(
            table,
            "loads/incremental?date=" + Shape.date(day),
            lab.file("batch.parquet", shape.allChanged(day)));
      }
      double daily = threeLoads(lab, table, shape, 4 + PAST_DAYS);
      Report.within(
          name + ": incremental load with 9M closed versions, against one with none",
          daily,
          early,
          1.2);

      String history = "textbook_" + table.name();
      String query = Baselines.textbook(shape, history, history + "_batch", 99);
      cluster.run(
          fill(
              """
              CREATE TABLE {history} STORED AS ORC AS SELECT * FROM {table};
              CREATE TABLE {history}_batch STORED AS ORC AS SELECT * FROM {table}_current WHERE id % 100 = 0\
              """,
              "history", history, "table", table.name()));
      double textbook =
          Report.seconds(
              () ->
                  cluster.run(
                      fill(
                          "CREATE TABLE {history}_new STORED AS ORC AS {query};\n"
                              + "INSERT OVERWRITE TABLE {history} SELECT * FROM {history}_new",
                          "history",
                          history,
                          "query",
                          query)));
      Report.faster(name + ": incremental load, against the textbook job", daily, textbook, 5);
    }
  }

  private static double threeLoads(Lab lab, TestTable table, Shape shape, int first) {
    return IntStream.range(first, first + 3)
        .mapToDouble(
            day ->
                Lab.upload(
                    table,
                    "loads/incremental?date=" + Shape.date(day),
                    lab.file("batch.parquet", shape.changes(day))))
        .sorted()
        .toArray()[1];
  }
}
