package io.zipper.bench;

import static java.util.stream.Collectors.joining;

import io.zipper.support.Api;
import io.zipper.support.Database;
import io.zipper.support.Processes;
import io.zipper.support.Reply;
import io.zipper.support.Rows;
import io.zipper.support.Servers;
import io.zipper.support.ZipperProcess;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Groups and shards in MariaDB. */
final class WholeDatabases {
  private final Database shop = Servers.mySql();
  private final Api api;

  private WholeDatabases(Api api) {
    this.api = api;
  }

  static void run() {
    try (ZipperProcess service =
        Lab.service(List.of("-Xmx256m"), Servers.mySql().settings("zipper.connections.shop"))) {
      WholeDatabases databases = new WholeDatabases(service.api());
      databases.nightly();
      databases.firstLoad();
      databases.shards();
      databases.discovery();
    }
  }

  /** Tables whose keys go on from one to the next. */
  private void create(String prefix, int tables, long rowsEach) {
    for (int i = 0; i < tables; i++) {
      shop.run(
          """
          CREATE TABLE %s (id bigint PRIMARY KEY, name varchar(20), email varchar(60), balance decimal(12,2), seen datetime)
          SELECT seq AS id, concat('user', seq) AS name, concat(md5(seq), '@example.com') AS email, crc32(seq) %% 99999 / 100 AS balance,
            '2017-01-01' + INTERVAL seq SECOND AS seen FROM seq_%d_to_%d\
          """
              .formatted(prefix + i, i * rowsEach + 1, (i + 1) * rowsEach));
    }
  }

  private Reply define(String group, String query) {
    return api.put(
        "/groups/" + group + query,
        "{'connection': 'shop', 'include': '%s*', 'defaults': {'zone': 'UTC'}}".formatted(group));
  }

  private double load(String group, int daysAgo) {
    return Report.seconds(() ->
        api.call("POST", "/groups/%s/loads?date=%s".formatted(group, Rows.daysAgo(daysAgo))).ok());
  }

  private static void limit(String work, double seconds, double most) {
    Report.line(
        work,
        Report.time(seconds),
        "",
        "",
        Report.verdict("%.0f s".formatted(most), seconds <= most));
  }

  private void nightly() {
    create("small", 200, 1_000);
    define("small", "").is(201);
    load("small", 1);
    shop.run(
        IntStream.range(0, 200)
            .mapToObj(i -> "UPDATE small" + i + " SET balance = 0 WHERE id % 100 = 0")
            .collect(joining(";\n")));
    limit("A nightly group load of 200 tables of 1,000 rows", load("small", 0), 10);
  }

  private void firstLoad() {
    long rows = Shape.mixed(5_000_000).keys();
    create("large", 50, rows / 50);
    List<String> dump =
        Stream.concat(
                Stream.of(
                    "mariadb-dump",
                    "--no-defaults",
                    "-h127.0.0.1",
                    "-P" + shop.port(),
                    "-uroot",
                    "-p" + shop.password(),
                    "--single-transaction",
                    "shop"),
                IntStream.range(0, 50).mapToObj(i -> "large" + i))
            .toList();
    double dumping = Report.median(3, () -> Processes.run(Path.of("/dev/null"), dump));
    define("large", "").is(201);
    Report.within(
        "First load of 50 tables and %,d rows, against `mariadb-dump`".formatted(rows),
        load("large", 1),
        dumping,
        2.5);
  }

  private void shards() {
    long rows = Shape.mixed(2_048_000).keys();
    create("shard", 64, rows / 64);
    create("whole", 1, rows);
    double[] seconds =
        Stream.of("shard*", "whole0")
            .mapToDouble(table ->
                Report.median(
                    3,
                    () ->
                        api.table("'source': {'connection': 'shop', 'table': '" + table + "'}")
                            .pull("full", Rows.D1)
                            .ok()))
            .toArray();
    Report.within(
        "A full pull of 64 shards, against the same %,d rows in one table".formatted(rows),
        seconds[0],
        seconds[1],
        1.3);
  }

  private void discovery() {
    create("many", 2_000, 1);
    limit(
        "Discovering 2,000 tables", Report.median(3, () -> define("many", "?dryRun=true").ok()), 5);
  }
}
