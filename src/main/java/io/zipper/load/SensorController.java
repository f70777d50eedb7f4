package io.zipper.load;

import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.Parameter;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.tags.Tag;
import io.zipper.problem.Code;
import io.zipper.problem.Limits;
import io.zipper.problem.Problem;
import io.zipper.publish.Copies;
import io.zipper.run.Ledger;
import io.zipper.run.Run;
import io.zipper.table.Batch;
import io.zipper.table.BusinessDate;
import io.zipper.table.Table;
import io.zipper.table.TableName;
import io.zipper.warehouse.Warehouse;
import io.zipper.web.Problems;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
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
  private static final Duration COPY_WAIT = Duration.ofSeconds(3);

  private final Warehouse warehouse;
  private final Copies copies;
  private final Ledger ledger;

  /** A date that holds a batch. */
  record Loaded(String date, @Schema(allowableValues = {"full", "incremental"}) String kind) {}

  /** A page of loaded dates, oldest first. */
  record LoadedDates(List<Loaded> rows, @Nullable String next) {}

  SensorController(Warehouse warehouse, Copies copies, Ledger ledger) {
    this.copies = copies;
    this.warehouse = warehouse;
    this.ledger = ledger;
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
        table.batches().loaded().tailMap(from, false).entrySet().stream()
            .limit(Limits.checkPageSize(limit) + 1L)
            .map(batch -> new Loaded(table.show(batch.getKey()), batch.getValue().kind()))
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
    table.checkReadable(date);
    Optional<Batch> batch = table.batches().at(date);
    if (batch.isPresent()) {
      checkPublished(table, date);
      return ResponseEntity.ok(new Loaded(table.show(date), batch.get().kind()));
    }
    Optional<Run> last = ledger.lastAttempt(name, date);
    Run.Failure error =
        last.filter(run -> run.status() == Run.Status.FAILED).map(Run::error).orElse(null);
    if (error == null) {
      throw Code.NOT_LOADED.because(table.show(date) + " is not loaded yet. Ask again later.");
    }
    Problem failed =
        Code.LOAD_FAILED.because(
            "The last run for %s failed with %s: %s"
                .formatted(table.show(date), error.code().slug(), error.detail()));
    return Problems.response(failed, failed.code().status(), last.orElseThrow().id());
  }

  /**
   * The copy itself is asked, since another instance may have written it, or someone dropped it.
   */
  private void checkPublished(Table table, BusinessDate date) {
    try {
      copies.publish(table).orTimeout(COPY_WAIT.toMillis(), TimeUnit.MILLISECONDS).join();
    } catch (CompletionException e) {
      throw Code.NOT_LOADED.because(
          "%s is committed. %s Ask again later."
              .formatted(
                  table.show(date),
                  e.getCause() instanceof Problem problem
                      ? problem.detail()
                      : "It is still being published."));
    }
  }
}
