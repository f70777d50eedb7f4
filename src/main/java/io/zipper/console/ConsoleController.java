package io.zipper.console;

import static java.util.Objects.requireNonNullElse;

import io.zipper.catalog.TableInfo;
import io.zipper.catalog.Tables;
import io.zipper.query.Queries;
import io.zipper.query.QueryFilter;
import io.zipper.query.Statistics;
import io.zipper.run.Ledger;
import io.zipper.run.Run;
import io.zipper.run.Runner;
import io.zipper.table.BusinessDate;
import io.zipper.table.Table;
import io.zipper.table.TableName;
import io.zipper.table.Timeline;
import io.zipper.warehouse.Warehouse;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.time.Clock;
import java.time.YearMonth;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Controller;
import org.springframework.ui.Model;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.servlet.ModelAndView;
import tools.jackson.databind.JsonNode;

/** The pages about tables and runs. */
@Controller
class ConsoleController {
  private static final int RUNS_SHOWN = 50;
  private static final int RUNS_FOR_CALENDAR = 500;
  private static final int CHART_DATES = 60;

  private final Tables tables;
  private final Warehouse warehouse;
  private final Queries queries;
  private final Ledger ledger;
  private final Runner runner;
  private final Clock clock;

  /** A line of the first page. */
  record Overview(TableInfo info, boolean fresh, @Nullable Run lastRun) {}

  ConsoleController(
      Tables tables,
      Warehouse warehouse,
      Queries queries,
      Ledger ledger,
      Runner runner,
      Clock clock) {
    this.tables = tables;
    this.warehouse = warehouse;
    this.queries = queries;
    this.ledger = ledger;
    this.runner = runner;
    this.clock = clock;
  }

  @GetMapping("/")
  String tables(Model model) {
    model.addAttribute(
        "tables",
        tables.all().stream()
            .map(table ->
                new Overview(
                    TableInfo.of(table),
                    table.isFresh(clock.instant()),
                    runs(table.name(), 1).stream().findFirst().orElse(null)))
            .toList());
    return "tables";
  }

  @GetMapping("/console/{name}")
  ModelAndView table(
      @PathVariable TableName name,
      @RequestParam(required = false) @Nullable YearMonth month,
      HttpServletRequest request)
      throws IOException {
    Table table = warehouse.get(name);
    List<Run> runs = runs(name, RUNS_FOR_CALENDAR);
    return Pages.about(table, "table")
        .addObject("fresh", table.isFresh(clock.instant()))
        .addObject("calendar", Calendar.of(table, runs, month, clock.instant()))
        .addObject("chart", Chart.of(recentChanges(table, request)))
        .addObject("runs", runs.stream().limit(5).toList());
  }

  private List<JsonNode> recentChanges(Table table, HttpServletRequest request) throws IOException {
    Optional<BusinessDate> newest = table.batches().horizon();
    if (newest.isEmpty()) {
      return List.of();
    }
    BusinessDate from =
        Stream.iterate(newest.get(), table.timeline()::previous)
            .skip(CHART_DATES - 1)
            .findFirst()
            .orElseThrow();
    // The first load inserts every key, and would dwarf all other bars.
    Optional<BusinessDate> second =
        table.batches().oldest().map(table.timeline()::next).map(date -> date.min(newest.get()));
    String start = table.show(second.map(from::max).orElse(from));
    return Pages.rows(
        queries.page(
            table.name(),
            reading -> new Statistics(reading, QueryFilter.NONE).timeline(start, null, null),
            CHART_DATES,
            null,
            request));
  }

  @GetMapping("/console/{name}/load")
  ModelAndView load(
      @PathVariable TableName name, @RequestParam(required = false) @Nullable String date) {
    Table table = warehouse.get(name);
    Timeline timeline = table.timeline();
    return Pages.about(table, "load")
        .addObject(
            "date",
            requireNonNullElse(
                date, table.show(timeline.previous(timeline.dateOf(clock.instant())))));
  }

  @GetMapping("/console")
  String runs(
      @RequestParam(required = false) @Nullable TableName table,
      @RequestParam(required = false) Run.@Nullable Status status,
      @RequestParam(required = false) @Nullable Long after,
      Model model) {
    Ledger.Page page = ledger.page(table, status, after, RUNS_SHOWN);
    model
        .addAttribute("runs", page.runs().stream().map(runner::live).toList())
        .addAttribute("next", page.next());
    model
        .addAttribute("table", table)
        .addAttribute("status", status)
        .addAttribute("statuses", Run.Status.values());
    return "runs";
  }

  private List<Run> runs(TableName table, int limit) {
    return ledger.page(table, null, null, limit).runs().stream().map(runner::live).toList();
  }
}
