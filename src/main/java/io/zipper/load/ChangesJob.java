package io.zipper.load;

import io.zipper.history.Layout;
import io.zipper.history.Origin;
import io.zipper.history.plan.EventPosts;
import io.zipper.history.plan.Planner;
import io.zipper.history.plan.StagedBatch;
import io.zipper.history.plan.Write;
import io.zipper.local.Scratch;
import io.zipper.problem.Code;
import io.zipper.problem.Problem;
import io.zipper.progress.Progress;
import io.zipper.run.Outcome;
import io.zipper.run.RunContext;
import io.zipper.run.RunRequest;
import io.zipper.source.event.EventFormat;
import io.zipper.source.event.EventOptions;
import io.zipper.source.event.EventReader;
import io.zipper.source.event.order.EventOrder;
import io.zipper.source.event.order.EventSpan;
import io.zipper.source.event.order.MovedRows;
import io.zipper.source.file.Upload;
import io.zipper.source.jdbc.Pull;
import io.zipper.source.jdbc.Sources;
import io.zipper.stage.RawColumn;
import io.zipper.stage.Staged;
import io.zipper.stage.TypedRows;
import io.zipper.table.Batches;
import io.zipper.table.DateRange;
import io.zipper.table.Definition;
import io.zipper.table.Table;
import io.zipper.warehouse.Reading;
import java.time.Clock;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One post of change events, from its file to its commit. */
final class ChangesJob implements RunRequest.Job {
  // A larger post is decoded in its turn, where it can be watched and cancelled.
  private static final long DECODED_AHEAD_BYTES = 64 << 20;

  private final Post post;
  private final Scratch scratch;
  private final Sources sources;
  private final Clock clock;
  private @Nullable Decoded ahead;

  /**
   * A post as it was sent. See {@link EventReader}.
   *
   * @param shared other tables take the rest of its messages
   */
  record Post(
      Upload upload,
      EventFormat format,
      @Nullable String sourceTable,
      EventOptions options,
      boolean dryRun,
      boolean shared) {}

  /** The events, as read for the table that is given. */
  private record Decoded(Table table, Optional<EventReader.Read> events, List<String> warnings) {
    boolean suits(Table other) {
      return table.definition().equals(other.definition())
          && table.columns().equals(other.columns())
          && Objects.equals(table.batches().stream().table(), other.batches().stream().table());
    }
  }

  ChangesJob(Post post, Scratch scratch, Sources sources, Clock clock) {
    this.sources = sources;
    this.post = post;
    this.scratch = scratch;
    this.clock = clock;
  }

  /** Decodes the post before it queues, so that this overlaps the writing of the post before it. */
  void decodeAhead(Table table) {
    if (post.upload().file().toFile().length() <= DECODED_AHEAD_BYTES) {
      try {
        ahead = decode(table, new Progress());
      } catch (RuntimeException e) {
        // The run decodes it again, and records the failure if it still holds.
        ahead = null;
      }
    }
  }

  private Decoded decode(Table table, Progress progress) {
    EventReader reader =
        new EventReader(
            table, post.format(), post.options(), () -> sourceColumns(table, progress), progress);
    return new Decoded(
        table,
        reader.read(post.upload(), post.sourceTable(), post.shared(), scratch),
        progress.warnings());
  }

  /**
   * What the source declares now. If it cannot say, the messages are decoded or refused without
   * that.
   */
  private List<RawColumn> sourceColumns(Table table, Progress progress) {
    Definition.Source source = table.definition().source();
    // A query may have to run before its columns are known.
    if (source == null || source.tables().isEmpty()) {
      return List.of();
    }
    try {
      return sources.describe(
          new Pull(table.definition(), DateRange.of(table.timeline().dateOf(clock.instant()))),
          progress.cancellation());
    } catch (Problem e) {
      progress.cancellation().check();
      return List.of();
    }
  }

  /** The events, if they are ready to be written to this table by an earlier post's run. */
  Optional<EventReader.Read> waitingEvents(Table table, Progress progress) {
    if (ahead == null || !ahead.suits(table) || post.dryRun()) {
      return Optional.empty();
    }
    ahead.warnings().forEach(progress::warn);
    return ahead.events();
  }

  @Override
  public Outcome run(RunContext context) {
    Table table = context.table();
    Reading warehouse = context.warehouse();
    Decoded decoded =
        ahead != null && ahead.suits(table) ? ahead : decode(table, context.progress());
    decoded.warnings().forEach(context.progress()::warn);
    if (decoded.events().isEmpty()) {
      return Outcome.NOTHING;
    }
    EventReader.Read events = decoded.events().get();
    DateRange dates = events.dates();
    table.checkBegun(dates.to(), clock.instant());
    TypedRows typed =
        TypedRows.ofEvents(
            table, events.rows().apply(warehouse.local()), dates, context.progress());
    TypedRows rows =
        table.definition().keysSpanShards()
            ? typed.with(MovedRows.withoutTheirDeletes(warehouse, typed.table(), typed.rows()))
            : typed;
    PostGroup group = PostGroup.gather(context, events, rows, post.dryRun());
    List<TypedRows> posts = group.posts();
    context.progress().enter(Progress.Phase.COMPARING);
    Write write = inLogOrder(warehouse, TypedRows.joining(posts), events, group.span());
    table.checkWritable(write.dates(), clock.instant());
    if (posts.size() == 1) {
      return Conclusion.of(context, Planner.plan(warehouse, write), post.dryRun());
    }
    if (write.amendment() != null || !write.dates().equals(dates)) {
      // Each of the posts then gets a turn of its own.
      throw Code.BUSY.because("The posts cannot share a commit.");
    }
    EventPosts.Joint joint =
        EventPosts.plan(warehouse, write, posts.stream().map(TypedRows::read).toList());
    return context.commit(
        joint.change(),
        IntStream.range(0, posts.size())
            .mapToObj(i -> new Outcome(joint.counts().get(i), joint.effects().get(i)))
            .toList());
  }

  private static Write inLogOrder(
      Reading warehouse, TypedRows rows, EventReader.Read events, EventSpan span) {
    Optional<EventOrder.Ordered> ordered =
        new EventOrder(warehouse, rows.table(), span).arrange(rows.rows());
    StagedBatch batch =
        Staged.of(warehouse, ordered.map(sorted -> rows.with(sorted.events())).orElse(rows))
            .batch();
    Table table = rows.table();
    // An event that follows a change of a later date takes effect on that date.
    DateRange dates =
        ordered.flatMap(sorted -> batch.rows().span(new Layout(table).dt())).orElse(events.dates());
    Batches batches = span.addedTo(table.batches(), dates);
    if (batches.stream().table() == null) {
      batches = batches.with(batches.stream().about(events.sourceTable()));
    }
    return new Write(
        table.with(batches),
        Write.Mode.OVERLAY,
        dates,
        Origin.EVENT,
        batch,
        ordered.map(EventOrder.Ordered::amendment).orElse(null));
  }
}
