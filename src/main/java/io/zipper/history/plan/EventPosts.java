package io.zipper.history.plan;

import static io.zipper.history.Layout.LIVE;
import static io.zipper.history.Layout.ORDINAL;
import static io.zipper.history.plan.KeyEffect.EFFECT;
import static io.zipper.sql.Sql.bigint;
import static io.zipper.sql.Sql.countRows;
import static java.util.stream.Collectors.groupingBy;

import io.zipper.history.Change;
import io.zipper.history.Layout;
import io.zipper.history.Origin;
import io.zipper.history.StoredHistory;
import io.zipper.history.StoredTable;
import io.zipper.sql.Alias;
import io.zipper.sql.Field;
import io.zipper.sql.Relation;
import io.zipper.sql.Row;
import io.zipper.table.ColumnType;
import io.zipper.table.Counts;
import io.zipper.table.DateRange;
import io.zipper.table.Effect;
import io.zipper.table.Table;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;

/**
 * Posts of change events that are written as one batch, so that they share one pass over the
 * table's keys and one commit. An event's ordinal tells which post it came in.
 */
public final class EventPosts {

  private static final long ORDINALS_EACH = 1_000_000_000;

  private EventPosts() {}

  /** What the posts do together, and how each of them counts. */
  public record Joint(Change change, List<Counts> counts, List<Effect> effects) {}

  /** Whether posts for these dates can be joined: only a stream at the table's newest date can. */
  public static boolean canJoin(Table table, DateRange dates) {
    return table.batches().horizon().isPresent()
        && Append.suits(table.batches(), Write.Mode.OVERLAY, Origin.EVENT, dates);
  }

  /** The events of the posts, which are in their order of arrival, as if they had come in one. */
  public static Relation joined(Layout layout, List<Relation> posts) {
    List<Relation> numbered = new ArrayList<>();
    for (Relation post : posts) {
      numbered.add(
          post.with(ORDINAL.plus(bigint(numbered.size() * ORDINALS_EACH)).as(ORDINAL))
              .select(layout.batch()));
    }
    return Precedence.amongEvents(layout, Relation.union(numbered).named("posts"));
  }

  /**
   * Plans the write of {@link #joined} posts. A key that several of them have counts in each as the
   * event that stands.
   *
   * @param read the rows that each post had
   */
  public static Joint plan(StoredTable stored, Write write, List<Long> read) {
    StoredHistory history = new StoredHistory(stored, write.table());
    List<Field> keys = history.layout().keys();
    Append append = new Append(history, write);
    Plan plan = append.plan();
    Field post = new Field("post", ColumnType.INT);
    Relation events = write.staged().rows();
    Alias counted = new Alias("counted");
    Alias changed = new Alias("changed");
    Field size = new Field("size", ColumnType.BIGINT);
    Relation outcomes =
        events
            .semiJoin(events.where(LIVE), keys)
            .with(
                ORDINAL
                    .map(
                        post.type(),
                        (sql, ordinal) ->
                            sql.cast("floor(" + ordinal + " / " + ORDINALS_EACH + ")", post.type()))
                    .as(post))
            .select(Field.concat(keys, post))
            .distinct()
            .leftJoin(append.counted().as(counted), counted.matches(keys))
            .leftJoin(plan.effects().as(changed), changed.matches(keys))
            .groupBy(List.of(post, counted.of(EFFECT), changed.of(EFFECT)), countRows().as(size));
    Map<Long, List<Row>> byPost =
        outcomes.fetch(outcomes.fields()).stream().collect(groupingBy(row -> row.number(post)));
    Joint joint = new Joint(plan.change(), new ArrayList<>(), new ArrayList<>());
    for (int i = 0; i < read.size(); i++) {
      // A post that was all redelivered has no row.
      List<Row> own = byPost.getOrDefault((long) i, List.of());
      long ownKeys = own.stream().mapToLong(row -> row.number(size)).sum();
      joint.counts().add(Counts.of(read.get(i), ownKeys, effect(own, counted.of(EFFECT), size)));
      joint.effects().add(effect(own, changed.of(EFFECT), size));
    }
    return joint;
  }

  private static Effect effect(List<Row> groups, Field effect, Field size) {
    ToLongFunction<KeyEffect> keys =
        kind ->
            groups.stream()
                .filter(row -> KeyEffect.of(row, effect) == kind)
                .mapToLong(row -> row.number(size))
                .sum();
    return new Effect(
        keys.applyAsLong(KeyEffect.INSERTED),
        keys.applyAsLong(KeyEffect.UPDATED),
        keys.applyAsLong(KeyEffect.DELETED));
  }
}
