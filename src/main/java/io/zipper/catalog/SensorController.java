package io.zipper.catalog;

import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.Parameter;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.tags.Tag;
import io.zipper.problem.Limits;
import io.zipper.problem.Problem;
import io.zipper.table.Batch;
import io.zipper.table.BusinessDate;
import io.zipper.table.Table;
import io.zipper.table.TableName;
import io.zipper.warehouse.Warehouse;
import io.zipper.web.Problems;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** Which dates are loaded. */
@RestController
@RequestMapping("/tables/{table}/loads")
@Tag(name = "Loads")
class SensorController {

  private final Warehouse warehouse;
  private final Sensor sensor;

  /** A date that holds a batch. */
  record Loaded(String date, @Schema(allowableValues = {"full", "incremental"}) String kind) {}

  /** A page of loaded dates, oldest first. */
  record LoadedDates(List<Loaded> rows, @Nullable String next) {}

  SensorController(Warehouse warehouse, Sensor sensor) {
    this.warehouse = warehouse;
    this.sensor = sensor;
  }

  @GetMapping
  @Operation(summary = "List the loaded dates")
  LoadedDates list(
      @PathVariable("table") TableName name,
      @RequestParam(defaultValue = "1000") int limit,
      @Parameter(description = "The `next` of the page before.") @RequestParam(required = false)
          @Nullable String after) {
    Table table = warehouse.get(name);
    BusinessDate from = after == null ? BusinessDate.DAWN : table.timeline().parse(after);
    List<Loaded> dates =
        Stream.iterate(
                table.batches().after(from, table.timeline()),
                Optional::isPresent,
                date -> table.batches().after(date.orElseThrow(), table.timeline()))
            .limit(Limits.checkPageSize(limit) + 1L)
            .map(Optional::orElseThrow)
            .map(
                date -> new Loaded(table.show(date), table.batches().at(date).orElseThrow().kind()))
            .toList();
    return dates.size() > limit
        ? new LoadedDates(dates.subList(0, limit), dates.get(limit - 1).date())
        : new LoadedDates(dates, null);
  }

  @GetMapping("/{date}")
  @Operation(
      summary = "Ask whether a date is loaded",
      description =
          "For sensors: 200 loaded, 404 not yet, 409 not loaded and its last run failed, 400 no"
              + " such table.")
  ResponseEntity<Object> sense(
      @PathVariable("table") TableName name,
      @Parameter(example = "2024-03-01") @PathVariable("date") String text) {
    Optional<Table> found = warehouse.find(name);
    if (found.isEmpty()) {
      // A sensor would wait for ever on a 404.
      return Problems.response(name.missing(), HttpStatus.BAD_REQUEST.value(), null);
    }
    Table table = found.get();
    BusinessDate date = table.timeline().parse(text);
    return switch (sensor.sense(table, date)) {
      case Sensor.Loaded(Batch batch) ->
          ResponseEntity.ok(new Loaded(table.show(date), batch.kind()));
      case Sensor.Unloaded(Problem why, String runId) ->
          Problems.response(why, why.code().status(), runId);
    };
  }
}
