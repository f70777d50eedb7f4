package io.zipper.table;

import io.zipper.problem.Code;
import io.zipper.problem.Limits;
import io.zipper.problem.Problem;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Everything about a table but its rows. A warehouse commits it together with them.
 *
 * @param lastColumnId the highest id ever given, so that none is given twice
 * @param revision counts the commits
 * @param receipts those of the latest runs, newest last
 */
public record Table(
    TableName name,
    Definition definition,
    List<Column> columns,
    int lastColumnId,
    Batches batches,
    Size size,
    List<Erasure> erasures,
    long revision,
    List<Receipt> receipts,
    Replication replication) {

  // A run's outcome is settled before the table's next run, so a few are plenty.
  private static final int COMMITS_WITH_RECEIPTS = 8;

  /** The number of open versions, and of all versions. */
  public record Size(long keys, long versions) {
    public static final Size EMPTY = new Size(0, 0);

    public Size plus(Size other) {
      return new Size(keys + other.keys, versions + other.versions);
    }
  }

  public static Table define(TableName name, Definition definition) {
    return new Table(
        name,
        definition,
        List.of(),
        0,
        Batches.NONE,
        Size.EMPTY,
        List.of(),
        0,
        List.of(),
        Replication.NONE);
  }

  public Timeline timeline() {
    return definition.timeline();
  }

  /** The date as callers see it. */
  public String show(BusinessDate date) {
    return timeline().format(date);
  }

  /** The column with this name, or with this as an earlier name. */
  public Optional<Column> column(String columnName) {
    String identity = definition.identity(columnName);
    return columns.stream()
        .filter(column -> Definition.fold(column.name()).equals(identity))
        .findFirst();
  }

  /** The key columns, in the definition's order. There are none before the first load. */
  public List<Column> keys() {
    return definition.key().stream().flatMap(key -> column(key).stream()).toList();
  }

  /** Whether the column joined after the table's first load, and so has a time before it. */
  public boolean gainedLater(Column column) {
    return column.joined().isAfter(keys().getFirst().joined());
  }

  /** Whether the history reaches the last date that is over. */
  public boolean isFresh(Instant now) {
    return !batches.endsBefore(timeline().previous(timeline().dateOf(now)));
  }

  /** A followed date is loaded only once its end has been read, whatever it holds by then. */
  public Optional<Batch> loadedAt(BusinessDate date) {
    return isUnread(date) ? Optional.empty() : batches.at(date);
  }

  /** Whether the table follows a log, and has yet to read the end of this date. */
  public boolean isUnread(BusinessDate date) {
    return replication.follow() != null && !date.isBefore(replication.follow().unread());
  }

  /** Whether a load or the stream of events speaks for the date. */
  public boolean covers(BusinessDate date, Instant now) {
    return batches.covers(date) || (isUnread(date) && !date.isAfter(timeline().dateOf(now)));
  }

  public Optional<FollowState> followState() {
    return Optional.ofNullable(replication.follow());
  }

  public Table following(@Nullable FollowState next) {
    return with(replication.following(next));
  }

  /**
   * The followed table once its log has been read up to a moment on that date. A date that may lack
   * changes stays unread.
   */
  public Table readUpTo(BusinessDate reached) {
    FollowState state = followState().orElseThrow();
    BusinessDate date = state.unlogged() == null ? reached : reached.min(state.unlogged().since());
    if (!date.isAfter(state.unread())) {
      return this;
    }
    DateRange read = new DateRange(state.unread(), timeline().previous(date));
    return following(state.readUpTo(date))
        .with(batches.with(batches.stream().following(read, timeline())));
  }

  /** Whether the date is too long ago for a source's present state to stand for it. */
  public boolean isBeforeYesterday(BusinessDate date, Instant now) {
    return timeline()
        .start(date)
        .toLocalDate()
        .isBefore(LocalDate.ofInstant(now, definition.zone()).minusDays(1));
  }

  public Optional<Receipt> receiptOf(String runId) {
    return receipts.stream().filter(receipt -> receipt.runId().equals(runId)).findFirst();
  }

  /** Refuses to read a date whose versions were purged. */
  public void checkReadable(BusinessDate date) {
    BusinessDate purged = batches.purgedThrough();
    if (purged != null && date.isBefore(purged)) {
      throw Code.PURGED.because(
          "The history before %s was purged. Ask for that date or a later one."
              .formatted(show(purged)));
    }
  }

  public void checkBegun(BusinessDate date, Instant now) {
    BusinessDate today = timeline().dateOf(now);
    if (date.isAfter(today)) {
      throw Code.FUTURE_DATE.because(
          "%s has not begun in %s, where it is %s. Check the date, and the table's zone."
              .formatted(show(date), definition.zone(), show(today)));
    }
  }

  /** Refuses to write dates that have not begun, or whose batches were folded by a purge. */
  public void checkWritable(DateRange dates, Instant now) {
    checkBegun(dates.to(), now);
    BusinessDate date = dates.from();
    BusinessDate purged = batches.purgedThrough();
    if (purged != null && !date.isAfter(purged)) {
      throw Code.PURGED.because(
          "The batches through %s were folded by a purge, so %s can no longer change. Write a later date."
              .formatted(show(purged), show(date)));
    }
  }

  public Table with(Definition next) {
    return new Table(
        name,
        next,
        columns,
        lastColumnId,
        batches,
        size,
        erasures,
        revision,
        receipts,
        replication);
  }

  public Table with(Batches next) {
    return new Table(
        name,
        definition,
        columns,
        lastColumnId,
        next,
        size,
        erasures,
        revision,
        receipts,
        replication);
  }

  public Table with(Size next) {
    return new Table(
        name,
        definition,
        columns,
        lastColumnId,
        batches,
        next,
        erasures,
        revision,
        receipts,
        replication);
  }

  public Table with(Replication next) {
    return new Table(
        name, definition, columns, lastColumnId, batches, size, erasures, revision, receipts, next);
  }

  public Table withShards(List<String> labels) {
    return with(replication.withShards(labels.stream().sorted().toList()));
  }

  /** With these erasures in place of earlier ones of the same things. */
  public Table erasing(List<Erasure> fresh) {
    Map<List<?>, Erasure> all = new LinkedHashMap<>();
    Stream.concat(erasures.stream(), fresh.stream())
        .forEach(erasure -> all.put(List.of(erasure.digest(), erasure.redacted()), erasure));
    List<Erasure> next = List.copyOf(all.values());
    return new Table(
        name,
        definition,
        columns,
        lastColumnId,
        batches,
        size,
        next,
        revision,
        receipts,
        replication);
  }

  /** The table with the receipts of its latest commit. */
  public Table withReceipts(List<Receipt> fresh) {
    List<Receipt> next =
        Stream.concat(
                receipts.stream().filter(old -> old.revision() > revision - COMMITS_WITH_RECEIPTS),
                fresh.stream())
            .toList();
    return new Table(
        name,
        definition,
        columns,
        lastColumnId,
        batches,
        size,
        erasures,
        revision,
        next,
        replication);
  }

  public Table withColumns(List<Column> next) {
    Limits.checkColumns(next.size());
    for (Column column : next) {
      String folded = Definition.fold(column.name());
      if (folded.equals(Definition.fold(definition.startColumn()))
          || folded.equals(Definition.fold(definition.endColumn()))) {
        throw Code.COLUMN_CLASH.because(
            ("The data has a column %s, which is also the name of a column that Zipper adds. Set"
                 + " startColumn and endColumn to other names, or list the column under exclude.")
                .formatted(Problem.quote(column.name())));
      }
      if (definition.publish() != null && Publish.adds(folded)) {
        throw Code.COLUMN_CLASH.because(
            "The data has a column %s, and a published copy adds one of that name. Give it another under 'renamed'."
                .formatted(Problem.quote(column.name())));
      }
    }
    int highest = next.stream().mapToInt(Column::id).reduce(lastColumnId, Math::max);

    return new Table(
        name,
        definition,
        List.copyOf(next),
        highest,
        batches,
        size,
        erasures,
        revision,
        receipts,
        replication);
  }

  /** The table without the columns that only this date's batch, now gone, had brought in. */
  public Table withoutColumnsOf(BusinessDate date) {
    if (batches.horizon().isEmpty()) {
      return withColumns(List.of());
    }
    Optional<BusinessDate> later =
        batches.after(date, timeline()).or(() -> batches.horizon().filter(date::isBefore));
    List<Column> kept = new ArrayList<>();
    for (Column column : columns) {
      if (!column.joined().equals(date)) {
        kept.add(column);
      } else if (later.isPresent() || column.earliest().isBefore(date) || keys().contains(column)) {
        BusinessDate joined = later.orElse(date);
        kept.add(column.dated(joined, column.earliest().equals(date) ? joined : column.earliest()));
      }
    }
    return withColumns(kept);
  }

  public Table revised() {
    return new Table(
        name,
        definition,
        columns,
        lastColumnId,
        batches,
        size,
        erasures,
        revision + 1,
        receipts,
        replication);
  }
}
