package io.zipper.engine;

import static io.zipper.sql.Sql.fill;

import io.zipper.sql.Field;
import io.zipper.table.DateRange;
import io.zipper.warehouse.Layout;
import io.zipper.warehouse.Op;
import io.zipper.warehouse.Origin;
import io.zipper.warehouse.Part;
import io.zipper.warehouse.Reading;
import java.util.Map;

/**
 * The dates that were skipped before a pulled one. A row that changed on one of them takes effect
 * there, and belongs to the pull that found it. An overlay simply spans those dates.
 */
public final class SkippedDates {
  private SkippedDates() {}

  /**
   * A write that sets one date's whole batch, with its rows that changed on skipped dates put there
   * too.
   */
  public static Write addedTo(Reading warehouse, Write write, DateRange skipped) {
    Scope scope = new Scope(warehouse, write.table());
    Layout layout = scope.layout();
    String own = scope.sql().dateOf("changed_at", layout.table().timeline());
    Map<Field, String> entry =
        new LateColumns(warehouse, write.table(), skipped.from()).masks("own");
    entry.put(layout.dt(), "own");
    String changed =
        fill(
            """
            (SELECT b.* FROM (SELECT * FROM (SELECT b.*, {own} AS own FROM {batch} b WHERE live) d WHERE {skipped}) b
             LEFT JOIN {before} s ON {sameKey}
             WHERE CASE WHEN b.op = {put} THEN coalesce(s.gone, TRUE) OR {differ} ELSE coalesce(NOT s.gone, FALSE) END)\
            """,
            "own",
            own,
            "batch",
            write.staged().rows(),
            "skipped",
            layout.within(new Field("own", layout.grain().type()), skipped, scope.sql()),
            "before",
            scope.statesBefore(write.dates().from()),
            "sameKey",
            scope.sameKey("b", "s"),
            "put",
            Op.PUT,
            "differ",
            scope.sql().differ("b", "s", layout.values()));
    // Events, where a key has any, have already said what happened to it on those dates.
    String entries =
        "(SELECT %s FROM (%s) b)"
            .formatted(
                scope.asEntries("b", write.origin(), entry),
                scope.exceptKeys(changed, scope.entries(skipped)));
    return amending(scope, write, StoredRows.coming(entries));
  }

  /** A revert, which also takes away what its date's pull put on skipped dates. */
  public static Write removedBy(Reading warehouse, Write revert, DateRange skipped) {
    Scope scope = new Scope(warehouse, revert.table());
    return amending(
        scope,
        revert,
        StoredRows.going(
            "(SELECT * FROM %s l WHERE %s)"
                .formatted(scope.rows(Part.LOG, skipped), Origin.isPulled("origin"))));
  }

  private static Write amending(Scope scope, Write write, String query) {
    String edits = scope.session().materialize("skipped", query);
    return write.amending(
        Scope.datesOf(scope.session(), scope.layout().grain(), edits)
            .map(dates -> new Amendment(edits, dates))
            .orElse(null));
  }
}
