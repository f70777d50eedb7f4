package io.zipper.source.jdbc;

import static java.util.Objects.requireNonNull;

import io.zipper.table.BusinessDate;
import io.zipper.table.DateRange;
import io.zipper.table.Definition;
import io.zipper.table.SourceName;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What to read from a table's source.
 *
 * @param dates a dated source is read for each; {@code :date} in a live query is the last
 * @param shard the one table that is read, if the source has several
 */
public record Pull(Definition definition, DateRange dates, @Nullable SourceName shard) {
  public Pull(Definition definition, DateRange dates) {
    this(definition, dates, null);
  }

  /** The parts of its table's name; none if it reads a query. */
  List<String> table() {
    String named = source().table();
    return shard != null
        ? List.of(shard.schema(), shard.table())
        : named == null ? List.of() : List.of(named.split("\\.", -1));
  }

  /**
   * Change times from one wall time up to another.
   *
   * @param undated rows with no change time are read too
   */
  public record Window(
      Optional<LocalDateTime> from, Optional<LocalDateTime> until, boolean undated) {}

  Definition.Source source() {
    return requireNonNull(definition.source());
  }

  /** The offset at which the source shows its instants. */
  ZoneOffset offset() {
    return definition.timeline().start(dates.to()).getOffset();
  }

  /** The dates for which the source is queried, one query each. */
  List<BusinessDate> readDates() {
    return source().showsAnyDate() ? definition.timeline().datesOf(dates) : List.of(dates.to());
  }

  /** Whether the pull has any use for the column. An excluded one need not leave the source. */
  boolean needs(String column) {
    // Stored, the partition column would make every row differ from the date before.
    boolean isPartition =
        definition.lists(Stream.ofNullable(source().partition()).toList(), column);
    return definition.lists(definition.controlColumns(), column)
        || !(isPartition || definition.ignores(column));
  }

  /** Whether the column helps to tell which keys the source has. */
  boolean showsPresence(String column) {
    Definition.DeletedWhen mark = definition.deletedWhen();
    return definition.lists(definition.key(), column)
        || (mark != null && definition.lists(List.of(mark.column()), column));
  }
}
