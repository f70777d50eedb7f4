package io.zipper.source.jdbc;

import static io.zipper.sql.SqlText.commas;

import io.zipper.local.LocalSession;
import io.zipper.local.Spool;
import io.zipper.progress.Progress;
import io.zipper.sql.Dialect;
import io.zipper.sql.Field;
import io.zipper.stage.RawColumn;
import io.zipper.stage.RawRows;
import io.zipper.table.BusinessDate;
import io.zipper.table.ColumnType;
import io.zipper.table.Timeline;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One pull: streams a consistent view of a database into the local engine. */
final class DatabasePull implements SourceView {
  private static final Field READ_FOR = new Field("read_for", ColumnType.TIMESTAMP);

  private final Pull pull;
  private final Vendor vendor;
  private final LocalSession local;
  private final Progress progress;
  private final Timeline timeline;
  private final ZoneOffset offset;
  private final DatabaseView view;
  private final Statement statement;
  private final SourceTable table;
  private final Selection selection;

  DatabasePull(
      DatabaseView view, SourceTable table, Pull pull, LocalSession local, Progress progress) {
    this.view = view;
    this.pull = pull;
    this.vendor = view.vendor();
    this.local = local;
    this.progress = progress;
    this.timeline = pull.definition().timeline();
    this.offset = pull.offset();
    this.statement = view.statement();
    this.table = table;
    this.selection = new Selection(pull, vendor::quote, this::inSession);
  }

  @Override
  public List<RawColumn> columns() {
    return table.columns().stream().filter(column -> pull.needs(column.name())).toList();
  }

  @Override
  public Optional<String> tableName() {
    return table.name();
  }

  @Override
  public Pulled rows(Pull.@Nullable Window window) {
    return read(pull::needs, date -> selection.filter(table.columns(), date, window));
  }

  @Override
  public RawRows keys() {
    return read(pull::showsPresence, date -> "").rows();
  }

  @Override
  public Optional<RawRows> rowsOf(List<List<@Nullable String>> keys) {
    return selection
        .filter(table.columns(), keys, vendor::literal)
        .map(filter -> read(pull::needs, date -> filter).rows());
  }

  @Override
  public long countSince(LocalDateTime wall) {
    Optional<String> query = selection.countSince(table.columns(), wall);
    if (query.isEmpty()) {
      return 0;
    }
    try (ResultSet count = statement.executeQuery(query.get())) {
      return count.next() ? count.getLong(1) : 0;
    } catch (SQLException e) {
      throw view.explain(e);
    }
  }

  private Pulled read(Predicate<String> columns, Function<BusinessDate, String> filter) {
    List<Vendor.Transfer> needed =
        table.transfers().stream()
            .filter(transfer -> columns.test(transfer.column().name()))
            .toList();
    String selectList = commas(needed, transfer -> vendor.select(transfer.column()));
    List<BusinessDate> dates = pull.readDates();
    Optional<BusinessDate> emptyDate = Optional.empty();
    try (SourceRows rows = new SourceRows(needed, timeline.zone(), offset, local.newFile("csv"))) {
      Spool spool = rows.spool();
      statement.setFetchSize(vendor.fetchSize());
      for (BusinessDate date : dates) {
        long before = spool.rows();
        ResultSet result =
            statement.executeQuery(selection.query(selectList, date) + filter.apply(date));
        copy(
            vendor.cursor(result),
            needed.size(),
            dates.size() > 1 ? Dialect.WALL_TIME.format(date.stored()) : null,
            rows);
        result.close();
        if (spool.rows() == before && emptyDate.isEmpty()) {
          emptyDate = Optional.of(date);
        }
      }
      return new Pulled(
          dates.size() == 1
              ? rows.finish(local, List.of())
              : rows.finish(local, List.of(READ_FOR))
                  .giving(
                      Map.of("dt", local.dialect().cast(READ_FOR.name(), timeline.grain().type()))),
          emptyDate);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (SQLException e) {
      throw view.explain(e);
    }
  }

  private void copy(Vendor.Cursor cursor, int columns, @Nullable String date, SourceRows rows)
      throws SQLException, IOException {
    Spool spool = rows.spool();
    while (cursor.next()) {
      for (int i = 0; i < columns; i++) {
        rows.add(i, cursor.get(i));
      }
      if (date != null) {
        spool.add(date);
      }
      spool.endRow();
      progress.rowsRead(spool.rows());
    }
  }

  private LocalDateTime inSession(RawColumn column, LocalDateTime wall) {
    boolean isInstant =
        table.transfers().stream()
            .anyMatch(transfer -> transfer.isInstant() && transfer.column().equals(column));
    return isInstant
        ? wall.atZone(timeline.zone()).withZoneSameInstant(offset).toLocalDateTime()
        : wall;
  }
}
