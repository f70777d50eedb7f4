package io.zipper.source.event;

import io.zipper.problem.Code;
import io.zipper.problem.Problem;
import io.zipper.progress.Progress;
import io.zipper.source.file.Upload;
import io.zipper.stage.RawRows;
import io.zipper.table.DateRange;
import io.zipper.table.Definition;
import io.zipper.table.Table;
import io.zipper.workbench.Bench;
import io.zipper.workbench.Scratch;
import java.io.IOException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Reads one source table's events out of a post, which has one JSON message on each line. */
public final class EventReader {
  public static final int MOST_POSITIONS = 100_000;
  private final Table table;
  private final Decoder decoder;
  private final Progress progress;

  /**
   * The events' rows, and the dates that they span.
   *
   * @param positions a hash of each event's key and log position, unless there are more events than
   *     {@link #MOST_POSITIONS}
   */
  @SuppressWarnings("ArrayRecordComponent") // Many posts may wait, and a set is six times the size.
  public record Read(
      Function<Bench, RawRows> rows,
      DateRange dates,
      Sequences sequences,
      long count,
      long[] positions) {}

  /** Canal's TIMESTAMP values are taken to be in the given zone. */
  public EventReader(Table table, EventFormat format, ZoneId canalZone, Progress progress) {
    this.table = table;
    this.decoder = format == EventFormat.CANAL ? new Canal(table, canalZone) : new Debezium(table);
    this.progress = progress;
  }

  /**
   * Reads the events of one source table, or nothing if there are none.
   *
   * @param sourceTable its name, optionally after its database. By default it is the definition's,
   *     or else the only one that the post has, or else this table's own name.
   */
  public Optional<Read> read(Upload upload, @Nullable String sourceTable, Scratch scratch) {
    Messages messages = new Messages(upload, decoder);
    Optional<String> named =
        Optional.ofNullable(sourceTable)
            .or(
                () ->
                    Optional.ofNullable(table.definition().source()).map(Definition.Source::table));
    return upload.reading(
        () ->
            named.isPresent()
                ? readOf(named.get(), messages, scratch)
                : readUnnamed(messages, scratch));
  }

  /** Most posts are about one table, and are parsed once. */
  private Optional<Read> readUnnamed(Messages messages, Scratch scratch) throws IOException {
    Set<String> names = new ConcurrentSkipListSet<>();
    try {
      Optional<Read> all = read(messages, scratch, name -> note(name, names).size() < 2);
      if (names.size() < 2) {
        return all;
      }
    } catch (Problem e) {
      // The refused message may be another table's.
      messages.each(
          (name, message) -> name,
          name -> {
            progress.cancellation().check();
            note(name, names);
          });
      if (names.size() < 2) {
        throw e;
      }
    }
    if (!names.contains(table.name().value())) {
      throw Code.BAD_EVENT.because(
          "The messages are about several tables, %s, and the definition names no source table. Choose one with table=."
              .formatted(Problem.quote(names)));
    }
    return readOf(table.name().value(), messages, scratch);
  }

  private static Set<String> note(String databaseAndTable, Set<String> names) {
    String name = databaseAndTable.substring(databaseAndTable.indexOf('.') + 1);
    if (!name.isEmpty()) {
      names.add(name.toLowerCase(Locale.ROOT));
    }
    return names;
  }

  private Optional<Read> readOf(String sourceTable, Messages messages, Scratch scratch)
      throws IOException {
    String wanted = "." + sourceTable.toLowerCase(Locale.ROOT);
    LongAdder foreign = new LongAdder();
    Optional<Read> events =
        read(
            messages,
            scratch,
            name -> {
              boolean isWanted =
                  name.endsWith(".") || ("." + name.toLowerCase(Locale.ROOT)).endsWith(wanted);
              foreign.add(isWanted ? 0 : 1);
              return isWanted;
            });
    if (foreign.sum() > 0) {
      progress.warn(
          "%d messages were skipped, because they are not about %s."
              .formatted(foreign.sum(), Problem.quote(wanted.substring(1))));
    }
    return events;
  }

  private Optional<Read> read(Messages messages, Scratch scratch, Predicate<String> isWanted)
      throws IOException {
    try (EventRows rows = new EventRows(table, scratch)) {
      messages.each(
          (name, message) -> {
            List<EventRows.Entry> entries = new ArrayList<>(1);
            if (isWanted.test(name)) {
              decoder.events(message).forEach(event -> entries.addAll(rows.entries(event)));
            }
            return entries;
          },
          entries -> {
            for (EventRows.Entry entry : entries) {
              rows.write(entry);
              progress.rowsRead(rows.count());
            }
          });
      return rows.finish();
    }
  }
}
