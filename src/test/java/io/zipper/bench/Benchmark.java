package io.zipper.bench;

import java.util.List;

/**
 * Times each feature through HTTP beside its baseline, and prints the ratios. Run it with
 * dev/benchmark.
 */
public final class Benchmark {
  private Benchmark() {}

  /** Takes the groups to run. By default, those that need no cluster and under 30 GB of disk. */
  public static void main(String[] groups) {
    System.out.println("| Work | Zipper | Baseline | Result | Target |\n|---|---|---|---|---|");
    for (String group :
        groups.length == 0
            ? List.of(
                "pull",
                "history",
                "files",
                "disk",
                "shapes",
                "publish",
                "follow",
                "follow-lag",
                "follow-huge",
                "groups")
            : List.of(groups)) {
      try (Lab lab = new Lab()) {
        switch (group) {
          case "pull" -> Pulls.run();
          case "history" -> new LongHistory(lab).run();
          case "files" -> FirstLoads.run(lab);
          case "publish" -> new Publishing(lab).run();
          case "follow", "follow-lag", "follow-huge" -> Logs.run(group);
          case "groups" -> WholeDatabases.run();
          case "disk" -> DiskUse.run(lab);
          case "shapes" -> Shapes.run(lab);
          case "huge" -> Growth.run(lab);
          case "hive", "spark" -> Clusters.run(lab, group);
          case "hive-shapes", "spark-shapes" -> Clusters.shapes(lab, group.replace("-shapes", ""));
          case "hive-tables", "spark-tables" -> Clusters.manyTables(group.replace("-tables", ""));
          default ->
              throw new IllegalArgumentException(
                  "The groups are pull, history, files, disk, shapes, publish, groups, follow (also"
                      + " with -lag or -huge) and huge, and hive and spark, each also with -shapes"
                      + " or -tables");
        }
      }
    }
    System.exit(0);
  }
}
