package io.zipper.load;

import static java.util.Objects.requireNonNullElse;

import io.zipper.engine.Engine;
import io.zipper.engine.Events;
import io.zipper.engine.Posts;
import io.zipper.engine.StagedBatch;
import io.zipper.engine.Write;
import io.zipper.progress.Progress;
import io.zipper.run.Order;
import io.zipper.run.Outcome;
import io.zipper.run.Turn;
import io.zipper.source.event.EventFormat;
import io.zipper.source.event.EventReader;
import io.zipper.source.event.Sequences;
import io.zipper.source.file.Upload;
import io.zipper.stage.Staged;
import io.zipper.stage.TypedRows;
import io.zipper.table.DateRange;
import io.zipper.table.Table;
import io.zipper.warehouse.Origin;
import io.zipper.warehouse.Writing;
import io.zipper.workbench.Scratch;
import java.time.Clock;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One post of change events, from its file to its commit. */
final class ChangesJob implements Order.Job {
  // A larger post is decoded in its turn, where it can be watched and cancelled.
  private static final long DECODED_AHEAD_BYTES = 64 << 20;

  private final Post post;
  private final Scratch scratch;
  private final Clock clock;
  private @Nullable Decoded ahead;

  /** A post as it was sent. See {@link EventReader}. */
  record Post(
      Upload upload,
      EventFormat format,
      @Nullable String sourceTable,
      @Nullable ZoneId canalZone,
      boolean dryRun) {}

  /** The events, as read for the table that is given. */
  private record Decoded(Table table, Optional<EventReader.Read> events, List<String> warnings) {
    boolean suits(Table other) {
      return table.definition().equals(other.definition())
          && table.columns().equals(other.columns());
    }
  }

  ChangesJob(Post post, Scratch scratch, Clock clock) {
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
    ZoneId canalZone = requireNonNullElse(post.canalZone(), table.definition().zone());
    EventReader reader = new EventReader(table, post.format(), canalZone, progress);
    return new Decoded(
        table, reader.read(post.upload(), post.sourceTable(), scratch), progress.warnings());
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
  public Outcome run(Turn turn) {
    Table table = turn.table();
    Writing warehouse = turn.warehouse();
    Decoded decoded = ahead != null && ahead.suits(table) ? ahead : decode(table, turn.progress());
    decoded.warnings().forEach(turn.progress()::warn);
    if (decoded.events().isEmpty()) {
      return Outcome.NOTHING;
    }
    EventReader.Read events = decoded.events().get();
    DateRange dates = events.dates();
    table.checkWritable(dates, clock.instant());
    TypedRows rows =
        TypedRows.ofEvents(table, events.rows().apply(warehouse.bench()), dates, turn.progress());
    Convoy convoy = Convoy.gather(turn, events, rows, post.dryRun());
    List<TypedRows> posts = convoy.posts();
    Staged staged = Staged.events(warehouse, posts);
    turn.progress().enter(Progress.Phase.COMPARING);
    Sequences sequences = convoy.sequences();
    Table next =
        staged.table().with(table.batches().withEventsThrough(dates.to(), sequences.last()));
    boolean newer = table.batches().eventsPrecede(sequences.first());
    StagedBatch fresh =
        newer ? staged.batch() : Events.fresh(warehouse, next, staged.batch(), dates);
    Write write = new Write(next, Write.Mode.OVERLAY, dates, Origin.EVENT, fresh, newer);
    if (posts.size() == 1) {
      return Conclusion.of(turn, Engine.plan(warehouse, write), post.dryRun());
    }
    Posts.Joint joint = Posts.plan(warehouse, write, posts.stream().map(TypedRows::read).toList());
    return turn.commit(joint.change(), joint.counts());
  }
}
