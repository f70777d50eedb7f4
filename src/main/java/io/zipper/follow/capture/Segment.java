package io.zipper.follow.capture;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.zipper.history.Layout;
import io.zipper.history.Op;
import io.zipper.local.LocalSession;
import io.zipper.local.Spool;
import io.zipper.source.jdbc.SourceRows;
import io.zipper.sql.Dialect;
import io.zipper.sql.Field;
import io.zipper.stage.RawColumn;
import io.zipper.stage.RawRows;
import io.zipper.table.ColumnType;
import io.zipper.table.DateRange;
import io.zipper.table.Definition;
import io.zipper.table.Grain;
import io.zipper.table.LoggedTable.LoggedColumn;
import io.zipper.table.SourceDdl;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Changed rows that have the same columns, in a file. */
final class Segment implements Closeable {
  private static final Field DATE = new Field("dt", ColumnType.TIMESTAMP);
  private static final List<Field> FURTHER =
      List.of(DATE, Layout.CHANGED_AT, Layout.OP, Layout.ORDINAL, Layout.MARK);
  private static final byte[] PUT = Op.PUT.toString().getBytes(UTF_8);
  private static final byte[] DELETE = Op.DELETE.toString().getBytes(UTF_8);

  private final SourceDdl.Redefined redefined;
  private final SourceRows rows;

  /** The place in a logged row of each column that is kept. */
  private final int[] kept;

  private final boolean namesShard;
  private boolean deletes;

  Segment(SourceDdl.Redefined redefined, List<LoggedColumn> columns, ZoneOffset offset, Path file)
      throws IOException {
    Definition definition = redefined.definition();
    this.redefined = redefined;
    this.kept =
        IntStream.range(0, columns.size())
            .filter(i -> !definition.ignores(columns.get(i).name()))
            .toArray();
    this.namesShard = definition.shardColumn().isPresent();
    Stream<LoggedColumn> shard =
        definition.shardColumn().map(name -> new LoggedColumn(name, "text", "", 0)).stream();
    this.rows =
        SourceRows.ofLog(
            Stream.concat(IntStream.of(kept).mapToObj(columns::get), shard).toList(),
            definition.zone(),
            offset,
            file);
  }

  /** The definition under which its columns have their names. */
  SourceDdl.Redefined redefined() {
    return redefined;
  }

  long count() {
    return rows.spool().rows();
  }

  void add(
      byte[] @Nullable [] row,
      byte[] shard,
      Op op,
      Moment moment,
      long ordinal,
      @Nullable String mark)
      throws IOException {
    for (int i = 0; i < kept.length; i++) {
      rows.add(i, row[kept[i]]);
    }
    if (namesShard) {
      rows.add(kept.length, shard);
    }
    Spool spool = rows.spool();
    moment.addTo(spool);
    spool.add(op == Op.PUT ? PUT : DELETE);
    spool.add(Long.toString(ordinal));
    spool.add(mark);
    spool.endRow();
    deletes |= op != Op.PUT;
  }

  /** The rows, unranked, each on its own date or on the first of those. */
  RawRows finish(LocalSession local, DateRange dates) throws IOException {
    Dialect sql = local.dialect();
    Grain grain = redefined.definition().grain();
    String first = sql.date(dates.from(), grain);
    Map<String, String> given =
        new HashMap<>(
            Map.of(Layout.LIVE.name(), "TRUE", Layout.SEQ.name(), sql.nullOf(Layout.SEQ.type())));
    FURTHER.forEach(field -> given.put(field.name(), field.name()));
    given.put(
        DATE.name(),
        dates.isOneDate()
            ? first
            : "greatest(%s, %s)".formatted(sql.cast(DATE.name(), grain.type()), first));
    if (!deletes) {
      // Rows that all put their key are quicker to type.
      given.remove(Layout.OP.name());
    }
    // A snapshot says how the source declares a column, and a log spells that in its own way.
    return rows.finish(local, FURTHER)
        .withEach(column ->
            new RawColumn(
                column.name(),
                column.expression(),
                column.type(),
                column.offered(),
                column.needed(),
                null))
        .giving(given);
  }

  @Override
  public void close() throws IOException {
    rows.close();
  }
}
