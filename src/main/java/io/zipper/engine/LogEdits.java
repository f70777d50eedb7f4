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
    this.write = write;
    this.fields = scope.layout().fields(Part.LOG);
    Amendment amendment = write.amendment();
    this.scope =
        amendment == null
            ? scope
            : scope.seeing(
                Map.of(
                    Part.LOG,
                    log ->
                        "SELECT %s FROM (%s) amended"
                            .formatted(Field.list(fields), net(coming(log), amendment))));
  }

  /** The edits together with the write's amendment. */
  String amended(String edits) {
    Amendment amendment = write.amendment();
    return amendment == null ? edits : net(edits, amendment);
  }

  /** An entry that comes and goes is no edit. */
  private String net(String edits, Amendment amendment) {
    return fill(
        """
        SELECT {fields}, CAST(sum(direction) AS INT) AS direction
        FROM (SELECT * FROM ({edits}) x UNION ALL SELECT * FROM {amendment} y) every_edit
        GROUP BY {fields} HAVING sum(direction) <> 0\
        """,
        "fields",
        Field.list(fields),
        "edits",
        edits,
        "amendment",
        amendment.edits());
  }

  /**
   * The date's entries go, journal and all, and the batch's come. Unless the date is reverted its
   * events stay, overtaken, so that no earlier event of their keys can win when it comes late.
   */
  String replacing() {
    String entries = scope.rows(Part.LOG, write.dates());
    if (write.batch() == null) {
      return going(entries);
    }
    String stays = "origin = " + Origin.EVENT;
    return retired("(SELECT * FROM %s l WHERE live OR NOT %s)".formatted(entries, stays), stays)
        + " UNION ALL "
        + incoming();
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
    // What a full pull captured is kept too, or the next pull would undo its correction.
    String stays =
        Origin.isJournaled("origin")
            + (write.origin() == Origin.FULL_PULL ? "" : " OR origin = " + Origin.FULL_PULL);
    return coming(side.formatted(1)) + " UNION ALL " + retired(side.formatted(-1), stays);
  }

  /** Each row of the batch competes with what its date already says about its key. */
  String overlaying() {
    if (scope.stored().batches().endsBefore(write.dates().from())) {
      return incoming();
    }
    Contest contest = new Contest(scope, write);
    return coming("(" + contest.admitted() + ")")
        + " UNION ALL "
        + retired(scope.session().materialize("beaten", contest.beaten()), "TRUE");
  }

  /** The entries go, and those that meet the condition come back as no longer live. */
  private String retired(String entries, String stays) {
    return Amendment.settingLive(fields, entries, false, stays);
  }

  private String incoming() {
    return coming("(" + scope.entriesOf(write) + ")");
  }
}
