package io.zipper.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.zipper.catalog.Tables;
import io.zipper.load.LoadOptions;
import io.zipper.load.LoadRequest;
import io.zipper.load.Loads;
import io.zipper.local.LocalEngine;
import io.zipper.local.Scratch;
import io.zipper.source.file.FileFormat;
import io.zipper.source.file.Upload;
import io.zipper.table.BusinessDate;
import io.zipper.table.DateRange;
import io.zipper.table.StoredJson;
import io.zipper.table.TableName;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.LocalDate;
import java.util.List;
import org.springframework.boot.context.event.ApplicationReadyEvent;
import org.springframework.context.annotation.Profile;
import org.springframework.context.event.EventListener;
import org.springframework.stereotype.Component;

/** Fills an empty service with six weeks of history, and prints where to look. */
@Component
@Profile("demo")
class Demo {
  private static final int DAYS = 42;
  private static final int MISSED_DAY = 17;
  private static final int BROKEN_DAY = 30;
  private static final List<String> CITIES =
      List.of("Beijing", "Shanghai", "Shenzhen", "Hangzhou", "Chengdu", "Wuhan");

  private final Tables tables;
  private final Loads loads;
  private final LocalEngine localEngine;
  private final Clock clock;

  Demo(Tables tables, Loads loads, LocalEngine localEngine, Clock clock) {
    this.tables = tables;
    this.loads = loads;
    this.localEngine = localEngine;
    this.clock = clock;
  }

  @EventListener
  void run(ApplicationReadyEvent ready) throws IOException {
    load(
        "products",
        """
        {"key": ["sku"], "columns": {"price": "decimal(10,2)", "stock": "int"}, "overwrite": ["stock"]}\
        """,
        new DemoRows(
            "sku,category,status,price,stock",
            "P%04d",
            600,
            List.of(
                DemoRows.anyOf(List.of("tea", "kitchen", "garden", "books", "toys")),
                DemoRows.anyOf(List.of("in review", "on sale", "on sale", "sold out")),
                random -> (5 + random.nextInt(200)) + ".90",
                random -> Integer.toString(random.nextInt(500)))),
        1);
    load(
        "stores",
        """
        {"key": ["id"], "columns": {"id": "bigint", "staff": "int"}, "intervals": "closed", "openEnd": "9999-99-99"}\
        """,
        new DemoRows(
            "id,city,format,staff",
            "%d",
            300,
            List.of(
                DemoRows.anyOf(CITIES),
                DemoRows.anyOf(List.of("kiosk", "standard", "flagship")),
                random -> Integer.toString(2 + random.nextInt(40)))),
        7);
    load(
        "accounts",
        """
        {"key": ["id"], "columns": {"id": "bigint", "credit": "decimal(12,2)"}, "original": ["channel"]}\
        """,
        new DemoRows(
            "id,tier,city,channel,credit",
            "%d",
            2_000,
            List.of(
                DemoRows.anyOf(List.of("basic", "silver", "gold")),
                DemoRows.anyOf(CITIES),
                DemoRows.anyOf(List.of("web", "app", "store")),
                random -> Integer.toString(500 * random.nextInt(40)))),
        7);
    String base =
        "http://localhost:"
            + ready.getApplicationContext().getEnvironment().getProperty("local.server.port");
    System.out.println(
        String.join(
            "\n",
            "",
            "The demo is ready. Stop it with Ctrl-C.",
            "",
            "  Console      " + base + "/",
            "  Swagger UI   " + base + "/swagger-ui.html",
            "  One history  " + base + "/tables/products/history/P0007",
            "  A snapshot   "
                + base
                + "/tables/stores/snapshot?date="
                + LocalDate.now(clock).minusDays(14),
            "  Health       " + base + "/actuator/health",
            ""));
  }

  /** One day is left out and one is sent broken, so that there is something to repair. */
  private void load(String name, String definition, DemoRows rows, int daysBetweenFulls)
      throws IOException {
    Tables.Defined defined =
        tables.define(
            new TableName(name),
            StoredJson.MAPPER.readTree(definition),
            Tables.Sources.MUST_ANSWER);
    for (int day = 0; day < DAYS && defined.created(); day++) {
      boolean full = day % daysBetweenFulls == 0;
      String csv = rows.nextDay(full);
      if (day != MISSED_DAY) {
        Scratch scratch = localEngine.newScratch();
        Path file =
            Files.writeString(
                scratch.newFile("csv"), day == BROKEN_DAY ? csv + "cut off,here\n" : csv);
        DateRange date = DateRange.of(BusinessDate.of(LocalDate.now(clock).minusDays(DAYS - day)));
        loads
            .load(
                defined.table(),
                new LoadRequest(
                    full,
                    date,
                    false,
                    false,
                    LoadOptions.NONE,
                    new Upload(file, FileFormat.CSV, UTF_8, true)),
                "demo",
                scratch)
            .await();
      }
    }
  }
}
