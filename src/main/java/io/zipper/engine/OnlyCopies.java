package io.zipper.engine;

import io.zipper.table.Batch;
import io.zipper.table.Batches;
import io.zipper.table.BusinessDate;
import io.zipper.table.DateRange;
import io.zipper.warehouse.Op;
import io.zipper.warehouse.Origin;
import io.zipper.warehouse.Part;
import io.zipper.warehouse.Reading;

/** Pulled rows that exist nowhere else, since a later batch shows that the source has moved on. */
public final class OnlyCopies {
  private OnlyCopies() {}

  /** The number of keys with such a row that the write would discard. */
  public static long discardedBy(Reading warehouse, Write write) {
    Batches stored = warehouse.table().batches();
    BusinessDate date = write.dates().to();
    boolean mayHavePulledRows =
        stored.at(date).map(Batch::pulled).orElse(true) || write.amendment() != null;
    if (write.mode() == Write.Mode.OVERLAY
        || !mayHavePulledRows
        || stored.horizon().filter(date::isBefore).isEmpty()) {
      return 0;
    }
    Scope scope = new Scope(warehouse, write.batch() == null ? warehouse.table() : write.table());
    String pulled =
        "(SELECT * FROM %s e WHERE %s AND %s)"
            .formatted(
                scope.entries(write.batch() == null ? write.span() : write.dates()),
                Origin.isPulled("origin"),
                Step.PUTS);
    String later =
        "(SELECT * FROM %s e WHERE origin <> %s AND op <> %s)"
            .formatted(
                scope.entries(DateRange.onwards(warehouse.table().timeline().next(date))),
                Origin.PIN,
                Op.DEFER);
    String discarded =
        notAmong(
            scope,
            "(" + scope.ofKeys(pulled, later) + ")",
            "(SELECT * FROM " + scope.rows(Part.OPEN, DateRange.ALL) + " o WHERE NOT gone)");
    if (write.batch() != null) {
      discarded =
          notAmong(
              scope,
              discarded,
              "(SELECT * FROM %s b WHERE live AND %s)".formatted(write.staged().rows(), Step.PUTS));
    }
    return scope.session().count(discarded);
  }

  private static String notAmong(Scope scope, String rows, String others) {
    return "(SELECT r.* FROM %s r LEFT JOIN %s k ON %s WHERE %s OR %s)"
        .formatted(
            rows,
            others,
            scope.sameKey("r", "k"),
            scope.absent("k"),
            scope.sql().differ("r", "k", scope.layout().values()));
  }
}
