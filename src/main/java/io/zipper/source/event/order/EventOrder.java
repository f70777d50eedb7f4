package io.zipper.source.event.order;

import static io.zipper.sql.Sql.fill;

import io.zipper.engine.Amendment;
import io.zipper.local.LocalSession;
import io.zipper.sql.Field;
import io.zipper.table.ColumnType;
import io.zipper.table.DateRange;
import io.zipper.table.Table;
import io.zipper.table.Timeline;
import io.zipper.warehouse.Layout;
import io.zipper.warehouse.Origin;
import io.zipper.warehouse.Part;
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
  private static final Field SINCE = new Field("since", ColumnType.TIMESTAMP);

  private final Reading warehouse;
  private final String keys;
  private final Layout layout;
  private final LocalSession local;
  private final EventSpan span;

  /**
   * The events that are to be written, on the local engine.
   *
   * @param amendment what becomes of stored events that now take effect on another date, or not at
   *     all
   */
  public record Ordered(String events, @Nullable Amendment amendment) {}

  public EventOrder(Reading warehouse, Table table, EventSpan span) {
    this.warehouse = warehouse;
    this.layout = new Layout(table);
    this.keys = Field.list(layout.keys());
    this.local = warehouse.local();
    this.span = span;
  }

  private String sameKey(String left, String right) {
    return Field.match(left, right, layout.keys());
  }

  /**
   * Nothing, if the events are right as they came.
   *
   * @param events a relation on the local engine with the fields of a batch
   */
  public Optional<Ordered> arrange(String events) {
    Optional<String> stored =
        span.overlapWith(warehouse.table().batches()).flatMap(from -> storedRivals(events, from));
    List<String> tangled = new ArrayList<>();
    stored.ifPresent(rivals -> tangled.add("SELECT " + keys + " FROM " + rivals));
    if (!span.ascends()) {
      tangled.add(tangledAmongThemselves(events));
    }
    if (tangled.isEmpty()) {
      return Optional.empty();
    }
    String tangledKeys = local.materialize("tangled", String.join(" UNION ALL ", tangled));
    if (stored.isEmpty() && local.count(tangledKeys) == 0) {
      return Optional.empty();
    }
    String rivals = stored.orElse(layout.nothing(Part.LOG, local.dialect()));
    String incoming =
        "(SELECT e.* FROM %s e SEMI JOIN %s k ON %s)"
            .formatted(events, tangledKeys, sameKey("e", "k"));
    Placements placements = Placements.decide(local, layout, rivals, incoming);
    String kept = "(" + placements.applyTo(events, rivals) + ")";
    return Optional.of(
        new Ordered(
            kept,
            placements
                .displacedDates()
                .map(dates -> amendment(placements.displaced(rivals), dates))
                .orElse(null)));
  }

  /**
   * A query for the keys with an event that may not belong after the one that arrived before it.
   */
  private String tangledAmongThemselves(String events) {
    return fill(
        """
        SELECT {keys} FROM (SELECT {keys}, seq, mark, lag(seq) OVER arrival AS was_seq, lag(mark) OVER arrival AS was_mark
          FROM {events} e WINDOW arrival AS (PARTITION BY {keys} ORDER BY ordinal)) paired
        WHERE was_seq >= seq OR {late}\
        """,
        "keys",
        keys,
        "events",
        events,
        "late",
        mayBeLate(
            EventStamp.positionInSql("seq"), EventStamp.afterInSql("mark"), "was_seq", "was_mark"));
  }

  /** The condition that an event may belong before another, although its time is later. */
  private String mayBeLate(String position, String after, String otherSequence, String otherMark) {
    String byPosition =
        "(%s <> '' AND %s <= %s)"
            .formatted(position, position, EventStamp.positionInSql(otherSequence));
    return span.lowest().isEmpty()
        ? byPosition + " OR " + after + " = " + EventStamp.beforeInSql(otherMark)
        : byPosition;
  }

  /**
   * A table on the local engine with each key's stored events, from the first that may belong after
   * one of the post's. Mostly there is none.
   */
  private Optional<String> storedRivals(String events, Instant from) {
    Timeline timeline = layout.table().timeline();
    // The earlier of two wall times, in case the clocks go back within the hour.
    LocalDateTime wall =
        Collections.min(
            List.of(
                LocalDateTime.ofInstant(from, timeline.zone()),
                LocalDateTime.ofInstant(from.plus(Duration.ofHours(1)), timeline.zone())
                    .minusHours(1)));
    String logged =
        "(SELECT * FROM %s l WHERE origin = %s AND changed_at >= %s)"
            .formatted(
                warehouse.rows(layout, Part.LOG, DateRange.onwards(timeline.dateOf(from))),
                Origin.EVENT,
                warehouse.session().dialect().timestamp(wall));
    String overlaps =
        warehouse
            .session()
            .materialize(
                "overlaps",
                fill(
                    """
                    SELECT {keys}, min(l.changed_at) AS since FROM {logged} l JOIN {firsts} f ON {sameKey}
                    WHERE l.changed_at >= f.changed_at OR l.seq >= f.seq OR {late} GROUP BY {keys}\
                    """,
                    "keys",
                    Field.list("l", layout.keys()),
                    "logged",
                    logged,
                    "firsts",
                    firsts(events),
                    "sameKey",
                    sameKey("l", "f"),
                    "late",
                    mayBeLate("f.lowest", "f.image", "l.seq", "l.mark")));
    if (warehouse.session().count(overlaps) == 0) {
      return Optional.empty();
    }
    String rivals =
        "SELECT l.* FROM %s l JOIN %s k ON %s WHERE l.changed_at >= %s"
            .formatted(logged, overlaps, sameKey("l", "k"), SINCE.in("k"));
    return Optional.of(
        local.materialize("rivals", "FROM " + warehouse.toLocal(rivals, layout.fields(Part.LOG))));
  }

  /** A relation in the warehouse with the start of each key's events in the post. */
  private String firsts(String events) {
    String query =
        "(SELECT %s, min(changed_at) AS changed_at, min(seq) AS seq, min(%s) AS lowest, arg_min(%s, ordinal) AS image FROM %s e GROUP BY ALL)"
            .formatted(
                keys, EventStamp.positionInSql("seq"), EventStamp.afterInSql("mark"), events);
    return warehouse.fromLocal(
        query,
        Field.concat(
            layout.keys(),
            Layout.CHANGED_AT,
            Layout.SEQ,
            new Field("lowest", ColumnType.STRING),
            new Field("image", ColumnType.STRING)));
  }

  /**
   * The displaced events go or are overtaken. Where one counted for its date, the entry that it had
   * overtaken counts again.
   */
  private Amendment amendment(String displaced, DateRange dates) {
    List<Field> fields = layout.fields(Part.LOG);
    String there =
        warehouse.fromLocal("(" + displaced + ")", Field.concat(fields, Placements.MOVES));
    String revived =
        warehouse
            .session()
            .materialize(
                "revived",
                fill(
                    """
                    SELECT {fields} FROM (
                      SELECT l.*, row_number() OVER (PARTITION BY {slot} ORDER BY l.changed_at DESC NULLS LAST, l.arrival DESC, l.ordinal DESC) AS place
                      FROM (SELECT o.* FROM {log} o LEFT JOIN {displaced} d ON {isDisplaced} WHERE d.dt IS NULL) l
                      JOIN (SELECT * FROM {displaced} d WHERE live) v ON {isVacated}) ranked
                    WHERE place = 1\
                    """,
                    "fields",
                    Field.list(fields),
                    "slot",
                    Field.list("l", layout.slot()),
                    "log",
                    warehouse.rows(layout, Part.LOG, dates),
                    "displaced",
                    there,
                    "isDisplaced",
                    Field.match("o", "d", layout.identity(Part.LOG)),
                    "isVacated",
                    Field.match("l", "v", layout.slot())));
    String edits =
        Amendment.settingLive(fields, there, false, "NOT " + Placements.MOVES)
            + " UNION ALL "
            + Amendment.settingLive(fields, revived, true, "TRUE");
    return new Amendment(warehouse.session().materialize("amended", edits), dates);
  }
}
