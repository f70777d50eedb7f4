package io.zipper.bench;

import static io.zipper.support.Rows.D1;
import static io.zipper.support.Rows.D2;
import static io.zipper.support.Rows.many;
import static io.zipper.support.Rows.one;
import static java.util.stream.Collectors.joining;

import io.zipper.settings.Settings;
import io.zipper.support.Api;
import io.zipper.support.TestTable;
import io.zipper.support.ZipperProcess;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Files, disk use, and tables of other shapes than the one that the code was tuned on. */
final class Shapes {
  private Shapes() {}

  static void files(Lab lab) {
    try (ZipperProcess service = Lab.service(List.of(), List.of())) {
      Shape shape = Shape.mixed(2_000_000);
      Path csv = lab.file("rows.csv", shape.full(0));
      String types =
          "'columns': {'id': 'bigint', 'balance': 'decimal(12,2)', 'visits': 'int', 'born': 'date',"
              + " 'seen': 'timestamp', 'score': 'double'}";
      Report.within(
          "A first CSV load of %,d rows, against CREATE TABLE AS".formatted(shape.keys()),
          Report.median(
              3, () -> Lab.upload(service.api().table(types), "loads/full?date=" + D1, csv)),
          Report.median(3, () -> lab.run("CREATE OR REPLACE TABLE copied AS FROM '" + csv + "'")),
          2);

      Shape history = Shape.mixed(5_000_000);
      Path versions =
          lab.file(
              "versions.parquet",
              IntStream.range(0, 4)
                  .mapToObj(
                      n ->
                          "SELECT *, DATE '2018-01-01' + (id %% 90 + %d)::INT AS start_date, %s AS end_date FROM (%s)"
                              .formatted(
                                  n * 100,
                                  n == 3 ? "NULL" : "start_date + 100",
                                  history.allChanged(n)))
                  .collect(joining(" UNION ALL ")));
      Report.within(
          "Importing %,d versions, against CREATE TABLE AS".formatted(4 * history.keys()),
          Lab.upload(service.api().table(), "import", versions),
          Report.seconds(
              () -> lab.run("CREATE OR REPLACE TABLE copied AS FROM '" + versions + "'")),
          4);
    }
  }

  static void disk(Lab lab) {
    Shape shape = Shape.mixed(50_000);
    Map<String, Long> bytes = new HashMap<>();
    for (String kind : List.of("full", "incremental")) {
      try (ZipperProcess service = Lab.service(List.of(), List.of())) {
        TestTable table = service.api().table();
        for (int day = 0; day < 365; day++) {
          Lab.upload(
              table,
              "loads/" + kind + "?date=" + Shape.date(day),
              lab.file(
                  "batch.parquet",
                  kind.equals("full") || day == 0 ? shape.full(day) : shape.changes(day)));
        }
        service.process().destroy();
        service.process().onExit().join();
        bytes.put(kind, service.dataDir().resolve(Settings.WAREHOUSE_FILE).toFile().length());
      }
    }
    double ratio = (double) bytes.get("full") / bytes.get("incremental");
    Report.line(
        "Disk for a year of full loads of %,d keys, against incremental ones"
            .formatted(shape.keys()),
        (bytes.get("full") >> 20) + " MiB",
        (bytes.get("incremental") >> 20) + " MiB",
        "%.2fx".formatted(ratio),
        Report.verdict("within 1.2x", ratio <= 1.2));
  }

  static void untuned(Lab lab) {
    try (ZipperProcess service = Lab.service(List.of(), List.of())) {
      Api api = service.api();
      Shape million = Shape.mixed(1_000_000);
      Map<String, String> wide = new LinkedHashMap<>();
      IntStream.range(0, 150)
          .forEach(
              n ->
                  wide.put(
                      "v" + n,
                      n % 2 == 0
                          ? "(hash(h, " + n + ") % 1000)::INT"
                          : "'v' || hash(i, " + n + ") % 1000"));
      againstDbt(
          lab,
          api,
          "1M UUID keys",
          million.keyedBy(Map.of("id", "md5(i::VARCHAR)::UUID::VARCHAR")));
      againstDbt(
          lab,
          api,
          "1M composite text keys",
          million.keyedBy(Map.of("shop", "'shop-' || i % 1000", "sku", "'sku-' || i // 1000")));
      againstDbt(lab, api, "150 columns, 100,000 keys", Shape.mixed(100_000).holding(wide));
      againstDbt(
          lab,
          api,
          "4 KB of text, 100,000 keys",
          Shape.mixed(100_000).holding(Map.of("body", "repeat(md5(h::VARCHAR), 128)")));
      againstDbt(lab, api, "1M keys, 50% changed", million.changing(0.5));
      againstDbt(lab, api, "1M keys, nothing changed", million.changing(0));
      manyDates(api);
      manyTables(api);
    }
  }

  /** Two days of each kind of load, on a table with no closed history, which is dbt's best case. */
  private static void againstDbt(Lab lab, Api api, String name, Shape shape) {
    TestTable table = api.table(shape.definition());
    Path first = lab.file("batch.parquet", shape.full(0));
    Lab.upload(table, "loads/full?date=" + Shape.date(0), first);
    Baselines.prepareDbt(
        lab,
        shape,
        "(SELECT *, DATE '"
            + Shape.date(0)
            + "' AS start_date, DATE '9999-12-31' AS end_date FROM '"
            + first
            + "')");
    int day = 1;
    for (String kind : List.of("incremental", "full")) {
      double zipper = 0;
      double dbt = 0;
      for (int run = 0; run < 2; run++, day++) {
        Path batch =
            lab.file("batch.parquet", kind.equals("full") ? shape.full(day) : shape.changes(day));
        zipper += Lab.upload(table, "loads/" + kind + "?date=" + Shape.date(day), batch) / 2;
        dbt += Baselines.dbt(lab, shape, batch, day, kind.equals("full")) / 2;
      }
      Report.line(
          name + ": " + kind + ", against dbt's shape",
          Report.time(zipper),
          Report.time(dbt),
          "%.2fx its time".formatted(zipper / dbt),
          "");
    }
  }

  private static void manyDates(Api api) {
    TestTable table = api.table();
    double[] loads =
        IntStream.range(0, 2_000)
            .mapToDouble(day -> Report.seconds(() -> table.full(Shape.date(day), one(day)).ok()))
            .toArray();
    Report.within(
        "Loads 1,901 to 2,000 of one key, against loads 101 to 200",
        Arrays.stream(loads, 1_900, 2_000).sum() / 100,
        Arrays.stream(loads, 100, 200).sum() / 100,
        1.2);
    double correct =
        Report.median(
            5, () -> table.full(Shape.date(5) + "&replace=true", one(new Random().nextInt())).ok());
    double history = Report.median(5, () -> table.get("history/1?limit=2000").ok());
    Report.line(
        "Correcting its 6th date, and reading its 2,000 versions",
        Report.time(correct) + " and " + Report.time(history),
        "",
        "",
        "");
  }

  private static void manyTables(Api api) {
    List<TestTable> tables = Stream.generate(api::table).limit(200).toList();
    TestTable alone = tables.get(0);
    alone.full(D1, many(100, "A")).ok();
    double before = Report.median(21, () -> alone.full(D2, many(100, UUID.randomUUID())).ok());
    tables.forEach(table -> table.full(D1, many(100, "A")).ok());
    Report.within(
        "A load beside 200 small tables, against one alone",
        Report.median(21, () -> alone.full(D2, many(100, UUID.randomUUID())).ok()),
        before,
        1.2);
    Report.line(
        "The console's list of those tables",
        Report.time(Report.median(5, () -> api.get("/").ok())),
        "",
        "",
        "");
  }

  static void huge(Lab lab) {
    Shape shape = Shape.mixed(50_000_000);
    try (ZipperProcess service =
        Lab.service(List.of("-Xmx256m"), List.of("--zipper.duckdb.memory-limit=4GB"))) {
      TestTable table = service.api().table();
      List<String> kinds = List.of("full", "incremental", "full");
      for (int day = 0; day < kinds.size(); day++) {
        Path batch = lab.file("batch.parquet", day == 1 ? shape.changes(day) : shape.full(day));
        double seconds =
            Lab.upload(table, "loads/" + kinds.get(day) + "?date=" + Shape.date(day), batch);
        Report.line(
            "%,d keys in 4 GB: day %d, %s".formatted(shape.keys(), day + 1, kinds.get(day)),
            Report.time(seconds),
            "",
            "works",
            "works");
      }
    }
  }
}
