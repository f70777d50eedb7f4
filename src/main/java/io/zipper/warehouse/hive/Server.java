package io.zipper.warehouse.hive;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/**
 * The two kinds of server behind a {@code jdbc:hive2:} URL, and the little in which they differ.
 */
enum Server {
  HIVE(
      // External, so that it is never made transactional; purged, so that dropping still deletes.
      "CREATE EXTERNAL TABLE %s STORED AS ORC TBLPROPERTIES ('external.table.purge' = 'true',"
          + " 'orc.compress' = 'SNAPPY')",
      "CREATE TEMPORARY TABLE %s STORED AS ORC TBLPROPERTIES ('orc.compress' = 'SNAPPY',"
          + " 'transactional' = 'false') AS %s",
      List.of(
          "hive.exec.dynamic.partition.mode=nonstrict",
          "hive.exec.max.dynamic.partitions=10000",
          "hive.exec.max.dynamic.partitions.pernode=10000",
          "hive.parquet.date.proleptic.gregorian.default=true",
          // Answers must come from rows: statistics are not gathered, and a cache could be stale.
          "hive.compute.query.using.stats=false",
          "hive.query.results.cache.enabled=false",
          "hive.stats.autogather=false",
          "hive.stats.column.autogather=false",
          "hive.optimize.sort.dynamic.partition.threshold=-1",
          "hive.tez.dynamic.semijoin.reduction=false",
          "hive.tez.union.flatten.subdirectories=true",
          "hive.vectorized.execution.ptf.enabled=false",
          "hive.fetch.task.conversion=more",
          "hive.cbo.enable=false")),
  SPARK(
      "CREATE TABLE %s STORED AS ORC",
      "CREATE TABLE %s USING orc AS %s",
      List.of(
          "hive.exec.dynamic.partition.mode=nonstrict",
          // Timestamps are wall times, which any zone with daylight saving would move.
          "spark.sql.session.timeZone=UTC",
          // A definition's query may read tables, and not any file that the server can.
          "spark.sql.runSQLOnFiles=false",
          // A failed cast must be NULL, so that the row can be named.
          "spark.sql.ansi.enabled=false",
          "spark.sql.parquet.datetimeRebaseModeInRead=CORRECTED"));

  private final String createTable;
  private final String createWorkTable;
  private final String settings;

  Server(String createTable, String createWorkTable, List<String> settings) {
    this.createTable = createTable;
    this.createWorkTable = createWorkTable;
    this.settings = String.join(" ", settings);
  }

  static Server of(Connection connection) throws SQLException {
    return connection.getMetaData().getDatabaseProductName().contains("Spark") ? SPARK : HIVE;
  }

  /** The statement for a table, given its name, columns and partitioning. */
  String createTable(String declaration) {
    return createTable.formatted(declaration);
  }

  String createWorkTable(String name, String query) {
    return createWorkTable.formatted(name, query);
  }

  /** What each session sets. */
  List<String> settings() {
    return List.of(settings.split(" "));
  }
}
