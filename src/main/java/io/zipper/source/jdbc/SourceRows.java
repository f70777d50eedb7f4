package io.zipper.source.jdbc;

import io.zipper.local.LocalSession;
import io.zipper.local.Spool;
import io.zipper.problem.Code;
import io.zipper.problem.Problem;
import io.zipper.source.SourceType;
import io.zipper.sql.Dialect;
import io.zipper.sql.Field;
import io.zipper.sql.SqlFailure;
import io.zipper.stage.RawColumn;
import io.zipper.stage.RawRows;
import io.zipper.table.ColumnType;
import io.zipper.table.LoggedTable;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Rows whose cells are spelled as their server sends them to a query, on their way into the local
 * engine. Pulls and logs both come this way, which gives a row the same values by either.
 */
public final class SourceRows implements Closeable {
  private static final Pattern UNPARSED_CELL =
      Pattern.compile(
          "CSV Error on Line: (\\d+).*converting column \"(f\\d+)\".*?\"(.*?)\"", Pattern.DOTALL);

  private final List<Vendor.Transfer> transfers;
  private final Vendor.Cell[] cells;
  private final ZoneId zone;
  private final ZoneOffset offset;
  private final Spool spool;

  /** Instants are spelled at the offset, and stored as wall time in the zone. */
  SourceRows(List<Vendor.Transfer> transfers, ZoneId zone, ZoneOffset offset, Path file)
      throws IOException {
    this.transfers = transfers;
    this.cells = transfers.stream().map(Vendor.Transfer::cell).toArray(Vendor.Cell[]::new);
    this.zone = zone;
    this.offset = offset;
    this.spool = new Spool(file);
  }

  /** Rows with these columns of a logged table. */
  public static SourceRows ofLog(
      List<LoggedTable.LoggedColumn> columns, ZoneId zone, ZoneOffset offset, Path file)
      throws IOException {
    List<Vendor.Transfer> transfers = new ArrayList<>();
    for (LoggedTable.LoggedColumn column : columns) {
      SourceType type = SourceType.parse(column.type());
      transfers.add(
          (type.isPostgres() ? new Postgres() : new MySql())
              .transfer(column.name(), type, "f" + transfers.size()));
    }
    return new SourceRows(transfers, zone, offset, file);
  }

  /** Adds the value of the column at that place. */
  public void add(int column, byte @Nullable [] value) {
    spool.add(value == null ? null : cells[column].from(value));
  }

  /** Where a row's further fields go, after its columns, and where it is ended. */
  public Spool spool() {
    return spool;
  }

  /** Ends the rows, each of which has those further fields. */
  public RawRows finish(LocalSession local, List<Field> further) throws IOException {
    String relation =
        spool.finish(
            Field.concat(transfers.stream().map(Vendor.Transfer::spooled).toList(), further));
    return new RawRows(
            local,
            relation,
            transfers.stream()
                .map(transfer ->
                    WideDecimals.sized(inTableZone(transfer, local.dialect()), local, relation))
                .toList())
        .recovering(this::explain);
  }

  /** The offset is right for some dates only, where the zone has had others. */
  private RawColumn inTableZone(Vendor.Transfer transfer, Dialect sql) {
    RawColumn column = transfer.column();
    if (!transfer.isInstant()
        || !column.type().equals(ColumnType.TIMESTAMP)
        || zone.getRules().isFixedOffset()) {
      return column;
    }
    return column.readAs(sql.toWall(sql.toUtc(column.expression(), offset), zone));
  }

  /** A source can hold what is no value of its own type, such as the date 2024-00-10. */
  private RawRows explain(SqlFailure failure) {
    Matcher cell = UNPARSED_CELL.matcher(failure.said());
    if (!cell.find()) {
      throw failure;
    }
    Vendor.Transfer transfer =
        transfers.stream()
            .filter(one -> one.spooled().name().equals(cell.group(2)))
            .findFirst()
            .orElseThrow(() -> failure);
    throw Code.BAD_VALUE.because(
        "Data row %s, column %s: %s does not fit the type %s. Correct it in the source, or pull a query that casts the column to text."
            .formatted(
                cell.group(1),
                Problem.quote(transfer.column().name()),
                Problem.quote(cell.group(3)),
                transfer.spooled().type()));
  }

  @Override
  public void close() throws IOException {
    spool.close();
  }
}
