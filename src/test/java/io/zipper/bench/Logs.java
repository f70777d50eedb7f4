package io.zipper.bench;

import static java.util.stream.Collectors.joining;
import static org.awaitility.Awaitility.await;

import io.zipper.support.Api;
import io.zipper.support.Database;
import io.zipper.support.DebeziumEngine;
import io.zipper.support.OwnServer;
import io.zipper.support.Processes;
import io.zipper.support.Rows;
import io.zipper.support.Servers;
import io.zipper.support.TestTable;
import io.zipper.support.ZipperProcess;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.commons.io.FileUtils;

/** Following a log: catching up against Debezium, lag under load, the first snapshot, and rest. */
final class Logs {
  private static final int TABLES = 20;
  private static final int CHANGES_PER_SECOND = 5_000;
  private static final int ROWS_PER_TRANSACTION = 10;
  private static final int LOAD_SECONDS = 40;

  private final Database source;
  private final String kind;
  private final long rows = Shape.mixed(1_000_000).keys();

  private Logs(Database source) {
    this.source = source;
    this.kind = source.isPostgres() ? "PostgreSQL" : "MariaDB";
  }

  /** Takes {@code follow}, {@code follow-lag} or {@code follow-huge}. */
  static void run(String group) {
    for (Supplier<OwnServer> start :
        List.<Supplier<OwnServer>>of(Servers::ownMySql, Servers::ownPostgres)) {
      try (OwnServer server = start.get();
          ZipperProcess service =
              Lab.service(
                  List.of("-Xmx256m"), server.database().settings("zipper.connections.shop"))) {
        Logs logs = new Logs(server.database());
        switch (group) {
          case "follow-lag" -> logs.lag(service.api());
          case "follow-huge" -> logs.oneTransaction(service.api());
          default -> {
            logs.catchUp(service);
            logs.rest(service);
          }
        }
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  private String numbers(long count) {
    return source.isPostgres()
        ? "generate_series(1, %d) seq".formatted(count)
        : "seq_1_to_" + count;
  }

  private void create(String table, long count) {
    source.run(
        """
        CREATE TABLE %s (id bigint PRIMARY KEY, name varchar(20), email varchar(60), tier varchar(8),
          balance decimal(12,2), visits int, born date, seen %s, score double precision);
        INSERT INTO %1$s SELECT seq, concat('user', seq * 7), concat(md5(concat(seq, '')), '@example.com'), concat('t', mod(seq, 4)),
          mod(seq, 99991) / 100.0, 0, DATE '1960-01-01' + %s, TIMESTAMP '2017-01-01 00:00:00' + %s, mod(seq, 1000) / 8.0 FROM %s\
        """
            .formatted(
                table,
                source.isPostgres() ? "timestamp" : "datetime",
                source.isPostgres() ? "mod(seq, 15000)" : "INTERVAL mod(seq, 15000) DAY",
                source.isPostgres() ? "seq * INTERVAL '7 s'" : "INTERVAL seq * 7 SECOND",
                numbers(count)));
  }

  private static TestTable followed(Api api, String name, String table) {
    TestTable followed = new TestTable(api, name);
    followed
        .define("'source': {'connection': 'shop', 'table': '%s', 'follow': true}".formatted(table))
        .is(201);
    return followed;
  }

  private static void drop(TestTable table) {
    table.api().call("DELETE", table.path() + "?confirm=" + table.name()).ok();
  }

  /** Each reader is held still while the log grows, and then has the machine to itself. */
  private void catchUp(ZipperProcess service) throws IOException {
    create("users", rows);
    Api api = service.api();
    double pull =
        Report.median(
            3,
            () ->
                api.table("'source': {'connection': 'shop', 'table': 'users'}")
                    .pull("full", Rows.D1)
                    .ok());
    double snapshot =
        Report.medianOf(
            3,
            () -> {
              double seconds = Report.seconds(() -> followed(api, "first", "users").sync().ok());
              drop(new TestTable(api, "first"));
              return seconds;
            });
    Report.within(
        "First snapshot of %,d rows from %s, against a full pull".formatted(rows, kind),
        snapshot,
        pull,
        1.2);

    TestTable table = followed(api, "users", "users");
    table.sync().ok();
    double zipper =
        Report.medianOf(
            3,
            () -> {
              Lab.settle(table);
              signal(service, "STOP");
              updateAll();
              signal(service, "CONT");
              return Report.seconds(() -> table.sync().ok());
            });
    drop(table);
    Report.faster(
        "Catching up on %,d updates from %s, against Debezium only reading them"
            .formatted(rows, kind),
        zipper,
        debezium(),
        2);
  }

  private static void signal(ZipperProcess service, String signal) {
    Processes.run(
        Path.of("/dev/null"),
        List.of("sh", "-c", "kill -" + signal + " " + service.process().pid()));
  }

  private void updateAll() {
    source.run(
        IntStream.range(0, (int) (rows / 1_000))
            .mapToObj(part ->
                "UPDATE users SET visits = visits + 1, balance = balance + 1 WHERE id > %d AND id <= %d"
                    .formatted(part * 1_000, (part + 1) * 1_000))
            .collect(joining(";\n")));
  }

  /** The second of two rounds, so that it is as warm as Zipper. */
  private double debezium() throws IOException {
    AtomicLong read = new AtomicLong();
    Semaphore running = new Semaphore(1, true);
    List<String> settings = List.of("snapshot.mode=no_data", "poll.interval.ms=10");
    try (DebeziumEngine _ =
        new DebeziumEngine(
            source,
            "users",
            settings,
            changes -> {
              running.acquireUninterruptibly();
              read.addAndGet(changes);
              running.release();
            })) {
      await()
          .atMost(Duration.ofMinutes(2))
          .pollInterval(Duration.ofSeconds(1))
          .until(() -> {
            boolean streams = read.get() > 0;
            source.run(streams ? "SELECT 1" : "UPDATE users SET visits = visits + 1 WHERE id = 1");
            return streams;
          });
      double seconds = 0;
      for (int round = 0; round < 2; round++) {
        running.acquireUninterruptibly();
        long all = read.get() + rows;
        updateAll();
        running.release();
        seconds =
            Report.seconds(() ->
                await()
                    .atMost(Duration.ofMinutes(5))
                    .pollInterval(Duration.ofMillis(20))
                    .until(() -> read.get() >= all));
      }
      return seconds;
    }
  }

  private void rest(ZipperProcess service) {
    source.run(
        IntStream.range(0, 200)
            .mapToObj(i ->
                "CREATE TABLE idle%d AS SELECT 1 AS id;\nALTER TABLE idle%1$d ADD PRIMARY KEY (id)"
                    .formatted(i))
            .collect(joining(";\n")));
    IntStream.range(0, 200)
        .mapToObj(i -> followed(service.api(), "idle" + i, "idle" + i))
        .toList()
        .forEach(table -> table.sync().ok());
    LockSupport.parkNanos(Duration.ofSeconds(20).toNanos());
    Supplier<Duration> busy = () -> service.process().info().totalCpuDuration().orElseThrow();
    long bytes = FileUtils.sizeOfDirectory(service.dataDir().toFile());
    Duration before = busy.get();
    double seconds = Report.seconds(() -> LockSupport.parkNanos(Duration.ofSeconds(30).toNanos()));
    double share = busy.get().minus(before).toMillis() / 10.0 / seconds;
    long growth = FileUtils.sizeOfDirectory(service.dataDir().toFile()) - bytes;
    Report.line(
        "200 followed tables in %s with no changes".formatted(kind),
        "%.1f%% of a core".formatted(share),
        "",
        "%,d bytes more".formatted(growth),
        Report.verdict("under 5%, no growth", share < 5 && growth <= 0));
  }

  /**
   * Each transaction stamps its rows with its number, and a reader notes when each number first
   * shows.
   */
  private void lag(Api api) {
    source.run(
        "CREATE TABLE pulse (id int PRIMARY KEY, sent bigint);\nINSERT INTO pulse VALUES (1, 0)");
    for (int i = 0; i < TABLES; i++) {
      source.run(
          "CREATE TABLE busy%d (id bigint PRIMARY KEY, name varchar(20), visits int);\nINSERT INTO busy%1$d SELECT seq, concat('user', seq), 0 FROM %s"
              .formatted(i, numbers(rows)));
      followed(api, "busy" + i, "busy" + i).sync().ok();
    }
    TestTable pulse = followed(api, "pulse", "pulse");
    pulse.sync().ok();
    Queue<Long> sent = new ConcurrentLinkedQueue<>();
    CompletableFuture<Void> writing =
        CompletableFuture.runAsync(() -> write(sent), work -> new Thread(work).start());
    List<Double> lags = new ArrayList<>();
    while (!writing.isDone() || !sent.isEmpty()) {
      long shown = pulse.rows("snapshot").getFirst().get("sent").asLong();
      while (!sent.isEmpty() && sent.peek() <= shown) {
        lags.add((System.nanoTime() - sent.remove()) / 1e9);
      }
      LockSupport.parkNanos(Duration.ofMillis(100).toNanos());
    }
    writing.join();
    List<Double> warm = lags.stream().skip(lags.size() / 4).sorted().toList();
    double lag = warm.get(warm.size() * 99 / 100);
    Report.line(
        "Lag at the 99th percentile, at %,d changes a second over %d tables of %,d keys in %s"
            .formatted(CHANGES_PER_SECOND, TABLES, rows, kind),
        Report.time(lag),
        "",
        "median " + Report.time(warm.get(warm.size() / 2)),
        Report.verdict("5 s", lag <= 5));
  }

  private void write(Queue<Long> sent) {
    Random random = new Random(1);
    int perSecond = CHANGES_PER_SECOND / ROWS_PER_TRANSACTION;
    try (Connection connection = source.connect();
        Statement statement = connection.createStatement()) {
      statement.execute(source.isPostgres() ? "SET synchronous_commit = off" : "SELECT 1");
      long start = System.nanoTime();
      for (long i = 0; i < (long) LOAD_SECONDS * perSecond; i++) {
        LockSupport.parkNanos(start + i * 1_000_000_000 / perSecond - System.nanoTime());
        statement.execute(
            "UPDATE busy%d SET visits = visits + 1 WHERE id IN (%s)"
                .formatted(
                    i % TABLES,
                    random
                        .longs(ROWS_PER_TRANSACTION, 1, rows)
                        .mapToObj(Long::toString)
                        .collect(joining(","))));
        if (i % TABLES == 0) {
          long now = System.nanoTime();
          statement.execute("UPDATE pulse SET sent = " + now);
          sent.add(now);
        }
      }
      if (System.nanoTime() - start > LOAD_SECONDS * 1.05e9) {
        Report.line(
            "The source took %.0f s for %d s of writes"
                .formatted((System.nanoTime() - start) / 1e9, LOAD_SECONDS),
            "",
            "",
            "",
            "");
      }
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  private void oneTransaction(Api api) {
    source.run("CREATE TABLE huge (id bigint PRIMARY KEY, name varchar(40))");
    TestTable table = followed(api, "huge", "huge");
    table.sync().ok();
    source.run("INSERT INTO huge SELECT seq, md5(concat(seq, '')) FROM " + numbers(10 * rows));
    double seconds = Report.seconds(() -> table.sync().ok());
    boolean works = api.get(table.path()).json().get("keys").asLong() == 10 * rows;
    Report.line(
        "One transaction of %,d rows in %s with `-Xmx256m`".formatted(10 * rows, kind),
        Report.time(seconds),
        "",
        works ? "works" : "fails",
        Report.verdict("works", works));
  }
}
