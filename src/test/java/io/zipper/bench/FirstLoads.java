package io.zipper.bench;

import static io.zipper.support.Rows.D1;
import static java.util.stream.Collectors.joining;

import io.zipper.support.ZipperProcess;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;

/** A first load from CSV and an import, against DuckDB's own copy of the same file. */
final class FirstLoads {
  private FirstLoads() {}

  static void run(Lab lab) {
    try (ZipperProcess service = Lab.service(List.of(), List.of())) {
      Shape shape = Shape.mixed(2_000_000);
      Path csv = lab.file("rows.csv", shape.full(0));
      String types =
          "'columns': {'id': 'bigint', 'balance': 'decimal(12,2)', 'visits': 'int', 'born': 'date',"
              + " 'seen': 'timestamp', 'score': 'double'}";
      Report.within(
          "A first CSV load of %,d rows, against CREATE TABLE AS".formatted(shape.keys()),
          Report.medianOf(
              5, () -> Lab.upload(service.api().table(types), "loads/full?date=" + D1, csv)),
          Report.median(5, () -> lab.run("CREATE OR REPLACE TABLE copied AS FROM '" + csv + "'")),
          2);

      Shape history = Shape.mixed(5_000_000);
      Path versions =
          lab.file(
              "versions.parquet",
              IntStream.range(0, 4)
                  .mapToObj(n ->
                      "SELECT *, DATE '2018-01-01' + (id %% 90 + %d)::INT AS start_date, %s AS end_date FROM (%s)"
                          .formatted(
                              n * 100, n == 3 ? "NULL" : "start_date + 100", history.allChanged(n)))
                  .collect(joining(" UNION ALL ")));
      Report.within(
          "Importing %,d versions, against CREATE TABLE AS".formatted(4 * history.keys()),
          Lab.upload(service.api().table(), "import", versions),
          Report.seconds(
              () -> lab.run("CREATE OR REPLACE TABLE copied AS FROM '" + versions + "'")),
          4);
    }
  }
}
