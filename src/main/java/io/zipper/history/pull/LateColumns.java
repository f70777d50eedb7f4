package io.zipper.history.pull;

import static io.zipper.history.Layout.LIVE;
import static io.zipper.history.Layout.PUTS;
import static io.zipper.sql.Sql.all;
import static io.zipper.sql.Sql.any;
import static io.zipper.sql.Sql.max;
import static io.zipper.sql.Sql.when;

import io.zipper.history.Layout;
import io.zipper.history.plan.StagedBatch;
import io.zipper.sql.Assignment;
import io.zipper.sql.Expr;
import io.zipper.sql.Field;
import io.zipper.sql.Relation;
import io.zipper.sql.Window;
import io.zipper.table.BusinessDate;
import io.zipper.table.Column;
import io.zipper.table.Table;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The columns that a table gained after some of a pull's dates. A source shows them in every row,
 * with values that they did not have then.
 */
public final class LateColumns {

  private final Layout layout;
  private final List<Column> columns;

  public LateColumns(Table table, BusinessDate from) {
    this.layout = new Layout(table);
    this.columns =
        table.columns().stream()
            .filter(column -> table.gainedLater(column) && column.earliest().isAfter(from))
            .toList();
  }

  public List<Column> columns() {
    return columns;
  }

  /**
   * The batch with each of the columns NULL before it joined.
   *
   * @param present the date that a live source shows. A row that falls before a column joined on it
   *     is repeated there, with that column.
   */
  public StagedBatch maskedIn(StagedBatch batch, @Nullable BusinessDate present) {
    if (columns.isEmpty()) {
      return batch;
    }
    Field dt = layout.dt();
    Relation rows = movedTo(batch.rows(), dt);
    if (present != null && columns.stream().anyMatch(column -> column.earliest().equals(present))) {
      Field last = new Field("last_dt", dt.type());
      Expr hasLateValue = any(columns, column -> Field.of(column).isNotNull());
      Relation repeated =
          batch
              .rows()
              .where(LIVE)
              .with(Window.per(layout.keys()).over(max(dt)).as(last))
              .where(all(List.of(dt.eq(last), dt.lt(layout.date(present)), PUTS, hasLateValue)));
      rows = rows.unionAll(movedTo(repeated, layout.date(present)));
    }
    return batch.becoming(rows);
  }

  /** The rows on a date, each with only the columns that the table had by then. */
  Relation movedTo(Relation rows, Expr date) {
    List<Assignment> values = new ArrayList<>(List.of(date.as(layout.dt())));
    for (Column column : columns) {
      values.add(
          when(date.ge(layout.date(column.earliest())), Field.of(column)).as(Field.of(column)));
    }
    return rows.with(values);
  }
}
