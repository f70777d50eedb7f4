package io.zipper.stage;

import io.zipper.problem.Code;
import io.zipper.problem.Limits;
import io.zipper.problem.Problem;
import io.zipper.progress.Progress;
import io.zipper.table.BusinessDate;
import io.zipper.table.Column;
import io.zipper.table.ColumnType;
import io.zipper.table.Definition;
import io.zipper.table.Format;
import io.zipper.table.Policy;
import io.zipper.table.SourceColumn;
import io.zipper.table.Table;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Matches a source's columns to a table's by name, and works out the columns that it will have. */
final class ColumnMatch {
  private final Table stored;
  private final Definition definition;
  private final BatchSpec spec;
  private final Map<String, RawColumn> byIdentity = new LinkedHashMap<>();
  private final Instant now;
  private final Table table;

  ColumnMatch(Table stored, List<RawColumn> raw, BatchSpec spec, Progress progress) {
    this.now = Instant.now();
    this.stored = stored;
    this.definition = stored.definition();
    this.spec = spec;
    Limits.checkColumns(raw.size());
    raw.stream().filter(column -> !column.name().isBlank()).forEach(this::index);
    // A JSON file without rows has no columns at all.
    if (!raw.isEmpty()) {
      definition.key().stream()
          .filter(key -> find(key).isEmpty())
          .findFirst()
          .ifPresent(key -> {
            throw missing(key, "it is part of the key");
          });
    }
    this.table = stored.withColumns(nextColumns(progress));
  }

  private void index(RawColumn column) {
    RawColumn twin = byIdentity.put(definition.identity(column.name()), column);
    if (twin != null) {
      throw Code.COLUMN_CLASH.because(
          ("The columns %s and %s are the same column, since names ignore case, surrounding spaces"
                  + " and renames. Remove or rename one.")
              .formatted(Problem.quote(twin.name()), Problem.quote(column.name())));
    }
  }

  /** The table with new columns joined and types widened. */
  Table table() {
    return table;
  }

  Optional<RawColumn> find(String name) {
    return Optional.ofNullable(byIdentity.get(definition.identity(name)));
  }

  private List<Column> nextColumns(Progress progress) {
    List<Column> columns = new ArrayList<>();
    for (Column column : stored.columns()) {
      columns.add(find(column.name()).map(raw -> follow(column, raw)).orElse(column));
    }
    boolean backdated =
        stored.batches().isBackdated(spec.dates().to())
            && stored.size().versions() > 0
            && !stored.isUnread(spec.dates().to());
    int id = stored.lastColumnId();
    for (RawColumn raw : byIdentity.values()) {
      if (stored.column(raw.name()).isPresent()
          || definition.lists(definition.exclude(), raw.name())) {
        continue;
      }
      if (!backdated) {
        columns.add(follow(joining(++id, raw.name()), raw));
      } else if (spec.kind() == BatchSpec.Kind.UPLOAD) {
        throw Code.UNKNOWN_COLUMN.because(
            ("The table has no column %s, and a backdated load cannot add one. Load the newest date"
                    + " with it first, or list it under 'exclude' or 'renamed'.")
                .formatted(Problem.quote(raw.name())));
      } else {
        progress.warn(
            "The column %s was left out, since a backdated load cannot add one."
                .formatted(Problem.quote(raw.name())));
      }
    }
    if (columns.isEmpty()) {
      for (String key : definition.key()) {
        columns.add(joining(++id, key));
      }
    }
    return columns;
  }

  private Column joining(int id, String name) {
    // A live source shows a new column only as it is now.
    BusinessDate from =
        spec.kind() == BatchSpec.Kind.LIVE_PULL && !stored.columns().isEmpty()
            ? spec.dates().to()
            : spec.dates().from();
    // Events that came before the source gained the column share their post with those after.
    BusinessDate joined =
        spec.kind() == BatchSpec.Kind.EVENTS
            ? spec.dates().to()
            : stored.batches().newest().orElse(from).max(from);
    Optional<ColumnType> declared = definition.declaredType(name);
    return new Column(
        id,
        definition.nameForNew(name),
        declared.orElse(ColumnType.STRING),
        declared.isEmpty(),
        joined,
        from,
        false,
        null);
  }

  private Column follow(Column column, RawColumn raw) {
    boolean isKnown = stored.columns().contains(column);
    // A source shows a column in every row, also for the time before it had it.
    boolean keepsItsStart = !isKnown || (spec.isPull() && stored.gainedLater(column));
    Column next =
        keepsItsStart
            ? column
            : column.dated(column.joined(), column.earliest().min(spec.dates().from()));
    SourceColumn source = raw.source();
    if (source != null && !spec.dates().to().isBefore(next.earliest())) {
      next = next.pulledFrom(source.since(typedSince(column.source(), source)));
    }
    Optional<Format> format = raw.formatIn(definition);
    ColumnType offered =
        format
            .map(Format::type)
            .orElse(raw.isText() && raw.needed() != null ? raw.needed() : raw.offered());
    ColumnType needed =
        format.filter(written -> written.writes(column.type())).isPresent() ? null : raw.needed();
    if (offered == null || definition.declaredType(column.name()).isPresent()) {
      return next;
    }
    if (column.provisional()) {
      return next.typed(offered);
    }
    if (needed == null || column.type().holds(needed)) {
      return next;
    }
    if (needed.equals(ColumnType.STRING) && column.type().isInteger()) {
      return next.typed(ColumnType.STRING);
    }
    // Where no type holds both, each value must fit the stored one.
    return column
        .type()
        .widenedFor(offered)
        .or(() -> column.type().widenedFor(needed))
        .or(() -> column.type().rescaledFor(needed))
        .map(next::typed)
        .orElse(next);
  }

  /** A type that has changed is only known to hold from the next date on. */
  private @Nullable BusinessDate typedSince(@Nullable SourceColumn known, SourceColumn source) {
    if (known == null) {
      return spec.dates().to();
    }
    return known.type().equals(source.type())
        ? known.since()
        : stored.timeline().next(stored.timeline().dateOf(now));
  }

  /**
   * Refuses data that lacks a column.
   *
   * @param puts whether any row puts a key; one that deletes needs no other values
   */
  void checkComplete(boolean puts, Progress progress) {
    if (!puts) {
      return;
    }
    Map<String, Collection<String>> named = new LinkedHashMap<>();
    named.put("changedAt", definition.changedAt());
    named.put("sequence", Stream.ofNullable(definition.sequence()).toList());
    named.put(
        "deletedWhen",
        Stream.ofNullable(definition.deletedWhen()).map(Definition.DeletedWhen::column).toList());
    named.put("columns", definition.columns().keySet());
    for (Policy policy : Policy.values()) {
      named.put(policy.toString(), policy.columnsIn(definition));
    }
    named.put("formats", definition.formats().keySet());
    named.forEach((field, names) -> {
      for (String name : names) {
        boolean mayBeAbsent =
            definition.lists(definition.retired(), name)
                || stored.column(name).isPresent()
                || (Set.of("columns", "formats").contains(field)
                    && definition.lists(definition.exclude(), name))
                || (field.equals("formats")
                    && definition.source() != null
                    && name.equals(definition.source().partition()));
        if (find(name).isEmpty() && !mayBeAbsent) {
          throw missing(name, "the definition names it under '" + field + "'");
        }
      }
    });
    for (Column column : stored.columns()) {
      if (find(column.name()).isEmpty() && !definition.lists(definition.retired(), column.name())) {
        checkMayLack(column, progress);
      }
    }
  }

  private void checkMayLack(Column column, Progress progress) {
    // Each event was already checked against its own date.
    if (spec.kind() == BatchSpec.Kind.EVENTS) {
      return;
    }
    if (!spec.dates().to().isBefore(column.joined())) {
      throw missing(column.name(), "the table has had it since " + stored.show(column.joined()));
    }
    progress.warn(
        "The column %s joined on %s, so it is NULL in this batch."
            .formatted(Problem.quote(column.name()), stored.show(column.joined())));
  }

  private Problem missing(String name, String why) {
    return Code.MISSING_COLUMN.because(
        ("The data has no column %s, and %s. Its columns are: %s. If the column is gone for good,"
                + " list it under 'retired'; if it has a new name, under 'renamed'.")
            .formatted(
                Problem.quote(name),
                why,
                byIdentity.values().stream()
                    .limit(30)
                    .map(column -> Problem.quote(column.name()))
                    .collect(Collectors.joining(", "))));
  }
}
