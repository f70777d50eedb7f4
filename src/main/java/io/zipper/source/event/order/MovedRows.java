package io.zipper.source.event.order;

import static io.zipper.history.Layout.MARK;
import static io.zipper.history.Layout.OP;
import static io.zipper.history.Layout.ORIGIN;
import static io.zipper.history.Layout.PUTS;
import static io.zipper.history.Layout.SEQ;

import io.zipper.history.Layout;
import io.zipper.history.Op;
import io.zipper.history.Origin;
import io.zipper.history.Part;
import io.zipper.history.plan.Precedence;
import io.zipper.sql.Expr;
import io.zipper.sql.Field;
import io.zipper.sql.Relation;
import io.zipper.sql.Sql;
import io.zipper.sql.Window;
import io.zipper.table.ColumnType;
import io.zipper.table.DateRange;
import io.zipper.table.Table;
import io.zipper.warehouse.Reading;
import java.util.List;

/**
 * A row that is copied to another shard is then deleted from its old one, and that delete is not
 * its key's.
 */
public final class MovedRows {
  private static final Field SHARD = new Field("shard", ColumnType.STRING);
  private static final Field STORED = Field.flag("stored");
  private static final Field HOME = new Field("home", ColumnType.STRING);

  private MovedRows() {}

  /** A post's events, without each delete whose key was last inserted in another shard. */
  public static Relation withoutTheirDeletes(Reading warehouse, Table table, Relation events) {
    Layout layout = new Layout(table);
    Expr inserts = PUTS.and(EventStamp.isInsert(MARK));
    Relation deletes = warehouse.toWarehouse(events.where(OP.eq(Op.DELETE)).select(layout.keys()));
    Relation earlier =
        warehouse.toLocal(
            warehouse
                .rows(layout, Part.LOG, DateRange.ALL)
                .where(ORIGIN.eq(Origin.EVENT).and(inserts))
                .semiJoin(deletes, layout.keys())
                .select(layout.batch()));
    Window inTime = Window.per(layout.keys()).ascending(List.of(SEQ)).soFar();
    Relation kept =
        events
            .select(layout.batch())
            .with(Sql.FALSE.as(STORED))
            .unionAll(earlier.with(Sql.TRUE.as(STORED)))
            .with(EventStamp.shardOf(MARK).as(SHARD))
            .with(
                inTime
                    .over(
                        Sql.function(
                            "arg_max", HOME.type(), List.of(Sql.when(inserts, SHARD), SEQ)))
                    .as(HOME))
            .where(Sql.not(STORED.or(OP.eq(Op.DELETE).and(HOME.ne(SHARD).orElse(Sql.FALSE)))));
    return Precedence.amongEvents(layout, kept.select(layout.batch()));
  }
}
