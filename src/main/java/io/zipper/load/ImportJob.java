package io.zipper.load;

import io.zipper.engine.Engine;
import io.zipper.engine.Write;
import io.zipper.problem.Code;
import io.zipper.problem.Limits;
import io.zipper.progress.Progress;
import io.zipper.run.Outcome;
import io.zipper.run.Turn;
import io.zipper.source.file.Upload;
import io.zipper.source.jdbc.Pull;
import io.zipper.source.jdbc.Sources;
import io.zipper.stage.Adoption;
import io.zipper.stage.RawRows;
import io.zipper.table.Batch;
import io.zipper.table.BusinessDate;
import io.zipper.table.DateRange;
import io.zipper.table.Table;
import io.zipper.warehouse.Origin;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One import of an existing zipper table, from its file or source to its commit. */
final class ImportJob {
  private final Turn turn;
  private final Table table;
  private final Instant now;

  ImportJob(Turn turn, Instant now) {
    this.turn = turn;
    this.table = turn.table();
    this.now = now;
  }

  /** Imports the upload or, without one, the table's source. */
  Outcome run(@Nullable Upload upload, Sources sources, Adoption.Style style, boolean dryRun) {
    if (table.batches().horizon().isPresent()) {
      throw Code.TABLE_NOT_EMPTY.because(
          "The table already has history, and an import cannot be merged into it. Import into a new"
              + " table.");
    }
    RawRows raw =
        upload == null
            ? pull(sources)
            : upload.read(turn.warehouse().bench(), table.definition(), turn.progress());
    Adoption.Adopted adopted =
        new Adoption(table, style, turn.progress()).stage(turn.warehouse(), raw);
    List<BusinessDate> boundaries = adopted.dates();
    DateRange dates = new DateRange(boundaries.get(0), boundaries.get(boundaries.size() - 1));
    if (dates.to().isAfter(table.timeline().dateOf(now))) {
      throw Code.FUTURE_DATE.because(
          "A version starts or ends on %s, which is in the future. If that end means open, set it as 'openEnd' in the definition."
              .formatted(table.show(dates.to())));
    }
    turn.progress().enter(Progress.Phase.COMPARING);
    Table next = adopted.staged().table().with(table.batches().with(batchesOn(boundaries)));
    Write write =
        new Write(next, Write.Mode.OVERLAY, dates, Origin.INCREMENTAL, adopted.staged().batch());
    return Conclusion.of(turn, Engine.adopt(turn.warehouse(), write, adopted.spans()), dryRun);
  }

  private RawRows pull(Sources sources) {
    LoadJob.sourceOf(table);
    Pull whole = new Pull(table.definition(), DateRange.of(table.timeline().dateOf(now)), null);
    return sources.read(whole, turn.warehouse(), turn.progress()).rows();
  }

  private Map<BusinessDate, Batch> batchesOn(List<BusinessDate> boundaries) {
    if (boundaries.size() > Limits.DATES_PER_RUN) {
      turn.progress()
          .warn(
              "All versions were imported, but only the last %d dates are listed as loaded."
                  .formatted(Limits.DATES_PER_RUN));
    }
    return boundaries.stream()
        .skip(Math.max(0, boundaries.size() - Limits.DATES_PER_RUN))
        .collect(Collectors.toMap(date -> date, date -> Batch.INCREMENTAL));
  }
}
