package io.zipper.history.plan;

import static io.zipper.history.Layout.LIVE;
import static io.zipper.history.Layout.MARK;
import static io.zipper.history.Layout.OP;
import static io.zipper.history.Layout.ORDINAL;
import static io.zipper.sql.Sql.TRUE;
import static io.zipper.sql.Sql.bigint;

import io.zipper.history.Layout;
import io.zipper.sql.Alias;
import io.zipper.sql.Expr;
import io.zipper.sql.Field;
import io.zipper.sql.Relation;
import java.util.List;

/**
 * A row that says of its key just what another from the same origin said is that row again. Only a
 * change event can say the same twice and mean it, and its sequence and mark tell it apart. An
 * event that is posted again never comes this far: {@code LogOrder} drops it, since one without a
 * position can be told only by its neighbours.
 */
public final class Redelivery {

  private Redelivery() {}

  private static List<Field> identity(Layout layout) {
    return Field.concat(layout.content(), OP, MARK);
  }

  /** The condition that a row repeats the one of its key that has the alias. */
  public static Expr repeats(Layout layout, Alias other) {
    return other.agrees(identity(layout));
  }

  /** A batch's rows, each only once. */
  public static Relation once(Layout layout, Relation rows) {
    return rows.select(Field.concat(layout.slot(), identity(layout)))
        .distinct()
        .with(TRUE.as(LIVE), bigint(0).as(ORDINAL))
        .select(layout.batch());
  }
}
