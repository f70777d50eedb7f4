package io.zipper.source.event.order;

import static io.zipper.history.Layout.CHANGED_AT;
import static io.zipper.history.Layout.LIVE;
import static io.zipper.history.Layout.MARK;
import static io.zipper.history.Layout.ORDINAL;
import static io.zipper.history.Layout.ORIGIN;
import static io.zipper.history.Layout.SEQ;
import static io.zipper.sql.Sql.FALSE;
import static io.zipper.sql.Sql.any;
import static io.zipper.sql.Sql.function;
import static io.zipper.sql.Sql.min;
import static io.zipper.sql.Sql.not;
import static io.zipper.sql.Sql.string;
import static io.zipper.sql.Sql.timestamp;

import io.zipper.history.Layout;
import io.zipper.history.Origin;
import io.zipper.history.Part;
import io.zipper.history.plan.Amendment;
import io.zipper.history.plan.LogEdits;
import io.zipper.history.plan.Precedence;
import io.zipper.sql.Alias;
import io.zipper.sql.Expr;
import io.zipper.sql.Field;
import io.zipper.sql.Relation;
import io.zipper.sql.Window;
import io.zipper.table.ColumnType;
import io.zipper.table.DateRange;
import io.zipper.table.Table;
import io.zipper.table.Timeline;
import io.zipper.warehouse.Reading;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Puts a post's change events in their places among the stored ones. For most keys the order of
 * arrival is plainly that of the log. Only the others' events are read, and given to {@link
 * LogOrder}.
 */
public final class EventOrder {

  private final Reading warehouse;
  private final Layout layout;
  private final EventSpan span;

  /**
   * The events that are to be written, in the local engine.
   *
   * @param amendment what becomes of stored events that now take effect on another date, or not at
   *     all
   */
  public record Ordered(Relation events, @Nullable Amendment amendment) {}

  public EventOrder(Reading warehouse, Table table, EventSpan span) {
    this.warehouse = warehouse;
    this.layout = new Layout(table);
    this.span = span;
  }

  /**
   * Nothing, if the events are right as they came.
   *
   * @param events in the local engine, with the fields of a batch
   */
  public Optional<Ordered> arrange(Relation events) {
    Optional<Relation> stored =
        span.overlapWith(warehouse.table().batches()).flatMap(from -> storedRivals(events, from));
    List<Relation> unordered = new ArrayList<>();
    stored.ifPresent(rivals -> unordered.add(rivals.select(layout.keys())));
    if (!span.ascends()) {
      unordered.add(unorderedAmongThemselves(events));
    }
    if (unordered.isEmpty()) {
      return Optional.empty();
    }
    Relation keys = Relation.union(unordered).materialize("unordered");
    if (stored.isEmpty() && keys.count() == 0) {
      return Optional.empty();
    }
    Relation rivals = stored.orElse(Relation.empty(warehouse.local(), layout.fields(Part.LOG)));
    Placements placements =
        new Placements(warehouse.local(), layout, rivals, events.semiJoin(keys, layout.keys()));
    return Optional.of(
        new Ordered(
            placements.applyTo(events, rivals),
            placements
                .displacedDates()
                .map(dates -> amendment(placements.displaced(rivals), dates))
                .orElse(null)));
  }

  /** The keys with an event that may not belong after the one that arrived before it. */
  private Relation unorderedAmongThemselves(Relation events) {
    Alias before = new Alias("before");
    Window arrival = Window.per(layout.keys()).ascending(List.of(ORDINAL));
    return events
        .select(Field.concat(layout.keys(), ORDINAL, SEQ, MARK))
        .with(List.of(SEQ, MARK), field -> arrival.previous(field).as(before.of(field)))
        .where(
            before
                .of(SEQ)
                .ge(SEQ)
                .or(
                    mayBeLate(
                        EventStamp.positionOf(SEQ),
                        EventStamp.afterOf(MARK),
                        before.of(SEQ),
                        before.of(MARK))))
        .select(layout.keys());
  }

  /** The condition that an event may belong before another, although its time is later. */
  private Expr mayBeLate(Expr position, Expr after, Field otherSequence, Field otherMark) {
    Expr byPosition =
        position.ne(string("")).and(position.le(EventStamp.positionOf(otherSequence)));
    return byPosition.or(
        span.lowest().isEmpty() ? after.eq(EventStamp.beforeOf(otherMark)) : FALSE);
  }

  /**
   * Each key's stored events, in the local engine, from the first that may belong after one of the
   * post's. Mostly there is none.
   */
  private Optional<Relation> storedRivals(Relation events, Instant from) {
    Timeline timeline = layout.table().timeline();
    // The earlier of two wall times, in case the clocks go back within the hour.
    LocalDateTime wall =
        Collections.min(
            List.of(
                LocalDateTime.ofInstant(from, timeline.zone()),
                LocalDateTime.ofInstant(from.plus(Duration.ofHours(1)), timeline.zone())
                    .minusHours(1)));
    Relation logged =
        warehouse
            .rows(layout, Part.LOG, DateRange.onwards(timeline.dateOf(from)))
            .where(ORIGIN.eq(Origin.EVENT).and(CHANGED_AT.ge(timestamp(wall))));
    Field lowest = new Field("lowest", ColumnType.STRING);
    Field image = new Field("image", ColumnType.STRING);
    Relation starts =
        events.groupBy(
            layout.keys(),
            min(CHANGED_AT).as(CHANGED_AT),
            min(SEQ).as(SEQ),
            min(EventStamp.positionOf(SEQ)).as(lowest),
            function("arg_min", image.type(), List.of(EventStamp.afterOf(MARK), ORDINAL))
                .as(image));
    Alias post = new Alias("post");
    Relation overlaps =
        logged
            .join(warehouse.toWarehouse(starts).as(post), post.matches(layout.keys()))
            .where(
                any(
                    List.of(
                        CHANGED_AT.ge(post.of(CHANGED_AT)),
                        SEQ.ge(post.of(SEQ)),
                        mayBeLate(post.of(lowest), post.of(image), SEQ, MARK))))
            .groupBy(layout.keys(), min(CHANGED_AT).as(CHANGED_AT))
            .materialize("overlaps");
    if (overlaps.count() == 0) {
      return Optional.empty();
    }
    Alias overlap = new Alias("overlap");
    Relation rivals =
        logged
            .join(overlaps.as(overlap), overlap.matches(layout.keys()))
            .where(CHANGED_AT.ge(overlap.of(CHANGED_AT)))
            .select(logged.fields());
    return Optional.of(warehouse.toLocal(rivals).materialize("rivals"));
  }

  /**
   * The displaced events go or are overtaken. Where one counted for its date, the entry that it had
   * overtaken counts again.
   */
  private Amendment amendment(Relation placed, DateRange dates) {
    Relation displaced = warehouse.toWarehouse(placed);
    Relation others =
        warehouse
            .rows(layout, Part.LOG, dates)
            .semiJoin(displaced.where(LIVE), layout.slot())
            .antiJoin(displaced, layout.identity(Part.LOG));
    LogEdits edits =
        LogEdits.overtaking(layout, displaced, not(Placements.MOVES))
            .and(LogEdits.restoring(layout, Precedence.amongEntries(layout, others)));
    return new Amendment(edits.materialize(), dates);
  }
}
