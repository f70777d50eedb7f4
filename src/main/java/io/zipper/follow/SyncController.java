package io.zipper.follow;

import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.Parameter;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.tags.Tag;
import io.zipper.load.LoadOptions;
import io.zipper.problem.Code;
import io.zipper.problem.Problem;
import io.zipper.run.Publisher;
import io.zipper.table.Table;
import io.zipper.table.TableName;
import io.zipper.warehouse.Warehouse;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** The call that waits for a followed table. */
@RestController
@Tag(name = "Loads")
public class SyncController {
  private static final Set<Code> GUARDS = EnumSet.of(Code.MASS_DELETE, Code.FOLLOW_STOPPED);

  private final Following following;
  private final Warehouse warehouse;
  private final Publisher publisher;

  /** A table that is level with its source. */
  public record Synced(@Schema(type = "string") TableName table, FollowStatus following) {}

  SyncController(Following following, Warehouse warehouse, Publisher publisher) {
    this.following = following;
    this.warehouse = warehouse;
    this.publisher = publisher;
  }

  @PostMapping("/tables/{table}/sync")
  @Operation(
      summary = "Wait until a followed table has all that its source has committed",
      description =
          "It answers once that is in the history, and published. A table that has stopped is tried"
              + " again.")
  Synced sync(
      @PathVariable("table") TableName name,
      @Parameter(
              description =
                  "Lift a guard, such as `mass-delete`. With `follow-stopped`, a stopped table"
                      + " skips to a new snapshot. Repeatable.")
          @RequestParam(required = false)
          String @Nullable [] force) {
    Table table = warehouse.get(name);
    if (!table.definition().follows()) {
      throw Code.NO_SOURCE.because(
          "The table follows no log, so there is nothing to sync. Set \"follow\": true in its"
              + " 'source', or load a date.");
    }
    Problem problem = following.sync(List.of(name), LoadOptions.parse(force, GUARDS)).get(name);
    if (problem != null) {
      throw problem.code().status() >= 500
          ? problem
          : Code.FOLLOW_STOPPED.because(
              "The table has stopped with %s. %s"
                  .formatted(problem.code().slug(), problem.detail()));
    }
    Problem.await(publisher.publish(table));
    return new Synced(name, following.status(table).orElseThrow());
  }
}
