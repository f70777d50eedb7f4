package io.zipper.bench;

import io.zipper.support.Database;
import io.zipper.support.Servers;
import io.zipper.support.TestTable;
import io.zipper.support.ZipperProcess;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;

/** Publishing, against the same work done inside the target, and an as-of join in POST /sql. */
final class Publishing {
  private static final int NIGHTS = 7;
  private static final String PULLED =
      "'zone': 'UTC', 'changedAt': ['seen'], 'hardDeletes': 'ignore',"
          + " 'source': {'connection': 'pg', 'table': 'users'}";
  private static final String PUBLISHED = ", 'publish': {'connection': 'pg'}";

  private final Lab lab;
  private final Shape shape = Shape.mixed(1_000_000);
  private final Database postgres = Servers.postgres();

  Publishing(Lab lab) {
    this.lab = lab;
  }

  void run() {
    List<String> settings = new ArrayList<>(postgres.settings("zipper.connections.pg"));
    settings.addAll(Servers.mySql().settings("zipper.connections.shop"));
    try (ZipperProcess service = Lab.service(List.of("-Xmx256m"), settings)) {
      TestTable small = imported(service, 40);
      TestTable large = imported(service, 400);
      asOfJoin(service, large);
      firstCopyInMySql(large);
      firstCopyInPostgres(large);
      small.define(PULLED + PUBLISHED).ok();
      nights(small, large);
    }
  }

  /** A table whose history is that of those many days, of which the last is day 400. */
  private TestTable imported(ZipperProcess service, int days) {
    TestTable table = service.api().table("'zone': 'UTC'");
    String versions =
        "FROM (%s) WHERE end_date > DATE '%s'"
            .formatted(shape.versions(400), Shape.date(400 - days));
    Lab.upload(table, "import", lab.file("versions.parquet", versions));
    Lab.settle(table);
    return table;
  }

  private void asOfJoin(ZipperProcess service, TestTable users) {
    TestTable orders = service.api().table();
    lab.load(
        orders,
        "full",
        400,
        "SELECT i AS id, (hash(i) %% %d)::BIGINT AS user_id, DATE '%s' + (hash(i, 1) %% 400)::INT AS day, (hash(i, 2) %% 500)::BIGINT AS amount FROM range(%d) t(i)"
            .formatted(shape.keys(), Shape.date(0), 10 * shape.keys()));
    Lab.settle(orders);
    lab.run(
        "CREATE TABLE orders AS FROM '%s'; CREATE TABLE users AS FROM '%s'"
            .formatted(lab.path("batch.parquet"), lab.path("versions.parquet")));
    lab.reopen();
    Function<List<String>, String> join =
        tables ->
            "SELECT u.tier, sum(o.amount) FROM %s o JOIN %s u ON u.id = o.user_id AND o.day >= u.start_date AND o.day < u.end_date GROUP BY ALL"
                .formatted(tables.get(0), tables.get(1));
    Report.within(
        "An as-of join of %,d facts in `/sql`, against plain tables".formatted(10 * shape.keys()),
        Report.median(
            5,
            () ->
                service
                    .api()
                    .sql(join.apply(List.of(orders.name() + "_current", users.name())))
                    .ok()),
        Report.median(5, () -> lab.lines(join.apply(List.of("orders", "users")))),
        1.2);
  }

  private void firstCopyInPostgres(TestTable table) {
    double zipper = Report.seconds(() -> table.define(PULLED + PUBLISHED).ok());
    Path file = Path.of(postgres.lines("SHOW data_directory").getFirst(), "versions.csv");
    postgres.run("COPY %s TO '%s' (FORMAT csv);\nCHECKPOINT".formatted(table.name(), file));
    double bulk =
        Report.seconds(() ->
            postgres.run(
                Script.of(
                    """
                    BEGIN;
                    CREATE TABLE bulk (LIKE {copy});
                    COPY bulk FROM '{file}' (FORMAT csv, FREEZE);
                    ALTER TABLE bulk ADD PRIMARY KEY (version_id);
                    CREATE INDEX ON bulk (id, start_date);
                    COMMIT\
                    """,
                    "copy",
                    table.name(),
                    "file",
                    file)));
    postgres.run("DROP TABLE bulk");
    Report.within(
        firstCopy(table) + " in PostgreSQL, against COPY and the indexes", zipper, bulk, 1.5);
  }

  private void firstCopyInMySql(TestTable table) {
    Database shop = Servers.mySql();
    double zipper =
        Report.seconds(() -> table.define(PULLED + ", 'publish': {'connection': 'shop'}").ok());
    Path file = lab.path("versions.tsv");
    shop.run(
        "SELECT * FROM %s INTO OUTFILE '%s';\nCREATE TABLE bulk LIKE %s;\nDROP INDEX by_key ON bulk"
            .formatted(table.name(), file, table.name()));
    double bulk =
        Report.seconds(() ->
            shop.run(
                "LOAD DATA INFILE '%s' INTO TABLE bulk;\nCREATE INDEX by_key ON bulk (id, start_date)"
                    .formatted(file)));
    shop.run("DROP TABLE bulk");
    Report.within(
        firstCopy(table) + " in MariaDB, against LOAD DATA and the index", zipper, bulk, 1.5);
  }

  private static String firstCopy(TestTable table) {
    return "A first copy of %,d versions"
        .formatted(table.api().get(table.path()).json().get("versions").asLong());
  }

  /** Each night changes 1% of the source, and then each table and dbt's shape take it in turn. */
  private void nights(TestTable small, TestTable large) {
    postgres.run(
        Script.of(
            """
            CREATE TABLE users AS SELECT id, {values} FROM {copy}_current ORDER BY id;
            CREATE INDEX ON users (seen);
            CREATE TABLE snapshot AS SELECT id, {values}, md5(id || '|' || start_date) AS scd_id,
              start_date::timestamp AS valid_from, nullif(end_date, '9999-12-31')::timestamp AS valid_to FROM {copy};
            VACUUM ANALYZE;
            CHECKPOINT\
            """,
            "values",
            String.join(", ", shape.values().keySet()),
            "copy",
            small.name()));
    double[][] seconds = new double[3][NIGHTS];
    // The first night is not timed, since it has no watermark to go by.
    for (int night = -1; night < NIGHTS; night++) {
      String date = Shape.date(402 + night);
      postgres.run(
          "UPDATE users SET visits = visits + 1, seen = TIMESTAMP '%s' + id %% 80000 * INTERVAL '1 s' WHERE abs(hashtext(id || '%s')) %% 100 = 0"
              .formatted(date, date));
      List<Runnable> work =
          List.of(() -> pull(small, date), () -> pull(large, date), this::dbtSnapshot);
      for (int i = 0; i < work.size(); i++) {
        seconds[i][Math.max(night, 0)] = Report.seconds(work.get(i));
      }
    }
    double[] medians =
        Stream.of(seconds)
            .mapToDouble(all -> DoubleStream.of(all).sorted().toArray()[NIGHTS / 2])
            .toArray();
    Report.faster(
        "Pull, load and publish 1%% of %,d keys, against dbt's shape in that PostgreSQL"
            .formatted(shape.keys()),
        medians[0],
        medians[2],
        3);
    Report.within("That with ten times the closed history", medians[1], medians[0], 1.3);
    small.post("verify").ok();
  }

  private static void pull(TestTable table, String date) {
    table.pull("incremental", date + "&force=source-has-moved-on").ok();
  }

  /** The timestamp strategy, which is dbt's fastest. */
  private void dbtSnapshot() {
    postgres.run(
        Script.of(
            """
            BEGIN;
            CREATE TEMP TABLE staged AS
            WITH opened AS (SELECT * FROM snapshot WHERE valid_to IS NULL)
            SELECT 'insert' AS change, s.*, md5(s.id || '|' || s.seen) AS scd_id
            FROM users s LEFT JOIN opened o ON s.id = o.id WHERE o.id IS NULL OR o.seen < s.seen
            UNION ALL
            SELECT 'update', s.*, o.scd_id FROM users s JOIN opened o ON s.id = o.id WHERE o.seen < s.seen;
            UPDATE snapshot t SET valid_to = s.seen FROM staged s
            WHERE s.scd_id = t.scd_id AND s.change = 'update' AND t.valid_to IS NULL;
            INSERT INTO snapshot SELECT id, {values}, scd_id, seen, NULL FROM staged WHERE change = 'insert';
            COMMIT\
            """,
            "values",
            String.join(", ", shape.values().keySet())));
  }
}
