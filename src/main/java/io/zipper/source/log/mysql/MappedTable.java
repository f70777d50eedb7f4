package io.zipper.source.log.mysql;

import static java.util.Objects.requireNonNull;

import com.github.shyiko.mysql.binlog.event.TableMapEventData;
import com.github.shyiko.mysql.binlog.event.deserialization.ColumnType;
import com.github.shyiko.mysql.binlog.event.deserialization.TableMapEventDataDeserializer;
import io.zipper.source.log.LogGap;
import io.zipper.source.log.RowSink;
import io.zipper.source.log.Subscription;
import io.zipper.table.LoggedTable;
import io.zipper.table.LoggedTable.Cascade;
import io.zipper.table.LoggedTable.LoggedColumn;
import io.zipper.table.SourceName;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A table as a table map lays it out. It reads the row events that follow the map. */
final class MappedTable {
  private final SourceName name;
  private final boolean isMySql5;
  private final byte[] map;
  private final CellLayout[] layout;
  private final Map<Subscription, Reader> readers = new HashMap<>();

  MappedTable(SourceName name, BinlogEvent event, boolean isMySql5) {
    this.isMySql5 = isMySql5;
    this.name = name;
    this.map = event.bytes();
    this.layout = layoutOf(event);
  }

  /** Empty if it has a type that is not known, which only those who need its rows must hear of. */
  private static CellLayout[] layoutOf(BinlogEvent event) {
    try {
      TableMapEventData table = event.body(new TableMapEventDataDeserializer());
      return IntStream.range(0, table.getColumnTypes().length)
          .mapToObj(i -> CellLayout.of(table.getColumnTypes()[i], table.getColumnMetadata()[i]))
          .toArray(CellLayout[]::new);
    } catch (RuntimeException _) {
      return new CellLayout[0];
    }
  }

  SourceName name() {
    return name;
  }

  boolean isMappedBy(BinlogEvent event) {
    int body = BinlogEvent.HEADER_BYTES;
    return Arrays.equals(map, body, map.length, event.bytes(), body, event.bytes().length);
  }

  /**
   * Whether its rows can be read as that table's. MariaDB adds a hidden hash for each long unique
   * key.
   */
  boolean fits(LoggedTable table) {
    List<LoggedColumn> columns = table.columns();
    return table.known()
        && layout.length >= columns.size()
        && layout.length <= columns.size() + table.uniqueKeys().size()
        && IntStream.range(0, layout.length)
            .allMatch(i ->
                i < columns.size()
                    ? CellText.fits(columns.get(i), layout[i])
                    : layout[i].type() == ColumnType.LONGLONG);
  }

  /** Whether the rows of the event could make a foreign key act. */
  boolean triggers(Cascade cascade, BinlogEvent event) {
    if (event.type() != BinlogEvent.Type.UPDATE || cascade.referenced().isEmpty()) {
      return event.type() == BinlogEvent.Type.DELETE && cascade.onDelete();
    }
    if (cascade.referenced().stream().anyMatch(column -> column < 0 || column >= layout.length)) {
      return true;
    }
    RowImages rows = new RowImages(event, layout);
    Supplier<byte[][]> referenced =
        () ->
            cascade.referenced().stream()
                .map(column -> rows.cell(column, CellText.AS_IS))
                .toArray(byte[][]::new);
    while (rows.isWhole() && rows.next()) {
      byte[][] before = referenced.get();
      rows.next();
      if (!Arrays.deepEquals(before, referenced.get())) {
        return true;
      }
    }
    return !rows.isWhole();
  }

  /** Whether it has read rows as that very table's before. */
  boolean reads(LoggedTable table, Subscription subscription) {
    Reader reader = readers.get(subscription);
    return reader != null && reader.table.equals(table);
  }

  /** Delivers the rows of the event as those of a table that {@link #fits}. */
  void deliver(BinlogEvent event, LoggedTable table, Subscription subscription) {
    RowSink sink = subscription.rows(name);
    if (!reads(table, subscription)) {
      readers.put(subscription, new Reader(table, sink.offset()));
    }
    requireNonNull(readers.get(subscription)).deliver(event, sink);
  }

  private final class Reader {
    private final LoggedTable table;
    private final CellText[] texts;
    private final byte[] @Nullable [] before;
    private final byte[] @Nullable [] after;

    Reader(LoggedTable table, ZoneOffset offset) {
      this.table = table;
      this.texts =
          IntStream.range(0, table.columns().size())
              .mapToObj(i -> CellText.of(table.columns().get(i), layout[i], offset, isMySql5))
              .toArray(CellText[]::new);
      this.before = new byte[texts.length][];
      this.after = new byte[texts.length][];
    }

    void deliver(BinlogEvent event, RowSink sink) {
      RowImages rows = new RowImages(event, layout);
      if (!rows.isWhole()) {
        throw new LogGap(
            "a session logged only parts of its rows, as binlog_row_image and"
                + " binlog_row_value_options allow");
      }
      BinlogEvent.Type type = event.type();
      while (rows.next()) {
        if (type != BinlogEvent.Type.INSERT) {
          for (int i = 0; i < texts.length; i++) {
            before[i] = sink.isKey(i) ? rows.cell(i, texts[i]) : null;
          }
        }
        if (type == BinlogEvent.Type.DELETE) {
          sink.delete(before);
        } else if (type == BinlogEvent.Type.INSERT) {
          sink.insert(needed(rows, sink));
        } else if (rows.next()) {
          sink.update(before, needed(rows, sink));
        }
      }
    }

    private byte[] @Nullable [] needed(RowImages rows, RowSink sink) {
      for (int i = 0; i < texts.length; i++) {
        after[i] = sink.needs(i) ? rows.cell(i, texts[i]) : null;
      }
      return after;
    }
  }
}
