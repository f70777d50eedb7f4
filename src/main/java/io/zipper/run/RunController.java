package io.zipper.run;

import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.Parameter;
import io.swagger.v3.oas.annotations.tags.Tag;
import io.zipper.problem.Limits;
import io.zipper.table.TableName;
import org.jspecify.annotations.Nullable;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** The ledger over HTTP. */
@RestController
@Tag(name = "Runs", description = "The ledger: every write, with its counts, warnings and error.")
class RunController {
  private final Ledger ledger;
  private final Runner runner;

  RunController(Ledger ledger, Runner runner) {
    this.ledger = ledger;
    this.runner = runner;
  }

  @GetMapping("/runs")
  @Operation(summary = "List runs, newest first")
  Ledger.Page list(
      @RequestParam(required = false) @Nullable TableName table,
      @RequestParam(required = false) Run.@Nullable Status status,
      @Parameter(description = "At most 10,000.") @RequestParam(defaultValue = "100") int limit,
      @Parameter(description = "The `next` of the page before.") @RequestParam(required = false)
          @Nullable Long after) {
    Ledger.Page page = ledger.page(table, status, after, Limits.checkPageSize(limit));
    return new Ledger.Page(page.runs().stream().map(runner::live).toList(), page.next());
  }

  @GetMapping("/runs/{id}")
  @Operation(
      summary = "Show a run",
      description = "A running one shows its phase and its rows so far.")
  Run get(@PathVariable String id) {
    return runner.get(id);
  }

  @PostMapping("/runs/{id}/cancel")
  @Operation(
      summary = "Cancel a run",
      description =
          "A queued or running run stops and changes nothing. One that is past its commit answers"
              + " 409.")
  Run cancel(@PathVariable String id) {
    return runner.cancel(id);
  }
}
