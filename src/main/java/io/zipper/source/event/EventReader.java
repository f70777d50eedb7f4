package io.zipper.source.event;

import io.zipper.local.LocalSession;
import io.zipper.local.Scratch;
import io.zipper.problem.Code;
import io.zipper.problem.Problem;
import io.zipper.progress.Progress;
import io.zipper.source.event.order.EventSpan;
import io.zipper.source.file.Upload;
import io.zipper.stage.RawColumn;
import io.zipper.stage.RawRows;
import io.zipper.table.DateRange;
import io.zipper.table.Definition;
import io.zipper.table.Table;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads one source table's events out of a post, which has one JSON message on each line. */
public final class EventReader {
  private final Table table;

  private final Decoder decoder;
  private final Progress progress;
  private final @Nullable EventShards shards;
  private boolean isShared;

  /**
   * The events' rows.
   *
   * @param dates those of the events' own times
   * @param sourceTable the table that they are about, if they or the caller say
   */
  public record Read(
      Function<LocalSession, RawRows> rows,
      DateRange dates,
      EventSpan span,
      long count,
      @Nullable String sourceTable) {
    private Read about(@Nullable String name) {
      return new Read(rows, dates, span, count, name);
    }
  }

  /** The source is asked for its present columns at most once, and only if a value needs them. */
  public EventReader(
      Table table,
      EventFormat format,
      EventOptions options,
      Supplier<List<RawColumn>> sourceColumns,
      Progress progress) {
    this.table = table;

    this.decoder =
        format == EventFormat.CANAL
            ? new Canal(table, options.zone(), progress)
            : new Debezium(table, options, sourceColumns, progress);
    this.progress = progress;
    this.shards = table.definition().hasShards() ? new EventShards(table) : null;
  }

  /** Those of the tables that any message of a post is about. */
  public static List<Table> subjectsAmong(
      List<Table> tables, Upload upload, EventFormat format, EventOptions options) {
    Set<Subject> subjects = new HashSet<>();
    if (!tables.isEmpty()) {
      upload.reading(() -> {
        new Messages(
                upload,
                new EventReader(tables.getFirst(), format, options, List::of, new Progress())
                    .decoder)
            .each((subject, _) -> subject, subjects::add);
        return subjects;
      });
    }
    if (subjects.stream()
        .anyMatch(subject -> subject.name().isEmpty() && subject.qualifiers().isEmpty())) {
      throw Code.BAD_EVENT.because(
          "A message does not say which table it is about. Post it to that table's own /changes.");
    }
    return tables.stream()
        .filter(table ->
            Stream.ofNullable(table.definition().source())
                .flatMap(source -> source.tables().stream())
                .anyMatch(
                    own -> subjects.stream().anyMatch(subject -> subject.matches(own.table()))))
        .toList();
  }

  /**
   * Reads the events of one source table, or nothing if there are none. That is the one which the
   * caller names; or else the one that the table was pulled from or has had events of; or the
   * definition's; or the only one in the post; or the one with this table's own name.
   */
  public Optional<Read> read(
      Upload upload, @Nullable String chosen, boolean shared, Scratch scratch) {
    isShared = shared;
    Messages messages = new Messages(upload, decoder);
    if (shards != null) {
      return upload.reading(() ->
          read(
              messages,
              scratch,
              subject -> shards.include(subject) && (chosen == null || subject.matches(chosen))));
    }
    Optional<String> known =
        Optional.ofNullable(chosen).or(() -> Optional.ofNullable(table.batches().stream().table()));
    Optional<String> defined =
        Optional.ofNullable(table.definition().source()).map(Definition.Source::table);
    return upload.reading(() -> {
      if (known.isPresent()) {
        return readOf(known.get(), messages, scratch, new ConcurrentSkipListSet<>())
            .map(events -> events.about(known.get()));
      }
      return defined.isPresent()
          ? readOfOne(defined.get(), messages, scratch)
          : readUnnamed(messages, scratch);
    });
  }

  /** Most posts are about one table, and are parsed once. */
  private Optional<Read> readUnnamed(Messages messages, Scratch scratch) throws IOException {
    Set<String> names = new ConcurrentSkipListSet<>();
    try {
      Optional<Read> all = read(messages, scratch, subject -> note(subject, names).size() < 2);
      if (names.size() < 2) {
        return aboutTheOnly(names, all);
      }
    } catch (Problem e) {
      // The refused message may be another table's.
      messages.each(
          (subject, message) -> subject,
          subject -> {
            progress.cancellation().check();
            note(subject, names);
          });
      if (names.size() < 2) {
        throw e;
      }
    }
    if (names.stream().noneMatch(name -> ("." + name).endsWith("." + table.name()))) {
      throw severalTables(names);
    }
    return readOfOne(table.name().value(), messages, scratch);
  }

  /** Tables of that name in several databases are not the same table. */
  private Optional<Read> readOfOne(String name, Messages messages, Scratch scratch)
      throws IOException {
    Set<String> names = new ConcurrentSkipListSet<>();
    Optional<Read> events = readOf(name, messages, scratch, names);
    if (names.size() > 1) {
      throw severalTables(names);
    }
    return aboutTheOnly(names, events);
  }

  private static Optional<Read> aboutTheOnly(Set<String> names, Optional<Read> events) {
    return events.map(read -> read.about(names.stream().findFirst().orElse(null)));
  }

  private static Set<String> note(Subject subject, Set<String> names) {
    if (subject.isOneTable()) {
      names.add(subject.toString());
    }
    return names;
  }

  /** Adds to the names those of the tables whose events it takes. */
  private Optional<Read> readOf(
      String wanted, Messages messages, Scratch scratch, Set<String> names) throws IOException {
    Map<Subject, Boolean> verdicts = new ConcurrentHashMap<>();
    LongAdder foreign = new LongAdder();
    Optional<Read> events =
        read(
            messages,
            scratch,
            subject -> {
              boolean isWanted = verdicts.computeIfAbsent(subject, _ -> subject.matches(wanted));
              foreign.add(isWanted ? 0 : 1);
              return isWanted;
            });
    verdicts.keySet().stream().filter(verdicts::get).forEach(subject -> note(subject, names));
    if (foreign.sum() > 0 && !isShared) {
      progress.warn(
          "%d messages were skipped, because they are not about %s. To take another table's, name it with table=."
              .formatted(foreign.sum(), Problem.quote(wanted)));
    }
    return events;
  }

  private static Problem severalTables(Set<String> names) {
    return Code.BAD_EVENT.because(
        "The messages are about several tables, %s, and nothing says which is this one's. Choose one with table=."
            .formatted(Problem.quote(names)));
  }

  private Optional<Read> read(Messages messages, Scratch scratch, Predicate<Subject> isWanted)
      throws IOException {
    try (EventRows rows = new EventRows(table, scratch)) {
      messages.each(
          (subject, message) -> {
            List<EventRows.Entry> entries = new ArrayList<>(1);
            if (isWanted.test(subject)) {
              decoder
                  .events(message)
                  .forEach(event ->
                      entries.addAll(
                          rows.entries(shards == null ? event : shards.placed(event, subject))));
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
