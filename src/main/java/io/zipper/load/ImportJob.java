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
import io.zipper.source.jdbc.SourceView;
import io.zipper.source.jdbc.Sources;
import io.zipper.stage.Adoption;
import io.zipper.stage.RawColumn;
import io.zipper.stage.RawRows;
import io.zipper.table.Batch;
import io.zipper.table.BusinessDate;
import io.zipper.table.ColumnType;
import io.zipper.table.DateRange;
import io.zipper.table.Definition;
import io.zipper.table.Table;
import io.zipper.warehouse.Origin;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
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
            ? fromSource(sources, source -> source.rows(null).rows())
            : typedAsSource(
                upload.read(turn.warehouse().bench(), table.definition(), turn.progress()),
                sources,
                style);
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

  private <T> T fromSource(Sources sources, Function<SourceView, T> work) {
    LoadJob.sourceOf(table);
    return sources.read(
        new Pull(table.definition(), DateRange.of(table.timeline().dateOf(now))),
        turn.warehouse(),
        turn.progress(),
        work);
  }

  /**
   * A file's columns take the types that later pulls will have, or those would all differ from it.
   */
  private RawRows typedAsSource(RawRows file, Sources sources, Adoption.Style style) {
    Definition definition = table.definition();
    Predicate<RawColumn> isUntyped =
        column ->
            definition.declaredType(column.name()).isEmpty()
                && !definition.lists(
                    List.of(style.startColumn(), style.endColumn()), column.name());
    if (definition.source() == null || file.columns().stream().noneMatch(isUntyped)) {
      return file;
    }
    Map<String, ColumnType> types = new HashMap<>();
    fromSource(sources, SourceView::columns)
        .forEach(column -> types.put(definition.identity(column.name()), column.offered()));
    return file.withEach(
        column ->
            isUntyped.test(column)
                ? column.storedAs(types.get(definition.identity(column.name())))
                : column);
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
