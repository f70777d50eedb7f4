package io.zipper.load;

import io.zipper.engine.Engine;
import io.zipper.engine.LivePull;
import io.zipper.engine.Plan;
import io.zipper.engine.StagedBatch;
import io.zipper.engine.Write;
import io.zipper.problem.Code;
import io.zipper.progress.Progress;
import io.zipper.run.Outcome;
import io.zipper.run.Turn;
import io.zipper.source.file.Upload;
import io.zipper.source.jdbc.Pull;
import io.zipper.source.jdbc.Pulled;
import io.zipper.source.jdbc.Sources;
import io.zipper.stage.Intake;
import io.zipper.stage.RawRows;
import io.zipper.stage.Staged;
import io.zipper.table.Batch;
import io.zipper.table.Batches;
import io.zipper.table.BusinessDate;
import io.zipper.table.DateRange;
import io.zipper.table.Definition;
import io.zipper.table.Table;
import io.zipper.warehouse.Origin;
import java.time.Instant;
import java.time.LocalDateTime;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** One load, from its source or file to its commit. */
final class LoadJob {
  private final Turn turn;
  private final Table table;
  private final LoadRequest request;
  private final DateRange dates;
  private final Intake.Kind kind;
  private final Guards guards;

  LoadJob(Turn turn, LoadRequest request) {
    this.turn = turn;
    this.table = turn.table();
    this.request = request;
    this.dates = request.dates();
    this.guards = new Guards(turn, request.options());
    this.kind =
        request.upload() != null
            ? Intake.Kind.UPLOAD
            : sourceOf(table).showsAnyDate() ? Intake.Kind.DATED_PULL : Intake.Kind.LIVE_PULL;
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

  Outcome run(Sources sources, Instant now) {
    table.checkWritable(dates, now);
    List<BusinessDate> loadedDates = table.timeline().datesOf(dates);
    if (isLive()) {
      if (repeatsPastFullPull()) {
        turn.progress()
            .warn(
                table.show(dates.to())
                    + " already holds a full batch, and the source has moved on since. Nothing was"
                    + " changed.");
        return Outcome.NOTHING;
      }
      guards.beforeLivePull(request, now);
    }
    Staged staged =
        Staged.rows(
            turn.warehouse(),
            read(sources),
            new Intake(kind, dates, request.full(), request.catchesUp()),
            turn.progress());
    turn.progress().enter(Progress.Phase.COMPARING);
    if (kind == Intake.Kind.DATED_PULL && staged.batch().read() == 0) {
      guards.sourceHasNoRows(dates.to());
    }
    StagedBatch batch = isLive() ? fitToEarlierPulls(staged) : staged.batch();
    Table next = staged.table().with(batchesWith(loadedDates, batch));
    Plan plan =
        Engine.plan(turn.warehouse(), new Write(next, request.mode(), dates, origin(), batch));
    if (request.full()) {
      guards.afterPlanningFull(request, batch, plan);
    }
    guards.afterPlanning(dates.to(), plan);
    return Conclusion.of(turn, plan, request.options().isDryRun());
  }

  private boolean isLive() {
    return kind == Intake.Kind.LIVE_PULL;
  }

  /** An orchestrator that reruns an old day must neither fail nor write the present into it. */
  private boolean repeatsPastFullPull() {
    return request.full()
        && !request.replace()
        && table.batches().isBackdated(dates.to())
        && table.batches().at(dates.to()).filter(Batch::full).isPresent();
  }

  private RawRows read(Sources sources) {
    Upload upload = request.upload();
    if (upload != null) {
      return upload.read(turn.warehouse().bench(), table.definition(), turn.progress());
    }
    Pull.Window window =
        isLive() && !request.full()
            ? new Pull.Window(
                readFrom(),
                table.timeline().wallEnd(dates.to()),
                !table.batches().isBackdated(dates.to()))
            : null;
    Pulled pulled =
        sources.read(
            new Pull(table.definition(), dates, window), turn.warehouse(), turn.progress());
    if (kind == Intake.Kind.DATED_PULL) {
      pulled.emptyDate().ifPresent(guards::sourceHasNoRows);
    }
    return pulled.rows();
  }

  private Optional<LocalDateTime> readFrom() {
    return table
        .batches()
        .watermarkFor(dates.from())
        .map(watermark -> watermark.minus(table.definition().lookback()));
  }

  private StagedBatch fitToEarlierPulls(Staged staged) {
    LivePull pull = new LivePull(turn.warehouse(), staged.table(), dates);
    return request.full()
        ? pull.completed(staged.batch(), request.replace())
        : pull.withoutCaptured(staged.batch());
  }

  private Origin origin() {
    if (request.full()) {
      return isLive() ? Origin.FULL_PULL : Origin.FULL;
    }
    return isLive() ? Origin.INCREMENTAL_PULL : Origin.INCREMENTAL;
  }

  private Batches batchesWith(List<BusinessDate> loadedDates, StagedBatch batch) {
    LocalDateTime watermark =
        request.full() || kind != Intake.Kind.UPLOAD ? batch.census().latestChange() : null;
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
              batch.census().deferred() > 0,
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
    Batches next = table.batches().with(batches);
    return isLive() ? next.caughtUpTo(dates.to()) : next;
  }
}
