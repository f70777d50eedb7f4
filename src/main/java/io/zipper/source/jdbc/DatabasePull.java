package io.zipper.source.jdbc;

import static io.zipper.sql.SqlText.commas;

import io.zipper.local.LocalSession;
import io.zipper.local.Spool;
import io.zipper.problem.Code;
import io.zipper.problem.Problem;
import io.zipper.progress.Progress;
import io.zipper.sql.Dialect;
import io.zipper.sql.Field;
import io.zipper.sql.SqlFailure;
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
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One pull: streams a consistent view of a database into the local engine. */
final class DatabasePull implements SourceView {
  private static final Pattern UNPARSED_CELL =
      Pattern.compile(
          "CSV Error on Line: (\\d+).*converting column \"f(\\d+)\".*?\"(.*?)\"", Pattern.DOTALL);

  private final Pull pull;
  private final Vendor vendor;
  private final LocalSession local;
  private final Progress progress;
  private final Timeline timeline;
  private final ZoneOffset offset;
  private final Statement statement;
  private final SourceTable table;
  private final Selection selection;

  /** The source refused or failed a statement. */
  static final class Failure extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final SQLException reason;

    Failure(SQLException reason) {
      this.reason = reason;
    }

    SQLException reason() {
      return reason;
    }
  }

  DatabasePull(Statement statement, Pull pull, Vendor vendor, LocalSession local, Progress progress)
      throws SQLException {
    this.pull = pull;
    this.vendor = vendor;
    this.local = local;
    this.progress = progress;
    this.timeline = pull.definition().timeline();
    this.offset = timeline.start(pull.dates().to()).getOffset();
    this.statement = statement;
    this.table = SourceTable.open(statement, vendor, pull, offset);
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
      throw new Failure(e);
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
    try (Spool spool = new Spool(local.newFile("csv"))) {
      statement.setFetchSize(vendor.fetchSize());
      for (BusinessDate date : dates) {
        long before = spool.rows();
        ResultSet result =
            statement.executeQuery(selection.query(selectList, date) + filter.apply(date));
        copy(
            vendor.cursor(result),
            needed,
            dates.size() > 1 ? Dialect.WALL_TIME.format(date.stored()) : null,
            spool);
        result.close();
        if (spool.rows() == before && emptyDate.isEmpty()) {
          emptyDate = Optional.of(date);
        }
      }
      return new Pulled(rawRows(spool, needed, dates.size() > 1), emptyDate);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (SQLException e) {
      throw new Failure(e);
    }
  }

  private void copy(
      Vendor.Cursor rows, List<Vendor.Transfer> needed, @Nullable String date, Spool spool)
      throws SQLException, IOException {
    Vendor.Cell[] cells = needed.stream().map(Vendor.Transfer::cell).toArray(Vendor.Cell[]::new);
    while (rows.next()) {
      for (int i = 0; i < cells.length; i++) {
        byte[] value = rows.get(i);
        spool.add(value == null ? null : cells[i].from(value));
      }
      if (date != null) {
        spool.add(date);
      }
      spool.endRow();
      progress.rowsRead(spool.rows());
    }
  }

  private RawRows rawRows(Spool spool, List<Vendor.Transfer> needed, boolean dated)
      throws IOException {
    List<Field> fields =
        needed.stream()
            .map(transfer ->
                new Field("f" + table.transfers().indexOf(transfer), transfer.spooled()))
            .toList();
    String relation =
        spool.finish(
            dated ? Field.concat(fields, new Field("read_for", ColumnType.TIMESTAMP)) : fields);
    return new RawRows(
            local,
            relation,
            needed.stream()
                .map(transfer -> WideDecimals.sized(inTableZone(transfer), local, relation))
                .toList())
        .giving(
            dated
                ? Map.of("dt", local.dialect().cast("read_for", timeline.grain().type()))
                : Map.of())
        .recovering(this::explain);
  }

  /** The session's offset is right for its date only, where the zone has had others. */
  private RawColumn inTableZone(Vendor.Transfer transfer) {
    RawColumn column = transfer.column();
    if (!transfer.isInstant()
        || !column.type().equals(ColumnType.TIMESTAMP)
        || timeline.zone().getRules().isFixedOffset()) {
      return column;
    }
    return column.readAs(
        local
            .dialect()
            .toWall(local.dialect().toUtc(column.expression(), offset), timeline.zone()));
  }

  private LocalDateTime inSession(RawColumn column, LocalDateTime wall) {
    boolean isInstant =
        table.transfers().stream()
            .anyMatch(transfer -> transfer.isInstant() && transfer.column().equals(column));
    return isInstant
        ? wall.atZone(timeline.zone()).withZoneSameInstant(offset).toLocalDateTime()
        : wall;
  }

  /** A source can hold what is no value of its own type, such as the date 2024-00-10. */
  private RawRows explain(SqlFailure failure) {
    Matcher cell = UNPARSED_CELL.matcher(failure.said());
    if (!cell.find()) {
      throw failure;
    }
    Vendor.Transfer transfer = table.transfers().get(Integer.parseInt(cell.group(2)));
    throw Code.BAD_VALUE.because(
        "Data row %s, column %s: %s does not fit the type %s. Correct it in the source, or pull a query that casts the column to text."
            .formatted(
                cell.group(1),
                Problem.quote(transfer.column().name()),
                Problem.quote(cell.group(3)),
                transfer.spooled()));
  }
}
