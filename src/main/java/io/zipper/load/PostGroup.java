package io.zipper.load;

import io.zipper.history.plan.EventPosts;
import io.zipper.run.ActiveRun;
import io.zipper.run.RunContext;
import io.zipper.source.event.EventReader;
import io.zipper.source.event.order.EventSpan;
import io.zipper.stage.RawRows;
import io.zipper.stage.TypedRows;
import io.zipper.table.DateRange;
import io.zipper.table.Table;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A post of events, and those waiting behind it that can share its commit. Most of a post's time
 * goes on passes over the table's keys, which they then make only once.
 *
 * <p>A post that is anything but plain stays behind, and gets a turn of its own.
 */
final class PostGroup {
  private static final int MOST_POSTS = 32;
  // With more, a group would take longer and need more memory, but be hardly any faster.
  private static final int MOST_EVENTS = 100_000;

  private final RunContext context;
  private final Table table;
  private final DateRange dates;
  private final @Nullable String sourceTable;
  private final List<TypedRows> posts = new ArrayList<>();
  private EventSpan span;
  private long events;

  private PostGroup(RunContext context, EventReader.Read first) {
    this.context = context;
    this.table = context.table();
    this.dates = first.dates();
    this.sourceTable = first.sourceTable();
    this.span = first.span();
  }

  /** The run's own post, and those that it can take along. A dry run takes none. */
  static PostGroup gather(
      RunContext context, EventReader.Read first, TypedRows rows, boolean dryRun) {
    PostGroup group = new PostGroup(context, first);
    group.posts.add(rows);
    if (!dryRun
        && !group.table.definition().keysSpanShards()
        && context.group().next().isPresent()
        && EventPosts.canJoin(group.table, first.dates())
        && group.keepsColumns(rows)
        && group.hasRoomFor(first)) {
      Optional<ActiveRun> next = context.group().next();
      while (next.isPresent() && group.posts.size() < MOST_POSTS && group.take(next.get())) {
        next = context.group().next();
      }
    }
    return group;
  }

  /** Each post's rows, in their order of arrival. */
  List<TypedRows> posts() {
    return posts;
  }

  EventSpan span() {
    return span;
  }

  private boolean take(ActiveRun next) {
    Optional<EventReader.Read> read =
        next.request().job() instanceof ChangesJob job
            ? job.waitingEvents(table, next.progress())
            : Optional.empty();
    if (read.isEmpty() || !read.get().dates().equals(dates) || !hasRoomFor(read.get())) {
      return false;
    }
    try {
      // The events of all posts are ranked together, so these need not be.
      RawRows raw =
          read.get().rows().apply(context.warehouse().local()).giving(Map.of("live", "TRUE"));
      TypedRows rows = TypedRows.ofEvents(table, raw, dates, next.progress());
      if (!keepsColumns(rows)) {
        return false;
      }
      context.group().take(next);
      span = span.then(read.get().span());
      return posts.add(rows);
    } catch (RuntimeException e) {
      // Its own turn meets the failure again, and records it.
      return false;
    }
  }

  /**
   * Counts the post in. Until the table knows its source's, each post must be about the same one.
   */
  private boolean hasRoomFor(EventReader.Read post) {
    events += post.count();
    return events <= MOST_EVENTS && Objects.equals(post.sourceTable(), sourceTable);
  }

  private boolean keepsColumns(TypedRows rows) {
    return rows.table().columns().equals(table.columns());
  }
}
