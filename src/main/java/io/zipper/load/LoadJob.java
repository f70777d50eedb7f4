package io.zipper.load;

import io.zipper.history.Origin;
import io.zipper.history.plan.Plan;
import io.zipper.history.plan.Planner;
import io.zipper.history.plan.StagedBatch;
import io.zipper.history.plan.Write;
import io.zipper.history.pull.HardDeletes;
import io.zipper.history.pull.LateColumns;
import io.zipper.history.pull.LivePull;
import io.zipper.history.pull.SkippedDates;
import io.zipper.problem.Code;
import io.zipper.problem.Problem;
import io.zipper.progress.Progress;
import io.zipper.run.Outcome;
import io.zipper.run.RunContext;
import io.zipper.source.file.Upload;
import io.zipper.source.jdbc.Pull;
import io.zipper.source.jdbc.Pulled;
import io.zipper.source.jdbc.SourceReader;
import io.zipper.stage.BatchSpec;
import io.zipper.stage.SourceKeys;
import io.zipper.stage.Staged;
import io.zipper.table.Batch;
import io.zipper.table.Batches;
import io.zipper.table.BusinessDate;
import io.zipper.table.DateRange;
import io.zipper.table.Definition;
import io.zipper.table.EventStream;
import io.zipper.table.Table;
import io.zipper.warehouse.Reading;
import java.time.Instant;
import java.time.LocalDateTime;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** One load, from its source or file to its commit. */
final class LoadJob {
  private final RunContext context;
  private final Table table;
  private final LoadRequest request;
  private final DateRange dates;
  private final BatchSpec.Kind kind;
  private final Guards guards;
  private Optional<String> sourceTable = Optional.empty();
  private List<String> shards;

  LoadJob(RunContext context, LoadRequest request) {
    this.context = context;
    this.table = context.table();
    this.request = request;
    this.shards = table.replication().shards();
    this.dates = request.dates();
    this.guards = new Guards(context, request.options());
    this.kind =
        request.upload() != null
            ? BatchSpec.Kind.UPLOAD
            : sourceOf(table).showsAnyDate() ? BatchSpec.Kind.DATED_PULL : BatchSpec.Kind.LIVE_PULL;
  }

  static Definition.Source sourceOf(Table table) {
    Definition.Source source = table.definition().source();
    if (source == null) {
      throw Code.NO_SOURCE.because(
          "The request has no file, and the table has no source to pull from. Send a file, or add"
              + " 'source' to the definition.");
    }
    return source;
  }

  Outcome run(SourceReader sources, Instant now) {
    table.checkWritable(dates, now);
    List<BusinessDate> loadedDates = table.timeline().datesOf(dates);
    if (isLive()) {
      if (repeatsPastFullPull()) {
        context
            .progress()
            .warn(
                table.show(dates.to())
                    + " already holds a full batch, and the source has moved on since. Nothing was"
                    + " changed.");
        return Outcome.NOTHING;
      }
      guards.beforeLivePull(request, now);
    }
    Optional<DateRange> skipped =
        isLive() && !table.definition().changedAt().isEmpty()
            ? table.batches().skippedBefore(dates.from(), table.timeline())
            : Optional.empty();
    boolean overlays = request.mode() == Write.Mode.OVERLAY;
    BatchSpec spec =
        new BatchSpec(
            kind,
            dates,
            request.full(),
            request.catchesUp(),
            overlays ? skipped.orElse(null) : null);
    ChangedRows read = read(sources, spec, now);
    Staged staged = Staged.rows(context.warehouse(), read.rows(), spec, context.progress());
    context.progress().enter(Progress.Phase.COMPARING);
    long deferred = Math.max(staged.deferred(), read.later());
    if (deferred > 0) {
      context
          .progress()
          .warn(
              "%d rows changed after %s, and are left for a later load."
                  .formatted(deferred, table.show(dates.to())));
    }
    if (kind == BatchSpec.Kind.DATED_PULL && staged.batch().read() == 0) {
      guards.sourceHasNoRows(dates.to());
    }
    StagedBatch found =
        kind == BatchSpec.Kind.UPLOAD
            ? staged.batch()
            : fitToHistory(staged, spec.span(), read.keys());
    StagedBatch batch =
        kind == BatchSpec.Kind.UPLOAD ? found : withHardDeletes(staged.table(), found, read.keys());
    boolean readsEveryKey =
        (request.full() || (isLive() && read.whole())) && !table.batches().isBackdated(dates.to());
    Write write =
        new Write(
            staged
                .table()
                .withShards(shards)
                .with(
                    batchesWith(
                        loadedDates, batch, readsEveryKey ? staged.table().lastColumnId() : 0)),
            request.mode(),
            dates,
            origin(),
            batch);
    if (skipped.isPresent()) {
      write =
          overlays
              ? write.spanningItsRows()
              : SkippedDates.addedTo(context.warehouse(), write, skipped.get());
    }
    Plan plan = Planner.plan(context.warehouse(), write);
    if (request.full()) {
      guards.afterPlanningFull(request, batch, plan);
    }
    // Hard deletes have joined the batch as rows, but no row of the source asked for them.
    guards.afterPlanning(
        write, plan.lostKeys() + batch.summary().deletes() - found.summary().deletes());
    guards.limitChange(plan.effect(), dates.to());
    return Conclusion.of(context, plan, request.options().isDryRun());
  }

  private boolean isLive() {
    return kind == BatchSpec.Kind.LIVE_PULL;
  }

  /** An orchestrator that reruns an old day must neither fail nor write the present into it. */
  private boolean repeatsPastFullPull() {
    return request.full()
        && !request.replace()
        && table.batches().isBackdated(dates.to())
        && table.batches().at(dates.to()).filter(Batch::full).isPresent();
  }

  private ChangedRows read(SourceReader sources, BatchSpec spec, Instant now) {
    Upload upload = request.upload();
    if (upload != null) {
      return new ChangedRows(
          upload.read(context.warehouse().local(), table.definition(), context.progress()));
    }
    return sources.read(
        new Pull(table.definition(), dates),
        context.warehouse(),
        context.progress(),
        source -> {
          sourceTable = source.tableName().filter(name -> isLive());
          shards = source.shards();
          guards.shardsAre(shards);
          if (isLive() && !request.full()) {
            return ChangedRows.read(source, context.warehouse(), request, spec, now);
          }
          Pulled pulled = source.rows(null);
          if (!isLive()) {
            pulled.emptyDate().ifPresent(guards::sourceHasNoRows);
          }
          return new ChangedRows(pulled.rows());
        });
  }

  /** Fits a pull's rows to what the table already knows. */
  private StagedBatch fitToHistory(Staged staged, DateRange span, Optional<SourceKeys> keys) {
    Reading warehouse = context.warehouse();
    LateColumns late = new LateColumns(staged.table(), span.from());
    late.columns().stream()
        .filter(column -> column.earliest().isAfter(dates.to()))
        .forEach(column ->
            context
                .progress()
                .warn(
                    "The column %s was left out, since it joined on %s."
                        .formatted(Problem.quote(column.name()), table.show(column.earliest()))));
    StagedBatch batch = late.maskedIn(staged.batch(), isLive() ? dates.to() : null);
    if (!isLive()) {
      return batch;
    }
    LivePull pull = new LivePull(warehouse, staged.table(), span);
    return request.full()
        ? pull.completed(batch, request.replace())
        : pull.withoutCaptured(pull.withoutLaterEvents(batch), keys.flatMap(SourceKeys::disputed));
  }

  private StagedBatch withHardDeletes(Table next, StagedBatch batch, Optional<SourceKeys> keys) {
    HardDeletes deletes = new HardDeletes(context.warehouse(), next, dates.to(), request.replace());
    if (table.definition().detectsHardDeletes()) {
      return keys.flatMap(SourceKeys::gone).map(gone -> deletes.addedTo(batch, gone)).orElse(batch);
    }
    return request.full() ? deletes.ignoredBy(batch) : batch;
  }

  private Origin origin() {
    if (request.full()) {
      return isLive() ? Origin.FULL_PULL : Origin.FULL;
    }
    return isLive() ? Origin.INCREMENTAL_PULL : Origin.INCREMENTAL;
  }

  private Batches batchesWith(List<BusinessDate> loadedDates, StagedBatch batch, int columnsRead) {
    LocalDateTime watermark =
        request.full() || kind != BatchSpec.Kind.UPLOAD ? batch.summary().latestChange() : null;
    LocalDateTime end = table.timeline().wallEnd(dates.to());
    // A file may hold later rows, but cannot vouch for the source beyond its own date.
    if (watermark != null && watermark.isAfter(end)) {
      watermark = end;
    }
    boolean keepsExisting =
        request.mode() == Write.Mode.OVERLAY || (isLive() && !request.replace());
    Map<BusinessDate, Batch> batches = new HashMap<>();
    for (BusinessDate date : loadedDates) {
      Batch fresh =
          new Batch(
              request.full(),
              isLive(),
              isLive() && request.full(),
              batch.summary().deferred() > 0,
              isLive() && !table.batches().isBackdated(date),
              date.equals(dates.to()) ? columnsRead : 0,
              isLive() ? table.batches().rewoundFor(date).orElse(null) : null,
              date.equals(dates.to()) ? watermark : null);
      batches.put(
          date,
          table
              .batches()
              .at(date)
              .filter(existing -> keepsExisting)
              .map(fresh::with)
              .orElse(fresh));
    }
    EventStream stream = table.batches().stream();
    Batches next =
        table.batches().with(batches).with(sourceTable.map(stream::about).orElse(stream));
    return isLive() ? next.caughtUpTo(dates.to()) : next;
  }
}
