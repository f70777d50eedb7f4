package io.zipper.source.event;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.zipper.problem.Code;
import io.zipper.problem.Problem;
import io.zipper.progress.Progress;
import io.zipper.source.TextRows;
import io.zipper.source.TypeGuess;
import io.zipper.source.file.JsonFile;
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
import java.io.BufferedReader;
import java.io.IOException;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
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
  private final Map<Set<String>, Shape> shapes = new HashMap<>();
  private BusinessDate first = BusinessDate.OPEN;
  private BusinessDate last = BusinessDate.DAWN;

  /** The events' rows, and the dates that they span. */
  public record Read(RawRows rows, DateRange dates) {}

  /**
   * What a set of column names has: its spelling of the key, and the oldest column that it lacks.
   */
  private record Shape(List<String> keyNames, Optional<Column> lacking) {}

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
  public Optional<Read> read(Upload upload, @Nullable String sourceTable, Bench bench) {
    return upload.reading(
        () -> {
          String wanted =
              "."
                  + (sourceTable == null ? defaultTable(upload) : sourceTable)
                      .toLowerCase(Locale.ROOT);
          try (TextRows rows = new TextRows(bench, LEADING)) {
            AtomicLong foreign = new AtomicLong();
            eachMessage(
                upload,
                (name, message) -> {
                  if (name.endsWith(".")
                      || ("." + name.toLowerCase(Locale.ROOT)).endsWith(wanted)) {
                    for (Event event : decoder.events(message)) {
                      add(event, rows);
                    }
                  } else {
                    foreign.incrementAndGet();
                  }
                });
            if (foreign.get() > 0) {
              progress.warn(
                  "%d messages were skipped, because they are not about %s."
                      .formatted(foreign.get(), Problem.quote(wanted.substring(1))));
            }
            return rows.rows() == 0
                ? Optional.empty()
                : Optional.of(
                    new Read(rows.finish().giving(given(bench)), new DateRange(first, last)));
          }
        });
  }

  private Map<String, String> given(Bench bench) {
    Map<String, String> given = new HashMap<>();
    LEADING.forEach(field -> given.put(field.name(), field.name()));
    given.put("dt", bench.dialect().cast("dt", definition.grain().type()));
    return given;
  }

  /** The source's table; without one, this table's own name, or the only one that the post has. */
  private String defaultTable(Upload upload) throws IOException {
    if (definition.source() != null && definition.source().table() != null) {
      return definition.source().table();
    }
    Set<String> names = new TreeSet<>();
    eachMessage(
        upload,
        (name, message) ->
            names.add(name.substring(name.indexOf('.') + 1).toLowerCase(Locale.ROOT)));
    names.remove("");
    if (names.size() > 1 && !names.contains(table.name().value())) {
      throw Code.BAD_EVENT.because(
          "The messages are about several tables, %s, and the definition names no source table. Choose one with table=."
              .formatted(Problem.quote(names)));
    }
    return names.size() == 1 ? names.iterator().next() : table.name().value();
  }

  private interface MessageHandler {
    void handle(String table, JsonNode message) throws IOException;
  }

  private void eachMessage(Upload upload, MessageHandler handler) throws IOException {
    try (BufferedReader lines = upload.text()) {
      long number = 1;
      for (String line = lines.readLine(); line != null; line = lines.readLine(), number++) {
        try {
          JsonNode message = JsonFile.MAPPER.readTree(line);
          Optional<String> name =
              message.isNull() || message.isMissingNode()
                  ? Optional.empty()
                  : decoder.table(message);
          if (name.isPresent()) {
            handler.handle(name.get(), message);
          }
        } catch (Event.Undecodable e) {
          throw refusal(number, String.valueOf(e.getMessage()));
        } catch (JacksonException e) {
          throw refusal(
              number,
              "it is not the JSON that the format has: "
                  + e.getOriginalMessage()
                  + ". Send one message on each line");
        } catch (IllegalArgumentException | DateTimeException | ArithmeticException e) {
          throw refusal(
              number,
              "a value is not what its type says: " + e.getMessage() + ". Mend or remove the line");
        }
      }
    }
  }

  private static Problem refusal(long line, String causeAndRemedy) {
    return Code.BAD_EVENT.because(
        "Line %d was refused, and with it the whole post: %s.".formatted(line, causeAndRemedy));
  }

  private void add(Event event, TextRows rows) throws IOException {
    BusinessDate date = definition.timeline().dateOf(event.committed());
    Shape shape = shapes.computeIfAbsent(event.row().keySet(), this::shapeOf);
    if (event.kind() != Event.Kind.DELETE
        && shape.lacking().filter(column -> isRequired(column, date)).isPresent()) {
      throw new Event.Undecodable(
          "the row has no column %s. Set binlog_row_image=FULL on the source, or list the column under 'retired' or 'renamed'"
              .formatted(Problem.quote(shape.lacking().get().name())));
    }
    first = first.min(date);
    last = last.max(date);
    Map<String, Event.Value> oldKey = new LinkedHashMap<>();
    shape
        .keyNames()
        .forEach(
            name -> oldKey.put(name, event.before().getOrDefault(name, event.row().get(name))));
    if (!keyText(shape, oldKey).equals(keyText(shape, event.row()))) {
      write(
          new Event(
              Event.Kind.DELETE,
              event.committed(),
              event.position(),
              oldKey,
              Map.of(),
              event.delivery()),
          shape,
          date,
          rows);
    }
    write(event, shape, date, rows);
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
    return shape.keyNames().stream()
        .map(name -> String.valueOf(requireNonNull(row.get(name)).text()))
        .collect(joining("\0"));
  }

  private void write(Event event, Shape shape, BusinessDate date, TextRows rows)
      throws IOException {
    String millis = Long.toString(event.committed().toEpochMilli());
    String sequence = "0".repeat(Math.max(0, 15 - millis.length())) + millis + event.position();
    Optional<String> mark = repeats.mark(keyText(shape, event.row()), sequence, event);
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
        Dialect.WALL_TIME.format(date.stored()),
        (event.kind() == Event.Kind.DELETE ? Op.DELETE : Op.PUT).toString(),
        Dialect.WALL_TIME.format(event.committed().atZone(definition.zone())),
        sequence,
        Long.toString(rows.rows()),
        mark.get());
    progress.rowsRead(rows.rows());
  }
}
