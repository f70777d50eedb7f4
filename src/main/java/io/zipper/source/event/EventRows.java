package io.zipper.source.event;

import io.zipper.history.Layout;
import io.zipper.history.Op;
import io.zipper.local.Scratch;
import io.zipper.problem.Problem;
import io.zipper.source.TextRows;
import io.zipper.source.TypeGuess;
import io.zipper.source.event.order.EventSpan;
import io.zipper.source.event.order.EventStamp;
import io.zipper.sql.Dialect;
import io.zipper.sql.Field;
import io.zipper.stage.RawRows;
import io.zipper.table.BusinessDate;
import io.zipper.table.Column;
import io.zipper.table.ColumnType;
import io.zipper.table.DateRange;
import io.zipper.table.Definition;
import io.zipper.table.Table;
import java.io.Closeable;
import java.io.IOException;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Spools a table's events as raw rows, each with its date, its place in the order and its mark. */
final class EventRows implements Closeable {
  private static final List<Field> LEADING =
      List.of(
          new Field("dt", ColumnType.TIMESTAMP),
          Layout.OP,
          Layout.CHANGED_AT,
          Layout.SEQ,
          Layout.ORDINAL,
          Layout.MARK);

  private final Table table;
  private final Definition definition;
  private final TextRows rows;

  private final Map<Set<String>, Shape> shapes = new ConcurrentHashMap<>();

  private BusinessDate first = BusinessDate.OPEN;
  private BusinessDate last = BusinessDate.DAWN;
  private @Nullable EventSpan span;
  private boolean deletes;

  /**
   * What a set of column names has.
   *
   * @param keyNames its spelling of the key
   * @param lacking the oldest of the table's columns that it lacks
   * @param keyOnly it has no other column
   */
  private record Shape(List<String> keyNames, Optional<Column> lacking, boolean keyOnly) {}

  /** When an event was committed, in each of the forms that its row has. */
  private record Moment(long millis, BusinessDate date, String dateText, String wallTime) {}

  /** An event with all that can be worked out about it without knowing the others. */
  record Entry(Event event, Moment moment, String sequence, String mark) {
    private Entry(Event event, Moment moment) {
      this(event, moment, event.stamp().sequence(), event.stamp().mark());
    }
  }

  // Neighbours mostly share their commit time, and spelling it is a tenth of an event's cost.
  private volatile @Nullable Moment latest;

  EventRows(Table table, Scratch scratch) {
    this.table = table;
    this.definition = table.definition();
    this.rows = new TextRows(scratch::newFile, LEADING);
  }

  /** The event's entry, after the delete of its old key if it changed that. Any thread may ask. */
  List<Entry> entries(Event event) {
    Moment moment = momentOf(event.stamp().millis());
    Shape shape = shapes.computeIfAbsent(event.row().keySet(), this::shapeOf);
    // A delete needs only its key. With some columns but not all, it may be another table's.
    if (!(event.deletes() && shape.keyOnly())
        && shape.lacking().filter(column -> isRequired(column, moment.date())).isPresent()) {
      throw new Event.Undecodable(
          "the row has no column %s. If it is another table's, name the right one with table=. If not, have the source log whole rows (binlog_row_image=FULL on MySQL), or list the column under 'retired' or 'renamed'"
              .formatted(Problem.quote(shape.lacking().get().name())));
    }
    if (event.oldKey().isEmpty()) {
      return List.of(new Entry(event, moment));
    }
    Map<String, Event.Value> oldKey = new LinkedHashMap<>();
    shape
        .keyNames()
        .forEach(
            name -> oldKey.put(name, event.oldKey().getOrDefault(name, event.row().get(name))));
    return List.of(
        new Entry(new Event(event.stamp().as(EventStamp.Kind.DELETE), oldKey, Map.of()), moment),
        new Entry(
            new Event(event.stamp().as(EventStamp.Kind.INSERT), event.row(), Map.of()), moment));
  }

  private Moment momentOf(long millis) {
    Moment moment = latest;
    if (moment == null || moment.millis() != millis) {
      Instant time = Instant.ofEpochMilli(millis);
      BusinessDate date = definition.timeline().dateOf(time);
      moment =
          new Moment(
              millis,
              date,
              Dialect.WALL_TIME.format(date.stored()),
              Dialect.WALL_TIME.format(time.atZone(definition.zone())));
      latest = moment;
    }
    return moment;
  }

  /** On the date that a column joins, events from before the source gained it still lack it. */
  private boolean isRequired(Column column, BusinessDate date) {
    return table.gainedLater(column)
        ? date.isAfter(column.joined())
        : !date.isBefore(column.joined());
  }

  private Shape shapeOf(Set<String> names) {
    List<String> keyNames =
        definition.key().stream()
            .map(key ->
                names.stream()
                    .filter(name -> definition.lists(List.of(key), name))
                    .findFirst()
                    .orElseThrow(() ->
                        new Event.Undecodable(
                            "the row has no key column "
                                + Problem.quote(key)
                                + ". Check that the events are this table's")))
            .toList();
    return new Shape(
        keyNames,
        table.columns().stream()
            .filter(column ->
                !definition.lists(names, column.name())
                    && !definition.lists(definition.retired(), column.name()))
            .min(Comparator.comparing(Column::joined)),
        names.size() == keyNames.size());
  }

  void write(Entry entry) throws IOException {
    Event event = entry.event();
    Moment moment = entry.moment();
    first = first.min(moment.date());
    last = last.max(moment.date());
    EventSpan own = EventSpan.of(event.stamp(), entry.sequence());
    span = span == null ? own : span.then(own);
    deletes |= event.deletes();
    event
        .row()
        .forEach((name, value) -> {
          TypeGuess guess = rows.set(name, value.text());
          if (value.type() == null) {
            guess.see(value.token(), value.text());
          } else {
            guess.state(value.type());
          }
        });

    rows.endRow(
        moment.dateText(),
        (event.deletes() ? Op.DELETE : Op.PUT).toString(),
        moment.wallTime(),
        entry.sequence(),
        Long.toString(rows.rows()),
        entry.mark());
  }

  long count() {
    return rows.rows();
  }

  /** Ends the rows, if there are any. */
  Optional<EventReader.Read> finish() throws IOException {
    return span == null
        ? Optional.empty()
        : Optional.of(
            new EventReader.Read(
                rows.finish().andThen(leading(definition.grain().type(), deletes)),
                new DateRange(first, last),
                span,
                count(),
                null));
  }

  // Static, so that a waiting post does not keep all that decoding it took.
  private static UnaryOperator<RawRows> leading(ColumnType dateType, boolean deletes) {
    return rows -> {
      Map<String, String> given = new HashMap<>();
      LEADING.forEach(field -> given.put(field.name(), field.name()));
      given.put("dt", rows.session().dialect().cast("dt", dateType));
      if (!deletes) {
        // Rows that all put their key are quicker to type.
        given.remove(Layout.OP.name());
      }
      return rows.giving(given);
    };
  }

  @Override
  public void close() throws IOException {
    rows.close();
  }
}
