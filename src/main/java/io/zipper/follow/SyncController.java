package io.zipper.follow;

import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.Parameter;
import io.swagger.v3.oas.annotations.tags.Tag;
import io.zipper.table.TableName;
import io.zipper.warehouse.Warehouse;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** The call that waits for a followed table. */
@RestController
@Tag(name = "Loads")
class SyncController {

  private final Syncs syncs;
  private final Warehouse warehouse;

  SyncController(Syncs syncs, Warehouse warehouse) {
    this.syncs = syncs;
    this.warehouse = warehouse;
  }

  @PostMapping("/tables/{table}/sync")
  @Operation(
      summary = "Wait until a followed table has all that its source has committed",
      description =
          "It answers once that is in the history, and published. A table that has stopped is tried"
              + " again.")
  Syncs.Synced sync(
      @PathVariable("table") TableName name,
      @Parameter(
              description =
                  "Lift a guard, such as `mass-delete`. With `follow-stopped`, a stopped table"
                      + " skips to a new snapshot. Repeatable.")
          @RequestParam(required = false)
          String @Nullable [] force) {
    return syncs.await(List.of(warehouse.get(name)), force).getFirst();
  }
}
