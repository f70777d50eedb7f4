package io.zipper.source.jdbc;

import static io.zipper.sql.Sql.commas;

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
import io.zipper.workbench.Bench;
import io.zipper.workbench.Spool;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One pull: streams a consistent view of a database into the workbench. */
final class DatabasePull {
  private static final Pattern UNPARSED_CELL =
      Pattern.compile(
          "CSV Error on Line: (\\d+).*converting column \"f(\\d+)\".*?\"(.*?)\"", Pattern.DOTALL);

  private final Pull pull;
  private final Vendor vendor;
  private final Bench bench;
  private final Progress progress;
  private final Timeline timeline;
  private final ZoneOffset offset;
  private final List<Vendor.Transfer> transfers = new ArrayList<>();

  DatabasePull(Pull pull, Vendor vendor, Bench bench, Progress progress) {
    this.pull = pull;
    this.vendor = vendor;
    this.bench = bench;
    this.progress = progress;
    this.timeline = pull.definition().timeline();
    this.offset = timeline.start(pull.dates().to()).getOffset();
  }

  Pulled read(Connection connection) throws SQLException {
    vendor.begin(connection, offset);
    Selection selection = new Selection(pull, vendor::quote, this::inSession);
    // Closed with the connection: closing it first would read a cancelled result to its end.
    Statement statement = connection.createStatement();
    statement.setEscapeProcessing(false);
    try (ResultSet none = statement.executeQuery(selection.probe())) {
      for (int i = 1; i <= none.getMetaData().getColumnCount(); i++) {
        transfers.add(vendor.transfer(none.getMetaData(), i, "f" + (i - 1)));
      }
    }
    List<RawColumn> columns = transfers.stream().map(Vendor.Transfer::column).toList();
    List<Vendor.Transfer> needed =
        transfers.stream().filter(transfer -> pull.needs(transfer.column().name())).toList();
    String selectList = commas(needed, transfer -> vendor.quote(transfer.column().name()));
    List<BusinessDate> dates = pull.readDates();
    Optional<BusinessDate> emptyDate = Optional.empty();
    statement.setFetchSize(vendor.fetchSize());
    try (Spool spool = new Spool(bench.newFile("csv"))) {
      for (BusinessDate date : dates) {
        long before = spool.rows();
        ResultSet result = statement.executeQuery(selection.query(selectList, columns, date));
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
            .map(transfer -> new Field("f" + transfers.indexOf(transfer), transfer.spooled()))
            .toList();
    String relation =
        spool.finish(
            dated ? Field.concat(fields, new Field("read_for", ColumnType.TIMESTAMP)) : fields);
    return new RawRows(bench, relation, needed.stream().map(this::inTableZone).toList())
        .giving(
            dated
                ? Map.of("dt", bench.dialect().cast("read_for", timeline.grain().type()))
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
    String wall =
        bench.dialect().toWall(bench.dialect().toUtc(column.expression(), offset), timeline.zone());
    return new RawColumn(
        column.name(), wall, column.type(), column.offered(), column.needed(), column.sourceType());
  }

  private LocalDateTime inSession(RawColumn column, LocalDateTime wall) {
    boolean isInstant =
        transfers.stream()
            .anyMatch(transfer -> transfer.isInstant() && transfer.column().equals(column));
    return isInstant
        ? wall.atZone(timeline.zone()).withZoneSameInstant(offset).toLocalDateTime()
        : wall;
  }

  /** A source can hold what is no value of its own type, such as the date 2024-00-10. */
  private RawRows explain(SqlFailure failure) {
    Matcher cell = UNPARSED_CELL.matcher(String.valueOf(failure.getMessage()));
    if (!cell.find()) {
      throw failure;
    }
    Vendor.Transfer transfer = transfers.get(Integer.parseInt(cell.group(2)));
    throw Code.BAD_VALUE.because(
        "Data row %s, column %s: %s does not fit the type %s. Correct it in the source, or pull a query that casts the column to text."
            .formatted(
                cell.group(1),
                Problem.quote(transfer.column().name()),
                Problem.quote(cell.group(3)),
                transfer.spooled()));
  }
}
