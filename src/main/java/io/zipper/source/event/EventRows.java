package io.zipper.source.event;

import static java.util.Objects.requireNonNull;

import io.zipper.problem.Problem;
import io.zipper.source.TextRows;
import io.zipper.source.TypeGuess;
import io.zipper.sql.Dialect;
import io.zipper.sql.Field;
import io.zipper.stage.RawRows;
import io.zipper.table.BusinessDate;
import io.zipper.table.Column;
import io.zipper.table.ColumnType;
import io.zipper.table.DateRange;
import io.zipper.table.Definition;
import io.zipper.table.Table;
import io.zipper.warehouse.Layout;
import io.zipper.warehouse.Op;
import io.zipper.workbench.Scratch;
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
import java.util.StringJoiner;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;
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
  private final Repeats repeats = new Repeats();
  private final Map<Set<String>, Shape> shapes = new ConcurrentHashMap<>();
  private final LongStream.Builder positions = LongStream.builder();
  private BusinessDate first = BusinessDate.OPEN;
  private BusinessDate last = BusinessDate.DAWN;
  private @Nullable Sequences sequences;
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
  private record Moment(
      Instant instant, BusinessDate date, String dateText, String wallTime, String sortable) {}

  /** An event with all that can be worked out about it without knowing the others. */
  record Entry(Event event, Moment moment, String key, String sequence, String digest) {}

  // Neighbours mostly share their commit time, and spelling it is a tenth of an event's cost.
  private volatile @Nullable Moment latest;

  EventRows(Table table, Scratch scratch) {
    this.table = table;
    this.definition = table.definition();
    this.rows = new TextRows(scratch::newFile, LEADING);
  }

  /** The event's entry, after the delete of its old key if it changed that. Any thread may ask. */
  List<Entry> entries(Event event) {
    Moment moment = momentOf(event.committed());
    Shape shape = shapes.computeIfAbsent(event.row().keySet(), this::shapeOf);
    // A delete needs only its key. With some columns but not all, it may be another table's.
    if (!(event.kind() == Event.Kind.DELETE && shape.keyOnly())
        && shape.lacking().filter(column -> isRequired(column, moment.date())).isPresent()) {
      throw new Event.Undecodable(
          "the row has no column %s. If it is another table's, name the right one with table=. If not, set binlog_row_image=FULL on the source, or list the column under 'retired' or 'renamed'"
              .formatted(Problem.quote(shape.lacking().get().name())));
    }
    Entry entry = entry(event, moment, shape);
    Map<String, Event.Value> oldKey = new LinkedHashMap<>();
    shape
        .keyNames()
        .forEach(
            name -> oldKey.put(name, event.before().getOrDefault(name, event.row().get(name))));
    if (keyText(shape, oldKey).equals(entry.key())) {
      return List.of(entry);
    }
    Event delete =
        new Event(
            Event.Kind.DELETE,
            event.committed(),
            event.position(),
            oldKey,
            Map.of(),
            event.delivery());
    return List.of(entry(delete, moment, shape), entry);
  }

  private static Entry entry(Event event, Moment moment, Shape shape) {
    return new Entry(
        event,
        moment,
        keyText(shape, event.row()),
        moment.sortable() + event.position(),
        Repeats.digest(event));
  }

  private Moment momentOf(Instant committed) {
    Moment moment = latest;
    if (moment == null || !moment.instant().equals(committed)) {
      BusinessDate date = definition.timeline().dateOf(committed);
      moment =
          new Moment(
              committed,
              date,
              Dialect.WALL_TIME.format(date.stored()),
              Dialect.WALL_TIME.format(committed.atZone(definition.zone())),
              Event.sortable(committed.toEpochMilli(), 15));
      latest = moment;
    }
    return moment;
  }

  /** On the date that a column joins, events from before the source gained it still lack it. */
  private boolean isRequired(Column column, BusinessDate date) {
    boolean wasAlwaysThere = column.joined().equals(table.keys().get(0).joined());
    return wasAlwaysThere ? !date.isBefore(column.joined()) : date.isAfter(column.joined());
  }

  private Shape shapeOf(Set<String> names) {
    List<String> keyNames =
        definition.key().stream()
            .map(
                key ->
                    names.stream()
                        .filter(name -> definition.lists(List.of(key), name))
                        .findFirst()
                        .orElseThrow(
                            () ->
                                new Event.Undecodable(
                                    "the row has no key column "
                                        + Problem.quote(key)
                                        + ". Check that the events are this table's")))
            .toList();
    return new Shape(
        keyNames,
        table.columns().stream()
            .filter(
                column ->
                    !definition.lists(names, column.name())
                        && !definition.lists(definition.retired(), column.name()))
            .min(Comparator.comparing(Column::joined)),
        names.size() == keyNames.size());
  }

  private static String keyText(Shape shape, Map<String, Event.Value> row) {
    StringJoiner text = new StringJoiner("\0");
    shape
        .keyNames()
        .forEach(name -> text.add(String.valueOf(requireNonNull(row.get(name)).text())));
    return text.toString();
  }

  /** Adds the entry's row, unless it is a copy of an earlier one. */
  void write(Entry entry) throws IOException {
    Event event = entry.event();
    Moment moment = entry.moment();
    first = first.min(moment.date());
    last = last.max(moment.date());
    Optional<String> mark = repeats.mark(entry.key(), entry.sequence(), event, entry.digest());
    if (mark.isEmpty()) {
      return;
    }
    Sequences own = new Sequences(entry.sequence(), entry.sequence());
    sequences = sequences == null ? own : sequences.and(own);
    deletes |= event.kind() == Event.Kind.DELETE;
    if (count() < EventReader.MOST_POSITIONS) {
      positions.add(((long) entry.key().hashCode() << 32) + entry.sequence().hashCode());
    }
    event
        .row()
        .forEach(
            (name, value) -> {
              TypeGuess guess = rows.set(name, value.text());
              if (value.type() == null) {
                guess.see(value.token(), value.text());
              } else {
                guess.state(value.type());
              }
            });

    rows.endRow(
        moment.dateText(),
        (event.kind() == Event.Kind.DELETE ? Op.DELETE : Op.PUT).toString(),
        moment.wallTime(),
        entry.sequence(),
        Long.toString(rows.rows()),
        mark.get());
  }

  long count() {
    return rows.rows();
  }

  /** Ends the rows, if there are any. */
  Optional<EventReader.Read> finish() throws IOException {
    return sequences == null
        ? Optional.empty()
        : Optional.of(
            new EventReader.Read(
                rows.finish().andThen(leading(definition.grain().type(), deletes)),
                new DateRange(first, last),
                sequences,
                count(),
                positions.build().toArray()));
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
