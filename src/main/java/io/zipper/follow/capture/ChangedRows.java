package io.zipper.follow.capture;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.zipper.history.Op;
import io.zipper.source.log.RowSink;
import io.zipper.table.Definition;
import io.zipper.table.LoggedTable;
import io.zipper.table.Unlogged;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Takes one source table's changes as puts and deletes of keys. */
final class ChangedRows implements RowSink {
  private final Changes changes;
  private final Segment segment;
  private final byte[] shard;
  private final List<String> names;
  private final ZoneOffset offset;
  private final boolean[] needed;
  private final boolean[] keys;
  private final boolean takesDeletes;
  private final boolean keysMayRepeat;

  /** MySQL's catalog shows a label's emoji as a question mark. */
  private final boolean hasUnsureLabels;

  ChangedRows(
      Changes changes, Segment segment, LoggedTable table, String shard, ZoneOffset offset) {
    Definition definition = segment.redefined().definition();
    this.changes = changes;
    this.segment = segment;
    this.shard = shard.getBytes(UTF_8);
    this.names = table.columnNames();
    this.offset = offset;
    this.needed = new boolean[names.size()];
    this.keys = new boolean[names.size()];
    for (int i = 0; i < names.size(); i++) {
      needed[i] = !definition.ignores(names.get(i));
      keys[i] = definition.lists(definition.key(), names.get(i));
    }
    this.takesDeletes = definition.detectsHardDeletes();
    this.keysMayRepeat = !table.enforcesKeyOf(definition) || definition.keysSpanShards();
    this.hasUnsureLabels = table.columns().stream().anyMatch(column -> column.type().contains("?"));
  }

  @Override
  public boolean needs(int column) {
    return needed[column];
  }

  @Override
  public boolean isKey(int column) {
    return keys[column];
  }

  @Override
  public ZoneOffset offset() {
    return offset;
  }

  @Override
  public void insert(byte[] @Nullable [] row) {
    add(row, Op.PUT, null, true);
  }

  @Override
  @SuppressWarnings("ReferenceEquality")
  public void update(byte @Nullable [] @Nullable [] before, byte[] @Nullable [] row) {
    boolean moves = false;
    String mark = null;
    for (int i = 0; i < row.length; i++) {
      byte[] old = before == null || before[i] == UNCHANGED ? null : before[i];
      if (row[i] == UNCHANGED) {
        row[i] = old;
        mark =
            old != null || !needed[i]
                ? mark
                : requireNonNullElse(mark, "")
                    + UnchangedValues.markOf(changes.numberOf(names.get(i)));
      }
      moves |= keys[i] && old != null && !Arrays.equals(old, row[i]);
    }
    if (moves) {
      add(requireNonNull(before), Op.DELETE, null, true);
    }
    add(row, Op.PUT, moves && mark != null ? mark + UnchangedValues.MOVED : mark, moves);
  }

  @Override
  public void delete(byte[] @Nullable [] before) {
    if (takesDeletes) {
      add(before, Op.DELETE, null, true);
    }
  }

  private void add(byte[] @Nullable [] row, Op op, @Nullable String mark, boolean keyComesOrGoes) {
    if (op == Op.DELETE) {
      for (int i = 0; i < row.length; i++) {
        row[i] = keys[i] ? row[i] : null;
      }
    }
    changes.add(segment, row, shard, op, mark);
    if (hasUnsureLabels || (keysMayRepeat && keyComesOrGoes)) {
      changes.lack(Unlogged.Cause.AMBIGUOUS);
    }
  }
}
