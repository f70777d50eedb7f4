package io.zipper.source.event;

import static java.util.Objects.requireNonNull;

import io.zipper.problem.Code;
import io.zipper.problem.Problem;
import io.zipper.progress.Progress;
import io.zipper.source.TextRows;
import io.zipper.source.TypeGuess;
import io.zipper.source.file.Upload;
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
import io.zipper.workbench.Bench;
import io.zipper.workbench.Scratch;
import java.io.IOException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Reads a post of change events, one JSON message a line, into raw rows. */
public final class EventReader {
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
  private final Decoder decoder;
  private final Progress progress;
  private final Repeats repeats = new Repeats();
  private final Map<Set<String>, Shape> shapes = new ConcurrentHashMap<>();
  private final Map<BusinessDate, String> dateTexts = new HashMap<>();
  private long foreign;
  private BusinessDate first = BusinessDate.OPEN;
  private BusinessDate last = BusinessDate.DAWN;

  /** The events' rows, and the dates that they span. */
  public record Read(Function<Bench, RawRows> rows, DateRange dates) {}

  /**
   * What a set of column names has: its spelling of the key, and the oldest column that it lacks.
   */
  private record Shape(List<String> keyNames, Optional<Column> lacking) {}

  /** An event with all that can be worked out about it without knowing the others. */
  private record Entry(
      Event event,
      BusinessDate date,
      String changedAt,
      String key,
      String sequence,
      String digest) {}

  /** Canal's TIMESTAMP values are taken to be in the given zone. */
  public EventReader(Table table, EventFormat format, ZoneId canalZone, Progress progress) {
    this.table = table;
    this.definition = table.definition();
    this.decoder = format == EventFormat.CANAL ? new Canal(table, canalZone) : new Debezium(table);
    this.progress = progress;
  }

  /**
   * Reads the events of one source table, or nothing if there are none.
   *
   * @param sourceTable its name, optionally after its database; by default, the definition's
   */
  public Optional<Read> read(Upload upload, @Nullable String sourceTable, Scratch scratch) {
    return upload.reading(
        () -> {
          Messages messages = new Messages(upload, decoder);
          String wanted =
              "."
                  + (sourceTable == null ? defaultTable(messages) : sourceTable)
                      .toLowerCase(Locale.ROOT);
          try (TextRows rows = new TextRows(scratch::newFile, LEADING)) {
            messages.<Optional<List<Entry>>>each(
                (name, message) ->
                    name.endsWith(".") || ("." + name.toLowerCase(Locale.ROOT)).endsWith(wanted)
                        ? Optional.of(entries(message))
                        : Optional.empty(),
                entries -> {
                  foreign += entries.isEmpty() ? 1 : 0;
                  for (Entry entry : entries.orElse(List.of())) {
                    write(entry, rows);
                  }
                });
            if (foreign > 0) {
              progress.warn(
                  "%d messages were skipped, because they are not about %s."
                      .formatted(foreign, Problem.quote(wanted.substring(1))));
            }
            return rows.rows() == 0
                ? Optional.empty()
                : Optional.of(
                    new Read(rows.finish().andThen(this::withLeading), new DateRange(first, last)));
          }
        });
  }

  private RawRows withLeading(RawRows rows) {
    Map<String, String> given = new HashMap<>();
    LEADING.forEach(field -> given.put(field.name(), field.name()));
    given.put("dt", rows.session().dialect().cast("dt", definition.grain().type()));
    return rows.giving(given);
  }

  /** The source's table; without one, this table's own name, or the only one that the post has. */
  private String defaultTable(Messages messages) throws IOException {
    if (definition.source() != null && definition.source().table() != null) {
      return definition.source().table();
    }
    Set<String> names = new TreeSet<>();
    messages.each(
        (name, message) -> name.substring(name.indexOf('.') + 1).toLowerCase(Locale.ROOT),
        names::add);
    names.remove("");
    if (names.size() > 1 && !names.contains(table.name().value())) {
      throw Code.BAD_EVENT.because(
          "The messages are about several tables, %s, and the definition names no source table. Choose one with table=."
              .formatted(Problem.quote(names)));
    }
    return names.size() == 1 ? names.iterator().next() : table.name().value();
  }

  private List<Entry> entries(JsonNode message) {
    List<Entry> entries = new ArrayList<>(1);
    decoder.events(message).forEach(event -> add(event, entries));
    return entries;
  }

  /** Adds the event, after the delete of its old key if it changed that. */
  private void add(Event event, List<Entry> entries) {
    BusinessDate date = definition.timeline().dateOf(event.committed());
    Shape shape = shapes.computeIfAbsent(event.row().keySet(), this::shapeOf);
    if (event.kind() != Event.Kind.DELETE
        && shape.lacking().filter(column -> isRequired(column, date)).isPresent()) {
      throw new Event.Undecodable(
          "the row has no column %s. Set binlog_row_image=FULL on the source, or list the column under 'retired' or 'renamed'"
              .formatted(Problem.quote(shape.lacking().get().name())));
    }
    Map<String, Event.Value> oldKey = new LinkedHashMap<>();
    shape
        .keyNames()
        .forEach(
            name -> oldKey.put(name, event.before().getOrDefault(name, event.row().get(name))));
    String key = keyText(shape, event.row());
    String changedAt = Dialect.WALL_TIME.format(event.committed().atZone(definition.zone()));
    String sequence = Event.sortable(event.committed().toEpochMilli(), 15) + event.position();
    if (!keyText(shape, oldKey).equals(key)) {
      Event delete =
          new Event(
              Event.Kind.DELETE,
              event.committed(),
              event.position(),
              oldKey,
              Map.of(),
              event.delivery());
      entries.add(
          new Entry(
              delete, date, changedAt, keyText(shape, oldKey), sequence, Repeats.digest(delete)));
    }
    entries.add(new Entry(event, date, changedAt, key, sequence, Repeats.digest(event)));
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
            .min(Comparator.comparing(Column::joined)));
  }

  private static String keyText(Shape shape, Map<String, Event.Value> row) {
    StringJoiner text = new StringJoiner("\0");
    shape
        .keyNames()
        .forEach(name -> text.add(String.valueOf(requireNonNull(row.get(name)).text())));
    return text.toString();
  }

  private void write(Entry entry, TextRows rows) throws IOException {
    Event event = entry.event();
    first = first.min(entry.date());
    last = last.max(entry.date());
    Optional<String> mark = repeats.mark(entry.key(), entry.sequence(), event, entry.digest());
    if (mark.isEmpty()) {
      return;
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
        dateTexts.computeIfAbsent(entry.date(), date -> Dialect.WALL_TIME.format(date.stored())),
        (event.kind() == Event.Kind.DELETE ? Op.DELETE : Op.PUT).toString(),
        entry.changedAt(),
        entry.sequence(),
        Long.toString(rows.rows()),
        mark.get());
    progress.rowsRead(rows.rows());
  }
}
