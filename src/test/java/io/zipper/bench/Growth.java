package io.zipper.bench;

import io.zipper.support.TestTable;
import io.zipper.support.ZipperProcess;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The same work on 5M and on 50M keys, with 4 GB for DuckDB, in which only the first table fits.
 */
final class Growth {
  private static final int INCREMENTALS = 3;

  private Growth() {}

  static void run(Lab lab) {
    Map<String, Double> small = measure(lab, Shape.mixed(5_000_000));
    measure(lab, Shape.mixed(50_000_000))
        .forEach((work, seconds) ->
            Report.ratio(work + " with 50M keys, against 5M", seconds, small.get(work)));
  }

  private static Map<String, Double> measure(Lab lab, Shape shape) {
    Map<String, Double> seconds = new LinkedHashMap<>();
    try (ZipperProcess service =
        Lab.service(List.of("-Xmx256m"), List.of("--zipper.duckdb.memory-limit=4GB"))) {
      TestTable table = service.api().table();
      seconds.put("The first load", lab.load(table, "full", 0, shape.full(0)) + Lab.settle(table));
      for (int day = 1; day <= INCREMENTALS; day++) {
        seconds.merge(
            "An incremental load",
            lab.load(table, "incremental", day, shape.changes(day)) / INCREMENTALS,
            Double::sum);
      }
      seconds.put(
          "A full load", lab.load(table, "full", INCREMENTALS + 1, shape.full(INCREMENTALS + 1)));
      seconds.put(
          "Reverting an incremental load", Report.seconds(() -> table.revert(Shape.date(2)).ok()));
      // Enough to bring on a sort.
      seconds.put(
          "A load of 35% and its sort",
          lab.load(table, "incremental", 9, shape.changing(0.35).changes(9)) + Lab.settle(table));
      seconds.put(
          "One key's history",
          Report.median(21, () -> table.get("history/" + shape.keys() / 3).ok()));
      Report.line(
          "Peak resident memory with %,d keys".formatted(shape.keys()),
          "%,d MiB".formatted(Lab.memoryMib(service.process(), "VmHWM")),
          "",
          "",
          "");
    }
    return seconds;
  }
}
