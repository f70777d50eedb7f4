package io.zipper.load;

import static java.util.Objects.requireNonNullElse;

import io.zipper.engine.Engine;
import io.zipper.engine.Events;
import io.zipper.engine.Plan;
import io.zipper.engine.StagedBatch;
import io.zipper.engine.Write;
import io.zipper.problem.Code;
import io.zipper.problem.Limits;
import io.zipper.problem.Problem;
import io.zipper.progress.Progress;
import io.zipper.run.Order;
import io.zipper.run.Outcome;
import io.zipper.run.Run;
import io.zipper.run.Runner;
import io.zipper.run.Ticket;
import io.zipper.run.Turn;
import io.zipper.source.event.EventFormat;
import io.zipper.source.event.EventReader;
import io.zipper.source.file.Upload;
import io.zipper.source.jdbc.Pull;
import io.zipper.source.jdbc.Sources;
import io.zipper.stage.Adoption;
import io.zipper.stage.RawRows;
import io.zipper.stage.Staged;
import io.zipper.table.Batch;
import io.zipper.table.BusinessDate;
import io.zipper.table.DateRange;
import io.zipper.table.Table;
import io.zipper.warehouse.Change;
import io.zipper.warehouse.Origin;
import io.zipper.warehouse.Writing;
import io.zipper.workbench.Scratch;
import java.time.Clock;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Service;

/**
 * Orders the runs that write a table's history. Each takes over its scratch folder, if it has one.
 */
@Service
public class Loads {
  private final Runner runner;
  private final Sources sources;
  private final Clock clock;

  /** A post of change events. See {@link EventReader}. */
  record Changes(
      Upload upload,
      EventFormat format,
      @Nullable String sourceTable,
      @Nullable ZoneId canalZone) {}

  Loads(Runner runner, Sources sources, Clock clock) {
    this.runner = runner;
    this.sources = sources;
    this.clock = clock;
  }

  public Ticket load(Table table, LoadRequest request, String caller, @Nullable Scratch input) {
    Run.Kind kind = request.full() ? Run.Kind.FULL : Run.Kind.INCREMENTAL;
    Order.Job job =
        turn -> new LoadJob(sameCalendar(table, turn), request).run(sources, clock.instant());
    return runner.submit(
        new Order(table, kind, request.dates(), request.options().isDryRun(), caller, job, input));
  }

  Ticket revert(Table table, BusinessDate date, LoadOptions options, String caller) {
    Order.Job job = turn -> revert(sameCalendar(table, turn), date, options);
    return runner.submit(
        new Order(
            table, Run.Kind.REVERT, DateRange.of(date), options.isDryRun(), caller, job, null));
  }

  Ticket changes(Table table, Changes changes, boolean dryRun, String caller, Scratch input) {
    return runner.submit(
        new Order(
            table,
            Run.Kind.CHANGES,
            null,
            dryRun,
            caller,
            turn -> apply(turn, changes, dryRun),
            input));
  }

  Ticket adopt(
      Table table,
      @Nullable Upload upload,
      Adoption.Style style,
      boolean dryRun,
      String caller,
      Scratch input) {
    return runner.submit(
        new Order(
            table,
            Run.Kind.IMPORT,
            null,
            dryRun,
            caller,
            turn -> adopt(turn, upload, style, dryRun),
            input));
  }

  /** A request's dates were read by the definition of the moment it came. */
  private static Turn sameCalendar(Table asked, Turn turn) {
    if (!asked.timeline().equals(turn.table().timeline())) {
      throw Code.DEFINITION_CONFLICT.because(
          "The table's grain or zone changed while the run was queued. Send it again.");
    }
    return turn;
  }

  private Outcome revert(Turn turn, BusinessDate date, LoadOptions options) {
    Table table = turn.table();
    table.checkWritable(DateRange.of(date), clock.instant());
    Problem notLoaded =
        Code.NOT_LOADED.because(
            table.show(date)
                + " holds no batch, so there is nothing to revert. GET the table's /loads for those"
                + " that do.");
    boolean loaded = table.batches().at(date).isPresent();
    if (!loaded && (table.batches().newestEvent() == null || table.batches().endsBefore(date))) {
      throw notLoaded;
    }
    turn.progress().enter(Progress.Phase.COMPARING);
    Table emptied = table.with(table.batches().without(date));
    Table next = emptied.withoutColumnsOf(date);
    // With its last batch a table loses its columns, and without those nothing could be counted.
    boolean wasLast = next.columns().isEmpty();
    Plan plan = Engine.plan(turn.warehouse(), Write.revert(wasLast ? emptied : next, date));
    if (!loaded && plan.change().edits().isEmpty()) {
      throw notLoaded;
    }
    new Guards(turn, options).afterPlanning(date, plan);
    return wasLast && !options.isDryRun()
        ? turn.commit(Change.of(next.with(Table.Size.EMPTY)), plan.counts())
        : Conclusion.of(turn, plan, options.isDryRun());
  }

  private Outcome apply(Turn turn, Changes changes, boolean dryRun) {
    Table table = turn.table();
    Writing warehouse = turn.warehouse();
    Optional<EventReader.Read> read =
        new EventReader(
                table,
                changes.format(),
                requireNonNullElse(changes.canalZone(), table.definition().zone()),
                turn.progress())
            .read(changes.upload(), changes.sourceTable(), warehouse.bench());
    if (read.isEmpty()) {
      return Outcome.NOTHING;
    }
    DateRange dates = read.get().dates();
    table.checkWritable(dates, clock.instant());
    Staged staged = Staged.events(warehouse, read.get().rows(), dates, turn.progress());
    turn.progress().enter(Progress.Phase.COMPARING);
    Table next = staged.table().with(table.batches().withEventsThrough(dates.to()));
    StagedBatch fresh = Events.fresh(warehouse, next, staged.batch(), dates);
    return Conclusion.of(
        turn,
        Engine.plan(warehouse, new Write(next, Write.Mode.OVERLAY, dates, Origin.EVENT, fresh)),
        dryRun);
  }

  private Outcome adopt(Turn turn, @Nullable Upload upload, Adoption.Style style, boolean dryRun) {
    Table table = turn.table();
    if (table.batches().horizon().isPresent()) {
      throw Code.TABLE_NOT_EMPTY.because(
          "The table already has history, and an import cannot be merged into it. Import into a new"
              + " table.");
    }
    if (upload == null) {
      LoadJob.sourceOf(table);
    }
    RawRows raw =
        upload == null
            ? sources
                .read(
                    new Pull(
                        table.definition(),
                        DateRange.of(table.timeline().dateOf(clock.instant())),
                        null),
                    turn.warehouse(),
                    turn.progress())
                .rows()
            : upload.read(turn.warehouse().bench(), table.definition(), turn.progress());
    Adoption.Adopted adopted =
        new Adoption(table, style, turn.progress()).stage(turn.warehouse(), raw);
    List<BusinessDate> boundaries = adopted.dates();
    DateRange dates = new DateRange(boundaries.get(0), boundaries.get(boundaries.size() - 1));
    if (dates.to().isAfter(table.timeline().dateOf(clock.instant()))) {
      throw Code.FUTURE_DATE.because(
          "A version starts or ends on %s, which is in the future. If that end means open, set it as 'openEnd' in the definition."
              .formatted(table.show(dates.to())));
    }
    turn.progress().enter(Progress.Phase.COMPARING);
    if (boundaries.size() > Limits.DATES_PER_RUN) {
      turn.progress()
          .warn(
              "All versions were imported, but only the last %d dates are listed as loaded."
                  .formatted(Limits.DATES_PER_RUN));
    }
    Map<BusinessDate, Batch> batches =
        boundaries.stream()
            .skip(Math.max(0, boundaries.size() - Limits.DATES_PER_RUN))
            .collect(Collectors.toMap(date -> date, date -> Batch.INCREMENTAL));
    Table next = adopted.staged().table().with(table.batches().with(batches));
    Write write =
        new Write(next, Write.Mode.OVERLAY, dates, Origin.INCREMENTAL, adopted.staged().batch());
    return Conclusion.of(turn, Engine.plan(turn.warehouse(), write), dryRun);
  }
}
