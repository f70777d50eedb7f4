package io.zipper.maintenance;

import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.Parameter;
import io.swagger.v3.oas.annotations.tags.Tag;
import io.zipper.problem.Code;
import io.zipper.query.QueryFilter;
import io.zipper.run.Answers;
import io.zipper.run.StartsRun;
import io.zipper.table.Table;
import io.zipper.table.TableName;
import io.zipper.warehouse.Warehouse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.security.Principal;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.http.ContentDisposition;
import org.springframework.http.HttpHeaders;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** The calls that check, trim and back up history. */
@RestController
@Tag(name = "Upkeep", description = "Verify, purge, erase and back up.")
class MaintenanceController {
  private final MaintenanceRuns maintenance;
  private final Warehouse warehouse;
  private final Compaction compaction;
  private final Backup backup;

  MaintenanceController(
      MaintenanceRuns maintenance, Warehouse warehouse, Compaction compaction, Backup backup) {
    this.backup = backup;
    this.maintenance = maintenance;
    this.warehouse = warehouse;
    this.compaction = compaction;
  }

  @PostMapping("/tables/{table}/verify")
  @Operation(
      summary = "Check the versions against the batches",
      description =
          "Also for overlaps and empty intervals. Damage answers 409, and names some keys.")
  @StartsRun
  ResponseEntity<Object> verify(
      @PathVariable TableName table, HttpServletRequest request, Principal caller) {
    return Answers.to(request, maintenance.verify(warehouse.get(table), caller.getName()));
  }

  @PostMapping("/tables/{table}/purge")
  @Operation(
      summary = "Drop the history before a date",
      description = "Snapshots from that date on are untouched. It cannot be undone.")
  @StartsRun
  ResponseEntity<Object> purge(
      @PathVariable("table") TableName name,
      @RequestParam String before,
      HttpServletRequest request,
      Principal caller) {
    Table table = warehouse.get(name);
    return Answers.to(
        request, maintenance.purge(table, table.timeline().parse(before), caller.getName()));
  }

  @DeleteMapping("/tables/{table}/history/{id}")
  @Operation(
      summary = "Erase one key",
      description = "From every version, batch, journal and ledger message. It cannot be undone.")
  @StartsRun
  ResponseEntity<Object> erase(
      @PathVariable TableName table,
      @PathVariable String id,
      HttpServletRequest request,
      Principal caller) {
    return eraseByKey(table, new String[] {id}, request, caller);
  }

  @DeleteMapping("/tables/{table}/history")
  @Operation(summary = "Erase one key, composite or of any text")
  @StartsRun
  ResponseEntity<Object> eraseByKey(
      @PathVariable TableName table,
      @RequestParam String[] key,
      HttpServletRequest request,
      Principal caller) {
    return Answers.to(
        request, maintenance.erase(warehouse.get(table), List.of(key), caller.getName()));
  }

  @PostMapping("/tables/{table}/erase")
  @Operation(
      summary = "Erase every key of which a version matches a filter",
      description = "Or only some of their columns. It cannot be undone.")
  @StartsRun
  ResponseEntity<Object> eraseByFilter(
      @PathVariable TableName table,
      @Parameter(
              description = "`column:value`, as in queries. Repeatable.",
              example = "user_id:1004")
          @RequestParam
          String[] filter,
      @Parameter(
              description = "Keep the keys, and make these columns NULL. With commas between them.")
          @RequestParam(required = false)
          @Nullable String redact,
      @RequestParam(defaultValue = "false") boolean dryRun,
      HttpServletRequest request,
      Principal caller) {
    if (filter.length == 0) {
      throw Code.BAD_REQUEST.because("'filter' has no value. Write it as column:value.");
    }
    FilteredErasure erasure =
        new FilteredErasure(
            new QueryFilter(null, filter),
            redact == null ? List.of() : List.of(redact.split(",", -1)),
            dryRun);
    return Answers.to(request, maintenance.erase(warehouse.get(table), erasure, caller.getName()));
  }

  @PostMapping("/backup")
  @Operation(
      summary = "Download a backup of the embedded warehouse and ledger",
      description = "To restore, unpack the zip into an empty data folder.")
  void backUp(HttpServletResponse response) throws IOException {
    backup.writeTo(() -> {
      response.setContentType("application/zip");
      response.setHeader(
          HttpHeaders.CONTENT_DISPOSITION,
          ContentDisposition.attachment().filename("zipper-backup.zip").build().toString());
      return response.getOutputStream();
    });
  }

  @PostMapping("/compact")
  @Operation(
      summary = "Remove purged, erased and dropped rows from the disk",
      description = "Writes wait while it runs. Queries go on.")
  void compact() {
    compaction.compact(false);
  }
}
