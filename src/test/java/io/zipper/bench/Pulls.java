package io.zipper.bench;

import static io.zipper.support.Rows.D1;
import static java.util.stream.Collectors.joining;

import io.zipper.support.Database;
import io.zipper.support.Processes;
import io.zipper.support.Rows;
import io.zipper.support.Servers;
import io.zipper.support.TestTable;
import io.zipper.support.ZipperProcess;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Pulls from MariaDB against its own client, and the heap that a pull and a download need. */
final class Pulls {
  private Pulls() {}

  static void run() {
    Database shop = Servers.mySql();
    try (ZipperProcess service =
        Lab.service(List.of("-Xmx256m"), shop.settings("zipper.connections.shop"))) {
      long rows = Shape.mixed(2_000_000).keys();
      shop.run(
          """
          CREATE TABLE users (id bigint PRIMARY KEY, name varchar(20), email varchar(60), tier varchar(8), balance decimal(12,2),
                              visits int, born date, seen datetime, score double);
          INSERT INTO users SELECT seq, concat('user', crc32(seq) % 10000000), concat(md5(seq), '@example.com'),
            elt(1 + crc32(seq) % 4, 'basic', 'silver', 'gold', 'closed'), crc32(seq) % 100000000 / 100, crc32(seq) % 1000,
            '1960-01-01' + INTERVAL crc32(seq) % 15000 DAY, '2017-01-01' + INTERVAL crc32(seq) % 30000000 SECOND, crc32(seq) % 1000 / 8
          FROM seq_1_to_\
          """
              + rows);
      double client = printing(shop, "SELECT * FROM users");
      double pull =
          Report.median(
              3,
              () ->
                  service
                      .api()
                      .table("'source': {'connection': 'shop', 'table': 'users'}")
                      .pull("full", D1)
                      .ok());
      Report.within(
          "First full pull of %,d rows, against `mariadb --quick`".formatted(rows),
          pull,
          client,
          3);

      hardDeletes(service, shop, rows);

      String fivefold =
          IntStream.range(0, 5)
              .mapToObj(part -> part + " AS part")
              .collect(joining(" UNION ALL SELECT ", "(SELECT ", ")"));
      TestTable large =
          service
              .api()
              .table(
                  "'key': ['id', 'part'], 'source': {'connection': 'shop', 'query': 'SELECT * FROM"
                      + " users, "
                      + fivefold
                      + " p'}");
      double largePull = Report.seconds(() -> large.pull("full", D1).ok());
      double download =
          Lab.download(large, "snapshot?format=ndjson", OutputStream.nullOutputStream());
      Report.line(
          "Pull and download of %,d rows with `-Xmx256m`".formatted(5 * rows),
          Report.time(largePull) + " and " + Report.time(download),
          "",
          "works",
          "works");
    }
  }

  private static double printing(Database shop, String query) {
    List<String> print =
        List.of(
            "mariadb",
            "--no-defaults",
            "-h127.0.0.1",
            "-P" + shop.port(),
            "-uroot",
            "-p" + shop.password(),
            "--quick",
            "shop",
            "-e",
            query);
    return Report.median(5, () -> Processes.run(Path.of("/dev/null"), print));
  }

  /** What an incremental pull takes, beyond one that does not look for hard deletes. */
  private static void hardDeletes(ZipperProcess service, Database shop, long rows) {
    shop.run("CREATE INDEX by_seen ON users (seen)");
    String fields =
        "'zone': 'UTC', 'changedAt': ['seen'], 'source': {'connection': 'shop', 'table': 'users'},"
            + " 'hardDeletes': ";
    List<TestTable> tables =
        Stream.of("'detect'", "'ignore'")
            .map(policy -> service.api().table(fields + policy))
            .toList();
    tables.forEach(table -> table.pull("full", Rows.daysAgo(1)).ok());
    shop.run("DELETE FROM users WHERE id % 1000 = 0");
    double[] seconds =
        tables.stream()
            .mapToDouble(table ->
                Report.median(
                    5, () -> table.pull("incremental", Rows.daysAgo(0) + "&dryRun=true").ok()))
            .toArray();
    Report.within(
        "Looking for hard deletes among %,d keys, against `mariadb --quick` printing them"
            .formatted(rows),
        seconds[0] - seconds[1],
        printing(shop, "SELECT id FROM users"),
        2);
  }
}
