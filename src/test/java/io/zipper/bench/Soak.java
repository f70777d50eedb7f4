package io.zipper.bench;

import static io.zipper.support.Rows.D1;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.zipper.support.Database;
import io.zipper.support.Processes;
import io.zipper.support.RandomSource;
import io.zipper.support.Reply;
import io.zipper.support.Servers;
import io.zipper.support.TestTable;
import io.zipper.support.Wire;
import io.zipper.support.ZipperProcess;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * 20 tables load and are corrected while 50 clients query, four send events, one downloads a wide
 * table and one writes two followed tables. The service is killed and its source cut at random. All
 * on loopback, for a bounded time. Run it with dev/soak.
 *
 * <p>Every batch gives all its keys one value, which names its date and attempt. So an answer is
 * torn if its values differ, and wrong if it shows an attempt older than one that had been answered
 * with 200.
 */
public final class Soak {
  private static final int TABLES = 20;
  private static final int CLIENTS = 50;
  private static final int KEYS = 200;
  private static final int SENDERS = 4;
  private static final int WIDE_COLUMNS = 200;

  private final Database shop = Servers.mySql();
  private final Map<String, AtomicLong> tally = new ConcurrentSkipListMap<>();
  private final Queue<String> faults = new ConcurrentLinkedQueue<>();
  private final List<TestTable> tables = new ArrayList<>();
  private final List<Map<Integer, Integer>> answered =
      Stream.<Map<Integer, Integer>>generate(ConcurrentHashMap::new).limit(TABLES).toList();
  private final Set<String> answeredRuns = ConcurrentHashMap.newKeySet();
  private final AtomicIntegerArray answeredPosts = new AtomicIntegerArray(SENDERS);
  private volatile boolean ended;

  public static void main(String[] args) throws Exception {
    Soak soak = new Soak();
    soak.run(
        args.length < 1 ? 200 : Integer.parseInt(args[0]),
        Duration.ofSeconds(args.length < 2 ? 360 : Long.parseLong(args[1])));
    soak.faults.stream().limit(20).forEach(System.out::println);
    System.out.println(soak.tally + "\n" + soak.faults.size() + " faults");
    System.exit(soak.faults.isEmpty() ? 0 : 1);
  }

  private void run(int kills, Duration lastLife) throws Exception {
    try (Wire wire = new Wire(shop.port());
        ZipperProcess service =
            new ZipperProcess(
                // All of the heap from the start, so that its filling is not taken for growth.
                List.of("-Xms256m", "-Xmx256m", "-XX:+AlwaysPreTouch", "-XX:TieredStopAtLevel=1"),
                Stream.concat(
                        shop.via(wire.port()).settings("zipper.connections.shop").stream(),
                        // DuckDB's cache grows with the data, so its limit is set where the soak
                        // reaches it.
                        Stream.of(
                            "--zipper.duckdb.memory-limit=192MB",
                            "--zipper.runs.concurrent=4",
                            "--zipper.queries.concurrent=4"))
                    .toList())) {
      for (int i = 0; i < TABLES; i++) {
        TestTable table = service.api().table();
        shop.run("CREATE TABLE " + table.name() + " AS SELECT 0 AS attempt");
        table
            .define(
                "'source': {'connection': 'shop', 'dated': true, 'query': 'SELECT seq AS id, concat(:date, char(32 USING utf8mb4), attempt) AS v FROM seq_1_to_%d, %s'}"
                    .formatted(KEYS, table.name()))
            .ok();
        tables.add(table);
      }
      TestTable stream = service.api().table("'columns': {'v': 'int'}");
      TestTable wide = service.api().table();
      String cells =
          IntStream.range(0, WIDE_COLUMNS).mapToObj(column -> ",c" + column).collect(joining());
      wide.csv(
              "loads/full?date=" + D1,
              IntStream.range(0, 10)
                  .mapToObj(id -> id + cells + "\n")
                  .collect(joining("", "id" + cells + "\n", "")))
          .ok();
      List<String> followed = List.of("debit", "credit");
      RandomSource accounts = new RandomSource(shop, followed, 1);
      followed.forEach(name -> new TestTable(service.api(), name).follow("shop", "").is(201));
      followed.forEach(name -> new TestTable(service.api(), name).sync().ok());
      ExecutorService threads = Executors.newCachedThreadPool();
      IntStream.range(0, TABLES)
          .forEach(i -> threads.execute(() -> repeat(i, random -> load(i, random))));
      IntStream.range(0, CLIENTS).forEach(i -> threads.execute(() -> repeat(100 + i, this::query)));
      IntStream.range(0, SENDERS)
          .forEach(i -> threads.execute(() -> repeat(200 + i, random -> send(stream, i))));
      threads.execute(() -> repeat(300, random -> download(wide)));
      threads.execute(() ->
          repeat(
              400,
              _ -> {
                accounts.write();
                count("bursts of followed writes");
                accounts.checkBalance(service.api());
              }));
      kill(service, wire, kills);
      watch(service, wire, lastLife);
      ended = true;
      threads.shutdown();
      if (!threads.awaitTermination(2, TimeUnit.MINUTES)) {
        faults.add("A call never returned");
      }
      for (int i = 0; i < TABLES; i++) {
        tables.get(i).post("verify").ok();
        for (int day : answered.get(i).keySet()) {
          check(i, day);
        }
        count("tables verified");
      }
      wire.cutAfter(Long.MAX_VALUE);
      accounts.checkHistory(service.api());
      stream.post("verify").ok();
      IntStream.range(0, SENDERS).forEach(sender -> checkEvents(stream, sender));
      for (String id : answeredRuns) {
        assertThat(service.api().get("/runs/" + id).ok().json().get("status").asString())
            .isEqualTo("succeeded");
        count("answered runs found in the ledger");
      }
    }
  }

  /**
   * Every other life ends while it is starting, from its first moment on, and the rest under load.
   */
  private void kill(ZipperProcess service, Wire wire, int kills) throws InterruptedException {
    Random random = new Random(1);
    int startMillis = 3_000;
    for (int kill = 0; kill < kills; kill++) {
      if (!service.process().isAlive()) {
        faults.add(
            "The service ended by itself: " + Processes.read(service.log()).lines().toList());
      }
      service.kill();
      count("kills");
      if (kill % 2 == 0 && kill < kills - 1) {
        service.launch();
        Thread.sleep(random.nextInt(startMillis));
      } else {
        startMillis = (int) (1_000 * Report.seconds(service::start));
        wire.cutAfter(random.nextInt(50_000));
        Thread.sleep(random.nextInt(4_000));
      }
    }
  }

  /** Shows whether one process's footprint stays flat. */
  private void watch(ZipperProcess service, Wire wire, Duration length)
      throws InterruptedException, IOException {
    Random random = new Random(2);
    List<Footprint> footprints = new ArrayList<>();
    for (Instant end = Instant.now().plus(length); Instant.now().isBefore(end); ) {
      Thread.sleep(10_000);
      wire.cutAfter(random.nextInt(5_000));
      footprints.add(Footprint.of(service.process()));
      System.out.println(footprints.getLast());
    }
    // The first half of these is the last process warming up.
    Footprint warm = footprints.get(footprints.size() / 2);
    Footprint last = footprints.getLast();
    if (last.residentMib() > warm.residentMib() * 1.05
        || last.fileHandles() > warm.fileHandles() * 1.25) {
      faults.add("The footprint grew from " + warm + " to " + last);
    }
  }

  private record Footprint(long residentMib, long fileHandles) {
    static Footprint of(Process service) throws IOException {
      try (Stream<Path> handles = Files.list(Path.of("/proc/" + service.pid(), "fd"))) {
        return new Footprint(Lab.memoryMib(service, "VmRSS"), handles.count());
      }
    }
  }

  private void repeat(int seed, Consumer<Random> step) {
    Random random = new Random(seed);
    while (!ended) {
      try {
        step.accept(random);
      } catch (UncheckedIOException e) {
        count("calls that found the service dead");
      } catch (RuntimeException | AssertionError e) {
        faults.add(e.toString());
      }
      LockSupport.parkNanos(Duration.ofMillis(random.nextInt(1_000)).toNanos());
    }
  }

  private void load(int index, Random random) {
    TestTable table = tables.get(index);
    int loaded = answered.get(index).size();
    int day = random.nextBoolean() ? loaded : random.nextInt(loaded + 1);
    int attempt = (int) count("loads sent");
    shop.run("UPDATE " + table.name() + " SET attempt = " + attempt);
    Reply reply = table.pull("full", Shape.date(day) + "&replace=true");
    if (reply.status() == 502) {
      count("pulls cut");
    } else {
      answeredRuns.add(reply.ok().json().get("id").asString());
      answered.get(index).put(day, attempt);
      count(day == loaded ? "loads" : "corrections");
    }
  }

  /** Each post gives all of its sender's keys its own number. */
  private void send(TestTable stream, int sender) {
    checkEvents(stream, sender);
    int post = (int) count("posts sent");
    Reply reply =
        stream.events(
            "debezium",
            IntStream.range(0, KEYS)
                .mapToObj(key ->
                    "{'op':'u','after':{'id':%d,'sender':'s%d','v':%d},'source':{'ts_ms':1709287200000,'file':'b','pos':%d}}"
                        .formatted(sender * KEYS + key, sender, post, post))
                .toArray(String[]::new));
    answeredRuns.add(reply.ok().json().get("id").asString());
    answeredPosts.set(sender, post);
    count("posts");
  }

  private void checkEvents(TestTable stream, int sender) {
    if (answeredPosts.get(sender) > 0) {
      List<String> values = stream.lines("snapshot?filter=sender:s" + sender, "v");
      assertThat(values).hasSize(KEYS).containsOnly(values.get(0));
      assertThat(Integer.parseInt(values.get(0))).isGreaterThanOrEqualTo(answeredPosts.get(sender));
      count("answers checked");
    }
  }

  private void download(TestTable wide) {
    assertThat(wide.get("snapshot?format=csv").ok().text()).hasLineCount(11);
    count("wide downloads");
  }

  private void query(Random random) {
    int index = random.nextInt(TABLES);
    if (!answered.get(index).isEmpty()) {
      check(index, random.nextInt(answered.get(index).size()));
    }
  }

  private void check(int index, int day) {
    int attempt = answered.get(index).get(day);
    List<String> values = tables.get(index).lines("snapshot?date=" + Shape.date(day), "v");
    assertThat(values).hasSize(KEYS).containsOnly(values.get(0));
    assertThat(values.get(0)).startsWith(Shape.date(day));
    assertThat(Integer.parseInt(values.get(0).substring(Shape.date(day).length() + 1)))
        .isGreaterThanOrEqualTo(attempt);
    count("answers checked");
  }

  private long count(String what) {
    return tally.computeIfAbsent(what, _ -> new AtomicLong()).incrementAndGet();
  }
}
