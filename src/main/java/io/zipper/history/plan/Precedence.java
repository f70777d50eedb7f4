package io.zipper.history.plan;

import static io.zipper.history.Layout.ARRIVAL;
import static io.zipper.history.Layout.CHANGED_AT;
import static io.zipper.history.Layout.LIVE;
import static io.zipper.history.Layout.ORDINAL;
import static io.zipper.history.Layout.ORIGIN;
import static io.zipper.history.Layout.SEQ;
import static io.zipper.sql.Sql.FALSE;
import static io.zipper.sql.Sql.TRUE;
import static io.zipper.sql.Sql.all;
import static io.zipper.sql.Sql.countIf;
import static io.zipper.sql.Sql.integer;
import static io.zipper.sql.Sql.max;
import static io.zipper.sql.Sql.not;
import static io.zipper.sql.Sql.nullOf;
import static io.zipper.sql.Sql.when;

import io.zipper.history.Layout;
import io.zipper.history.Origin;
import io.zipper.sql.Alias;
import io.zipper.sql.Expr;
import io.zipper.sql.Field;
import io.zipper.sql.Relation;
import io.zipper.sql.Window;
import io.zipper.table.ColumnType;
import io.zipper.table.Grain;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * Which of a key's rows on one date counts: the latest change time, then the highest sequence, then
 * the last to arrive. A NULL says nothing about order, so a criterion decides only among rows that
 * all have a value in it.
 *
 * <p>Change events come ranked among themselves by their source's log, so their sequence takes no
 * part, and between two of them arrival decides.
 */
public final class Precedence {

  private static final List<Field> CRITERIA = List.of(CHANGED_AT, SEQ);
  private static final List<Field> ARRIVALS = List.of(LIVE, ARRIVAL, ORDINAL);

  private Precedence() {}

  /**
   * A batch's rows, of which those stay live that no other of their key and date is known to
   * follow. Rows of one batch arrive together, so there may be several.
   */
  public static Relation amongRows(Layout layout, Relation rows) {
    return leading(layout, rows, UnaryOperator.identity());
  }

  /** A post's events, in the order of their ordinals, with the last of each key and date live. */
  public static Relation amongEvents(Layout layout, Relation events) {
    // One sort of the whole post is quicker than a window's partitions are to set up.
    Window sorted = Window.per(List.of()).ascending(Field.concat(layout.slot(), ORDINAL));
    Expr followed = all(layout.slot(), field -> field.eq(sorted.next(field)));
    return events.with(not(followed.orElse(FALSE)).as(LIVE));
  }

  /** The one of these stored entries that is to count for each key and date. */
  public static Relation amongEntries(Layout layout, Relation entries) {
    Relation leading =
        leading(layout, entries, criterion -> shown(criterion, criterion, Origin.isEvent(ORIGIN)));
    return first(leading, Window.per(layout.slot()).descending(ARRIVALS));
  }

  /** Each key's last word among stored entries of any dates. */
  public static Relation latest(Layout layout, Relation entries) {
    return first(
        entries,
        Window.per(layout.keys()).descending(Field.concat(List.of(layout.dt()), ARRIVALS)));
  }

  /** Whether an arriving row is known to come before a stored rival. If not, it wins. */
  static Expr losesTo(Alias rival, Origin origin, Expr rivalIsEvent) {
    if (origin.isPresentState()) {
      return FALSE;
    }
    Expr loses = FALSE;
    for (int i = CRITERIA.size() - 1; i >= 0; i--) {
      Field own = CRITERIA.get(i);
      Expr other = shown(own, rival.of(own), rivalIsEvent);
      if (origin == Origin.EVENT) {
        // An event's time is often cut to the second.
        other =
            own.equals(CHANGED_AT)
                ? when(not(rivalIsEvent), other.truncate(Grain.SECOND))
                : nullOf(own.type());
      }
      loses = when(own.ne(other), own.lt(other)).otherwise(loses);
    }
    return loses;
  }

  private static Expr shown(Expr criterion, Expr value, Expr isEvent) {
    return criterion.equals(SEQ) ? when(not(isEvent), value) : value;
  }

  private static Relation leading(Layout layout, Relation rows, UnaryOperator<Expr> valueOf) {
    Window rivals = Window.per(layout.slot());
    Relation ranked = rows.with(TRUE.as(LIVE));
    for (Field criterion : CRITERIA) {
      Expr value = valueOf.apply(criterion);
      Expr undecided = rivals.over(countIf(LIVE.and(value.isNull()))).gt(integer(0));
      Expr highest = value.eq(rivals.over(max(when(LIVE, value))));
      ranked = ranked.with(LIVE.and(undecided.or(highest)).as(LIVE)).named("by_" + criterion);
    }
    return ranked;
  }

  private static Relation first(Relation rows, Window order) {
    Field place = new Field("place", ColumnType.BIGINT);
    return rows.with(order.place().as(place))
        .named("ranked")
        .where(place.eq(integer(1)))
        .select(rows.fields());
  }
}
