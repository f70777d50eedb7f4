package io.zipper.history;

import static io.zipper.history.Layout.ARRIVAL;
import static io.zipper.history.Layout.GONE;
import static io.zipper.history.Layout.LIVE;
import static io.zipper.history.Layout.ORIGIN;
import static io.zipper.sql.Sql.bigint;
import static io.zipper.sql.Sql.not;

import io.zipper.sql.Relation;
import io.zipper.table.Batches;
import io.zipper.table.BusinessDate;
import io.zipper.table.DateRange;
import io.zipper.table.Table;
import java.util.function.BiFunction;

/** The stretches of a stored log and its states that a piece of work asks for. */
public final class StoredHistory {

  private final StoredTable stored;
  private final Layout layout;
  private final BiFunction<Part, DateRange, Relation> rows;

  /** Stored rows are shown in the layout of the given table, which may have newer columns. */
  public StoredHistory(StoredTable stored, Table table) {
    this.stored = stored;
    this.layout = new Layout(table);
    this.rows = (part, filed) -> stored.rows(layout, part, filed);
  }

  public StoredHistory(StoredTable stored) {
    this(stored, stored.table());
  }

  private StoredHistory(StoredHistory original, BiFunction<Part, DateRange, Relation> rows) {
    this.stored = original.stored;
    this.layout = original.layout;
    this.rows = rows;
  }

  /**
   * The history as it would be, had its parts' rows been through a change that keeps their fields.
   */
  public StoredHistory seenThrough(BiFunction<Part, Relation, Relation> change) {
    return new StoredHistory(
        this,
        (part, filed) ->
            layout.present(layout, part, change.apply(part, rows(part, filed)), filed));
  }

  public Layout layout() {
    return layout;
  }

  /** The table as it is stored, before this work. */
  public Table table() {
    return stored.table();
  }

  public Batches batches() {
    return table().batches();
  }

  public Relation rows(Part part, DateRange filed) {
    return rows.apply(part, filed);
  }

  /** The log's entries that count. */
  public Relation entries(DateRange dates) {
    return rows(Part.LOG, dates).where(LIVE).named("entries");
  }

  /** Those after a date. */
  public Relation entriesAfter(BusinessDate date) {
    return entries(DateRange.onwards(table().timeline().next(date)));
  }

  /** The states that end on this date or later. Past the log's last date, no closed one is read. */
  public Relation statesThrough(BusinessDate date) {
    Relation open = rows(Part.OPEN, DateRange.ALL);
    return batches().endsBefore(date)
        ? open
        : open.unionAll(rows(Part.CLOSED, DateRange.onwards(date))).named("states");
  }

  /** Each key's state just before this date. */
  public Relation statesBefore(BusinessDate date) {
    return statesThrough(date).where(layout.since().lt(layout.date(date))).named("before");
  }

  /** The state on this date of each key that exists then. */
  public Relation statesOn(BusinessDate date) {
    return statesBefore(table().timeline().next(date)).where(not(GONE)).named("snapshot");
  }

  /** The state of each key that exists at the end of the log. */
  public Relation current() {
    return rows(Part.OPEN, DateRange.ALL).where(not(GONE));
  }

  /** The number of keys in a date's snapshot. */
  public long keysOn(BusinessDate date) {
    return batches().horizon().filter(date::isBefore).isEmpty()
        ? table().size().keys()
        : statesOn(date).count();
  }

  /** The dates, with the newest event that the log really has before that date. */
  public Batches withTrueNewestEvent(Batches dates, BusinessDate before) {
    if (dates.newestEvent() == null || !layout.isStored()) {
      return dates;
    }
    Relation events =
        rows(Part.LOG, DateRange.ALL)
            .where(Origin.isEvent(ORIGIN).and(layout.dt().lt(layout.date(before))));
    return dates.withNewestEvent(events.span(layout.dt()).map(DateRange::to).orElse(null));
  }

  public Relation noStates() {
    return Relation.empty(stored.session(), layout.fields(Part.OPEN));
  }

  /** A batch's rows as the entries that the next commit would log. */
  public Relation logged(Relation batch, Origin origin) {
    return batch
        .with(origin.as(ORIGIN), bigint(table().revision() + 1).as(ARRIVAL))
        .select(layout.fields(Part.LOG))
        .named("incoming");
  }
}
