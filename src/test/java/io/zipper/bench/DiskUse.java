package io.zipper.bench;

import io.zipper.settings.Settings;
import io.zipper.support.TestTable;
import io.zipper.support.ZipperProcess;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The disk that a year of full loads takes, against the same changes as incremental ones. */
final class DiskUse {
  private DiskUse() {}

  static void run(Lab lab) {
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
}
