package io.zipper.history.plan;

import static io.zipper.history.Layout.LIVE;
import static io.zipper.history.Layout.OP;
import static io.zipper.sql.Sql.FALSE;
import static io.zipper.sql.Sql.TRUE;
import static io.zipper.sql.Sql.not;
import static io.zipper.sql.Sql.nullOf;
import static io.zipper.sql.Sql.when;

import io.zipper.history.Layout;
import io.zipper.history.Part;
import io.zipper.sql.Alias;
import io.zipper.sql.Expr;
import io.zipper.sql.Field;
import io.zipper.sql.Relation;
import io.zipper.table.ColumnType;
import java.util.List;

/**
 * Edits to a log, as one row for each entry that they touch. It has the entry's fields, and says
 * whether the entry counts before and after. NULL there means that it is not in the log.
 */
public record LogEdits(Layout layout, Relation rows) {

  static final Field WAS_LIVE = Field.flag("was_live");
  static final Expr ADDS = WAS_LIVE.isNull().and(LIVE.isNotNull());
  static final Expr REMOVES = WAS_LIVE.isNotNull().and(LIVE.isNull());
  static final Expr RELABELS = WAS_LIVE.ne(LIVE);

  public static LogEdits adding(Layout layout, Relation entries) {
    return of(layout, entries, nullOf(ColumnType.BOOLEAN), LIVE);
  }

  public static LogEdits removing(Layout layout, Relation entries) {
    return overtaking(layout, entries, FALSE);
  }

  /**
   * The entries stop counting. Those that meet the condition stay in the journal, and others go.
   */
  public static LogEdits overtaking(Layout layout, Relation entries, Expr stays) {
    return of(layout, entries, LIVE, when(stays, FALSE));
  }

  /** Overtaken entries count again. */
  public static LogEdits restoring(Layout layout, Relation entries) {
    return of(layout, entries, FALSE, TRUE);
  }

  private static LogEdits of(Layout layout, Relation entries, Expr before, Expr after) {
    return new LogEdits(
        layout,
        entries
            .with(before.as(WAS_LIVE), after.as(LIVE))
            .select(Field.concat(layout.fields(Part.LOG), WAS_LIVE)));
  }

  /** These edits, and those of other entries. */
  public LogEdits and(LogEdits others) {
    return new LogEdits(layout, rows.unionAll(others.rows));
  }

  /** These edits, and those that were made of the log as these left it. */
  LogEdits then(LogEdits later) {
    Alias first = new Alias("earlier");
    List<Field> identity = layout.identity(Part.LOG);
    Relation both =
        later
            .rows
            .leftJoin(rows.as(first), first.matches(identity))
            .with(when(first.of(OP).isNull(), WAS_LIVE).otherwise(first.of(WAS_LIVE)).as(WAS_LIVE));
    return new LogEdits(layout, rows.antiJoin(later.rows, identity).unionAll(both));
  }

  /** A stretch of the log as these edits leave it, with every entry that they keep. */
  Relation applyTo(Relation log) {
    return log.antiJoin(rows, layout.identity(Part.LOG))
        .unionAll(rows.where(LIVE.isNotNull()))
        .named("edited");
  }

  /** Computes them once, and leaves out those that change nothing. */
  public LogEdits materialize() {
    return new LogEdits(layout, rows.where(not(WAS_LIVE.same(LIVE))).materialize("edits"));
  }
}
