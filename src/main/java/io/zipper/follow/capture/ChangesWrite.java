package io.zipper.follow.capture;

import static io.zipper.history.Layout.CHANGED_AT;
import static io.zipper.history.Layout.OP;
import static io.zipper.history.Layout.ORDINAL;
import static io.zipper.sql.Sql.bigint;
import static io.zipper.sql.Sql.timestamp;

import io.zipper.history.Layout;
import io.zipper.history.Op;
import io.zipper.history.Origin;
import io.zipper.history.StoredHistory;
import io.zipper.history.plan.StagedBatch;
import io.zipper.history.plan.Write;
import io.zipper.progress.Progress;
import io.zipper.sql.Expr;
import io.zipper.sql.Field;
import io.zipper.sql.Relation;
import io.zipper.sql.Sql;
import io.zipper.stage.Staged;
import io.zipper.stage.TypedRows;
import io.zipper.table.DateRange;
import io.zipper.table.FollowState;
import io.zipper.table.Table;
import io.zipper.warehouse.Reading;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Turns the changes that have gathered for a table into one write. */
public final class ChangesWrite {
  private final Reading warehouse;
  private final Changes changes;
  private final Progress progress;
  private final FollowState state;
  private final DateRange dates;

  /** With no write, only the table's description changes. */
  public record Result(Table table, Optional<Write> write) {}

  public ChangesWrite(Reading warehouse, Changes changes, Progress progress) {
    this.warehouse = warehouse;
    this.changes = changes;
    this.progress = progress;
    this.state = warehouse.table().followState().orElseThrow();
    this.dates = changes.datesAfter(state);
  }

  /** The write that also takes the table to those places in its logs. */
  public Result reaching(Map<String, FollowState.Log> logs) {
    TypedRows rows = UnchangedValues.filledIn(typed(), changes.unchangedColumns(), warehouse);
    if (!changes.isWhole().equals(Sql.TRUE)) {
      rows = rows.with(rows.rows().where(changes.isWhole()));
    }
    for (Changes.Truncation truncation : changes.truncations()) {
      rows =
          rows.with(
              rows.rows()
                  .select(new Layout(rows.table()).batch())
                  .unionAll(deletesAt(truncation, rows)));
    }
    Table table = changes.redefined().of(rows.table()).following(changes.notedIn(state).at(logs));
    if (rows.summary().entries() == 0) {
      return new Result(table, Optional.empty());
    }
    table = table.with(table.batches().withEvents(dates));
    StagedBatch batch = Staged.of(warehouse, rows.rankedAsEvents()).batch();
    return new Result(
        table, Optional.of(new Write(table, Write.Mode.OVERLAY, dates, Origin.FOLLOWED, batch)));
  }

  private TypedRows typed() {
    TypedRows rows = TypedRows.none(warehouse.table(), warehouse.local());
    for (Segment segment : changes.segments()) {
      if (segment.count() > 0) {
        try {
          rows =
              rows.then(
                  TypedRows.ofEvents(
                      segment.redefined().of(rows.table()),
                      segment.finish(warehouse.local(), dates),
                      dates,
                      progress));
        } catch (IOException e) {
          throw new UncheckedIOException(e);
        }
      }
    }
    return rows;
  }

  /** A delete for each key that exists just before the truncation. */
  private Relation deletesAt(Changes.Truncation truncation, TypedRows rows) {
    Layout layout = new Layout(rows.table());
    Expr place = bigint(truncation.ordinal());
    Relation stored =
        warehouse.toLocal(
            new StoredHistory(warehouse, rows.table()).current().select(layout.keys()));
    Relation alive =
        rows.rows()
            .where(ORDINAL.lt(place))
            .select(Field.concat(layout.keys(), OP, ORDINAL))
            .unionAll(stored.with(Op.PUT.as(OP), bigint(-1).as(ORDINAL)))
            .groupBy(layout.keys(), Sql.function("arg_max", OP.type(), List.of(OP, ORDINAL)).as(OP))
            .where(Layout.PUTS)
            .select(layout.keys());
    return layout
        .bare(alive, Op.DELETE, layout.date(truncation.moment().date().max(dates.from())))
        .with(place.as(ORDINAL), timestamp(truncation.moment().wall()).as(CHANGED_AT));
  }
}
