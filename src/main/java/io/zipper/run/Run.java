package io.zipper.run;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonValue;
import io.swagger.v3.oas.annotations.media.Schema;
import io.zipper.problem.Code;
import io.zipper.progress.Progress;
import io.zipper.table.Counts;
import io.zipper.table.TableName;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** One write, or attempt at one, as the ledger has it. */
@JsonInclude(JsonInclude.Include.NON_NULL)
@Schema(description = "One write, or attempt at one.")
public record Run(
    String id,
    @Schema(type = "string", example = "users") TableName table,
    Kind kind,
    @Schema(description = "The date; for a range, its last.", example = "2022-06-01")
        @Nullable String date,
    @Schema(description = "The first date of a range.") @Nullable String from,
    boolean dryRun,
    Status status,
    @Schema(description = "While it runs: reading, checking, comparing or committing.")
        @Nullable String phase,
    @Schema(description = "While it runs: the rows read so far.") @Nullable Long rowsSoFar,
    @Nullable Counts rows,
    @Schema(description = "For a dry run: some keys that would change.")
        @Nullable List<KeyChange> sample,
    List<String> warnings,
    @Nullable Failure error,
    @Schema(description = "The name of the caller's token.") String requestedBy,
    Instant queuedAt,
    @Nullable Instant startedAt,
    @Nullable Instant finishedAt) {

  /** What a run does. */
  public enum Kind {
    FULL,
    INCREMENTAL,
    REVERT,
    CHANGES,
    IMPORT,
    VERIFY,
    PURGE,
    ERASE;

    @JsonValue
    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** Where a run is. It only ever moves forward. */
  public enum Status {
    QUEUED,
    RUNNING,
    SUCCEEDED,
    FAILED,
    CANCELLED;

    public boolean isOpen() {
      return this == QUEUED || this == RUNNING;
    }

    @JsonValue
    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** Why a run failed. */
  public record Failure(@Schema(type = "string") Code code, String detail) {}

  /** A key, and whether it is inserted, updated or deleted. */
  public record KeyChange(List<String> key, String change) {}

  Run ended(
      Status end,
      Outcome outcome,
      List<String> allWarnings,
      @Nullable Failure failure,
      Instant now) {
    return new Run(
        id,
        table,
        kind,
        date,
        from,
        dryRun,
        end,
        null,
        null,
        failure == null ? outcome.rows() : null,
        outcome.sample(),
        allWarnings,
        failure,
        requestedBy,
        queuedAt,
        startedAt,
        now);
  }

  Run started(Instant now) {
    return new Run(
        id,
        table,
        kind,
        date,
        from,
        dryRun,
        Status.RUNNING,
        null,
        null,
        null,
        null,
        warnings,
        null,
        requestedBy,
        queuedAt,
        now,
        null);
  }

  Run showing(Progress progress) {
    return status != Status.RUNNING
        ? this
        : new Run(
            id,
            table,
            kind,
            date,
            from,
            dryRun,
            status,
            progress.phase().toString(),
            progress.rows(),
            null,
            null,
            progress.warnings(),
            null,
            requestedBy,
            queuedAt,
            startedAt,
            null);
  }
}
