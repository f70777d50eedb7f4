package io.zipper.table;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A run's proof of commit. It is stored with the data, so the warehouse can say what succeeded.
 *
 * @param revision the table's, after that commit
 */
public record Receipt(
    String runId, Counts rows, @Nullable Effect effect, long revision, Request request) {

  /** What else it takes to put the run back in a ledger that was lost. */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  public record Request(
      String kind, @Nullable String date, @Nullable String from, String by, Instant at) {}
}
