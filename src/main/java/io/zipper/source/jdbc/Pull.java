package io.zipper.source.jdbc;

import static java.util.Objects.requireNonNull;

import io.zipper.table.BusinessDate;
import io.zipper.table.DateRange;
import io.zipper.table.Definition;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What to read from a table's source.
 *
 * @param dates a dated source is read for each; {@code :date} in a live query is the last
 * @param changes limits a live source to the rows changed in a window; none reads them all
 */
public record Pull(Definition definition, DateRange dates, @Nullable Window changes) {

  /**
   * Change times from one wall time up to another.
   *
   * @param undated rows with no change time are read too
   */
  public record Window(Optional<LocalDateTime> from, LocalDateTime until, boolean undated) {}

  Definition.Source source() {
    return requireNonNull(definition.source());
  }

  /** The dates for which the source is queried, one query each. */
  List<BusinessDate> readDates() {
    return source().showsAnyDate() ? definition.timeline().datesOf(dates) : List.of(dates.to());
  }

  /** Whether the pull has any use for the column. An excluded one need not leave the source. */
  boolean needs(String column) {
    Definition.DeletedWhen mark = definition.deletedWhen();
    List<String> used = new ArrayList<>(definition.changedAt());
    Stream.of(definition.sequence(), mark == null ? null : mark.column())
        .filter(Objects::nonNull)
        .forEach(used::add);
    if (definition.lists(used, column) || definition.lists(definition.key(), column)) {
      return true;
    }
    // Stored, the partition column would make every row differ from the date before.
    boolean isPartition =
        definition.lists(Stream.ofNullable(source().partition()).toList(), column);
    return !definition.lists(definition.exclude(), column) && !isPartition;
  }
}
