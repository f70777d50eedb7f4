package io.zipper.engine;

import static io.zipper.engine.StoredRows.coming;
import static io.zipper.engine.StoredRows.going;
import static io.zipper.sql.Sql.fill;

import io.zipper.sql.Field;
import io.zipper.warehouse.Layout;
import io.zipper.warehouse.Origin;
import io.zipper.warehouse.Part;
import java.util.List;
import java.util.Map;

/**
 * Decides which entries a write takes out of the log and which it puts in. The result has the log's
 * fields and a {@code direction}: -1 or 1.
 */
final class LogEdits {
  private final Scope scope;
  private final Write write;
  private final List<Field> fields;

  LogEdits(Scope scope, Write write) {
    this.scope = scope;
    this.write = write;
    this.fields = scope.layout().fields(Part.LOG);
  }

  /** The date's entries go, journal and all, and the batch's come. */
  String replacing() {
    String removed = going(scope.rows(Part.LOG, write.dates()));
    return write.batch() == null ? removed : removed + " UNION ALL " + incoming();
  }

  /** The date's live entries become these. Those that are already there stay untouched. */
  String becoming(String entries) {
    List<Field> carried = List.of(Layout.ARRIVAL, Layout.ORDINAL);
    List<Field> compared = fields.stream().filter(field -> !carried.contains(field)).toList();
    String changed =
        scope
            .session()
            .materialize(
                "changed",
                Scope.difference(scope.entries(write.dates()), entries, compared, carried));
    String side = "(SELECT " + Field.list(fields) + " FROM " + changed + " c WHERE direction = %d)";
    return coming(side.formatted(1)) + " UNION ALL " + overtaken(side.formatted(-1));
  }

  /** Each row of the batch competes with what its date already says about its key. */
  String overlaying() {
    if (scope.stored().batches().endsBefore(write.dates().from())) {
      return incoming();
    }
    Contest contest = new Contest(scope, write);
    return coming("(" + contest.admitted() + ")")
        + " UNION ALL "
        + overtaken(scope.session().materialize("beaten", contest.beaten()));
  }

  private String overtaken(String entries) {
    return going(entries) + " UNION ALL " + coming("(" + journaled(entries) + ")");
  }

  /** A query for those of the overtaken entries that the journal keeps, as no longer live. */
  private String journaled(String overtaken) {
    return fill(
        "SELECT {demoted} FROM {entries} e WHERE {journaled}",
        "demoted",
        Scope.select(fields, "e", Map.of(Layout.LIVE, "FALSE")),
        "entries",
        overtaken,
        "journaled",
        // What a full pull captured is kept too, or the next pull would undo its correction.
        Origin.isJournaled("origin")
            + (write.origin() == Origin.FULL_PULL ? "" : " OR origin = " + Origin.FULL_PULL));
  }

  private String incoming() {
    return coming("(" + scope.entriesOf(write) + ")");
  }
}
