package io.zipper.engine;

import static io.zipper.sql.Sql.fill;

import io.zipper.sql.Field;
import io.zipper.table.Batch;
import io.zipper.table.BusinessDate;
import io.zipper.warehouse.Layout;
import io.zipper.warehouse.Op;
import io.zipper.warehouse.Origin;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Keeps the meaning of later full batches. A full batch is logged as its difference from the state
 * before it, so when that state changes for a key, the row that the batch only implied must be
 * written out.
 */
final class Pins {
  private final Scope scope;
  private final Layout layout;
  private final List<BusinessDate> fulls = new ArrayList<>();

  Pins(Scope scope, Write write) {
    this.scope = scope;
    this.layout = scope.layout();
    for (Map.Entry<BusinessDate, Batch> later :
        write.table().batches().loaded().tailMap(write.span().from(), false).entrySet()) {
      if (later.getValue().full()) {
        fulls.add(later.getKey());
        // A full batch that speaks of every key shields all those after it.
        if (later.getKey().isAfter(write.span().to()) && !later.getValue().defers()) {
          break;
        }
      }
    }
  }

  boolean areNeeded() {
    return !fulls.isEmpty();
  }

  /**
   * A query for the entries to add.
   *
   * @param edits the write's edits to the log
   * @param entries the affected keys' live entries, with the edits made
   * @param held the affected keys' states before the write
   */
  String entries(String edits, String entries, String held) {
    Map<Field, Object> pin = scope.madeEntry(fulls.get(0));
    layout.keys().forEach(key -> pin.put(key, key.in("c")));
    layout
        .content()
        .forEach(field -> pin.put(field, "CASE WHEN NOT h.gone THEN " + field.in("h") + " END"));
    pin.put(layout.dt(), "c.dt");
    pin.put(Layout.OP, "CASE WHEN NOT h.gone THEN " + Op.PUT + " ELSE " + Op.DELETE + " END");
    // Apart from every row of the batch, which may have lost to this very row.
    pin.put(Layout.ORDINAL, scope.bigint(-1));
    return fill(
        """
        SELECT {pin}
        FROM (SELECT DISTINCT {keys}, {nextFull} AS dt FROM (
                SELECT {keys}, dt AS after_dt FROM {edits} x WHERE live
                UNION ALL
                SELECT {keys}, dt AS after_dt FROM {entries} y WHERE op = {defer}) causes
              WHERE after_dt < {lastFull}) c
        LEFT JOIN {entries} e ON {hasEntry}
        LEFT JOIN {held} h ON {sameKey} AND h.since <= c.dt AND c.dt < h.till
        WHERE e.op IS NULL\
        """,
        "pin",
        scope.asEntries("h", Origin.PIN, pin),
        "keys",
        scope.keys(),
        "nextFull",
        nextFull(fulls),
        "edits",
        edits,
        "entries",
        entries,
        "defer",
        Op.DEFER,
        "lastFull",
        scope.date(fulls.get(fulls.size() - 1)),
        "hasEntry",
        scope.sameKeyAndDate("c", "e"),
        "held",
        held,
        "sameKey",
        scope.sameKey("c", "h"));
  }

  /** The first of these dates that is after {@code after_dt}, by binary search. */
  private String nextFull(List<BusinessDate> dates) {
    if (dates.size() == 1) {
      return scope.date(dates.get(0));
    }
    int half = dates.size() / 2;
    return "CASE WHEN after_dt < %s THEN %s ELSE %s END"
        .formatted(
            scope.date(dates.get(half - 1)),
            nextFull(dates.subList(0, half)),
            nextFull(dates.subList(half, dates.size())));
  }
}
