package io.zipper.follow.capture;

import io.zipper.history.Layout;
import io.zipper.history.Op;
import io.zipper.local.Scratch;
import io.zipper.source.log.RowSink;
import io.zipper.sql.Expr;
import io.zipper.sql.Sql;
import io.zipper.table.BusinessDate;
import io.zipper.table.DateRange;
import io.zipper.table.FollowState;
import io.zipper.table.LoggedTable;
import io.zipper.table.LoggedTable.LoggedColumn;
import io.zipper.table.Shard;
import io.zipper.table.SourceDdl;
import io.zipper.table.Unlogged;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/** What the logs have said of one table since its last commit. */
public final class Changes implements AutoCloseable {
  private final Scratch scratch;
  private final ZoneOffset offset;
  private final AtomicLong count;
  private final List<Segment> segments = new ArrayList<>();
  private final Map<List<LoggedColumn>, Segment> openSegments = new HashMap<>();
  private final IdentityHashMap<LoggedTable, RowSink> sinks = new IdentityHashMap<>();
  private final List<Truncation> truncations = new ArrayList<>();
  private final List<String> unchangedColumns = new ArrayList<>();
  private final Map<Unlogged.Cause, BusinessDate> unlogged = new EnumMap<>(Unlogged.Cause.class);
  private final Moment first;
  private Moment moment;
  private SourceDdl.Redefined redefined;
  private long ordinals;
  private long ordinalsBefore;
  private @Nullable String gap;

  /** Every key went at that place among the rows. */
  record Truncation(long ordinal, Moment moment) {}

  Changes(
      SourceDdl.Redefined redefined,
      ZoneOffset offset,
      Moment first,
      Scratch scratch,
      AtomicLong count) {
    this.count = count;
    this.redefined = redefined;
    this.offset = offset;
    this.first = first;
    this.moment = first;
    this.scratch = scratch;
  }

  /** What follows is of another transaction. */
  void begin(Moment committed) {
    moment = committed;
    ordinalsBefore = ordinals;
  }

  RowSink rowsOf(String connection, LoggedTable table) {
    RowSink sink = sinks.get(table);
    if (sink == null) {
      sink =
          new ChangedRows(
              this,
              openSegments.computeIfAbsent(table.columns(), this::newSegment),
              table,
              Shard.label(connection, table.name()),
              offset);
      sinks.put(table, sink);
    }
    return sink;
  }

  private Segment newSegment(List<LoggedColumn> columns) {
    try {
      segments.add(new Segment(redefined, columns, offset, scratch.newFile("csv")));
      return segments.getLast();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  void add(Segment segment, byte[] @Nullable [] row, byte[] shard, Op op, @Nullable String mark) {
    try {
      segment.add(row, shard, op, moment, ordinals++, mark);
      count.incrementAndGet();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The number by which marks name a column whose value the log has left out. */
  int numberOf(String unchangedColumn) {
    if (!unchangedColumns.contains(unchangedColumn)) {
      unchangedColumns.add(unchangedColumn);
    }
    return unchangedColumns.indexOf(unchangedColumn);
  }

  void redefine(SourceDdl.Redefined next) {
    redefined = next;
    openSegments.clear();
    sinks.clear();
  }

  void truncate() {
    truncations.add(new Truncation(ordinals++, moment));
  }

  void lack(Unlogged.Cause cause) {
    unlogged.putIfAbsent(cause, moment.date());
  }

  /** Nothing can follow, and the transaction that has begun does not count. */
  void breakOff(String why) {
    gap = why;
    truncations.removeIf(truncation -> truncation.ordinal() >= ordinalsBefore);
  }

  List<Segment> segments() {
    return segments;
  }

  List<Truncation> truncations() {
    return truncations;
  }

  List<String> unchangedColumns() {
    return unchangedColumns;
  }

  SourceDdl.Redefined redefined() {
    return redefined;
  }

  /** The condition that a row is of a transaction that was read whole. */
  Expr isWhole() {
    return gap == null ? Sql.TRUE : Layout.ORDINAL.lt(Sql.bigint(ordinalsBefore));
  }

  /** The dates on which its changes take effect, after those that a table has. */
  DateRange datesAfter(FollowState state) {
    return new DateRange(first.date().max(state.latest()), moment.date().max(state.latest()));
  }

  /** The state with what these changes say of those that the log lacks. */
  FollowState notedIn(FollowState state) {
    FollowState next = state;
    for (Map.Entry<Unlogged.Cause, BusinessDate> cause : unlogged.entrySet()) {
      next = next.lacking(cause.getKey(), cause.getValue());
    }
    if (!truncations.isEmpty() && state.unlogged() != null) {
      // A snapshot that is under way may have rows from before it, of which the history knows
      // nothing.
      next = next.lacking(Unlogged.Cause.ALTERED, moment.date());
    }
    return (gap == null ? next : next.broken(gap)).reaching(moment.date());
  }

  @Override
  public void close() {
    segments.forEach(IOUtils::closeQuietly);
    scratch.close();
  }
}
