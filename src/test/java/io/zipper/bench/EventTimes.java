package io.zipper.bench;

import static io.zipper.support.Rows.D1;

import io.zipper.support.TestTable;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;

/** Posts of Debezium events for random keys of a large table. Each series has a date of its own. */
final class EventTimes {
  // One whole round of sorting and checkpoints.
  private static final int EVENTS = 1_700_000;
  private static final int SMALL_POSTS = 51;

  private final Lab lab;
  private final TestTable table;
  private final Shape shape;
  private LocalDate date = LocalDate.parse(D1);
  private int posts;

  EventTimes(Lab lab, TestTable table, Shape shape) {
    this.lab = lab;
    this.table = table;
    this.shape = shape;
  }

  void run() {
    series(10_000, 1);
    series(10_000, 4);
    series(10_000, 8);
    series(50_000, 1);
    smallPosts("on a date with 1.7M");
    date = date.plusDays(1);
    post(events(50_000));
    smallPosts("on a date with 50,000");
  }

  private void series(int size, int senders) {
    date = date.plusDays(1);
    Queue<Path> files =
        new ConcurrentLinkedQueue<>(
            Stream.generate(() -> events(size)).limit(EVENTS / size).toList());
    Runnable send =
        () -> Stream.generate(files::poll).takeWhile(Objects::nonNull).forEach(this::post);
    double seconds =
        Report.seconds(() ->
            Stream.generate(
                    () -> CompletableFuture.runAsync(send, work -> new Thread(work).start()))
                .limit(senders)
                .toList()
                .forEach(CompletableFuture::join));
    double rate = EVENTS / (seconds + Lab.settle(table));
    Report.line(
        "Change events in posts of %,d, %d at a time".formatted(size, senders),
        "%,.0f a second".formatted(rate),
        "",
        "",
        size == 10_000 ? Report.verdict("50,000 a second", rate >= 50_000) : "");
  }

  private void smallPosts(String when) {
    Path oneRow = lab.file("batch.parquet", shape.full(0) + " LIMIT 1");
    Report.within(
        "A post of 100 events " + when + ", against a one-row load into an empty table",
        Report.medianOf(SMALL_POSTS, () -> post(events(100))),
        Report.medianOf(
            SMALL_POSTS, () -> Lab.upload(table.api().table(), "loads/full?date=" + D1, oneRow)),
        3);
  }

  private double post(Path events) {
    return Lab.upload(table, "changes?format=debezium&exactYears=true&zeroDates=false", events);
  }

  private Path events(int size) {
    int post = ++posts;
    return lab.file(
        post + ".ndjson",
        Script.of(
            """
            SELECT 'u' AS op, {'id': id, 'name': name, 'email': email, 'tier': tier, 'balance': balance::VARCHAR, 'visits': {post},
                   'born': born - DATE '1970-01-01', 'seen': epoch_ms(seen), 'score': score} AS after, after AS before,
                   {'table': 'users', 'ts_ms': {midnight} + {post} * 1000, 'file': 'bin.000001',
                'pos': {post} * 100000 + row_number() OVER (ORDER BY hash(id, {post})), 'row': 0} AS source
            FROM ({changes}) ORDER BY hash(id, {post}) LIMIT {size}\
            """,
            "midnight",
            date.toEpochDay() * 86_400_000,
            "post",
            post,
            "changes",
            shape.changes(1_000 + post),
            "size",
            size));
  }
}
