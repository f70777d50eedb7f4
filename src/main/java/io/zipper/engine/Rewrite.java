package io.zipper.engine;

import static io.zipper.sql.Sql.fill;

import io.zipper.sql.Field;
import io.zipper.sql.Session;
import io.zipper.table.Counts;
import io.zipper.table.DateRange;
import io.zipper.table.Effect;
import io.zipper.warehouse.Layout;
import io.zipper.warehouse.Op;
import io.zipper.warehouse.Part;
import java.util.List;

/**
 * The general case of a write. It edits the log, keeps the meaning of later full batches, replays
 * the affected keys from the write's first date, and stores only the states that came out
 * different.
 */
final class Rewrite {
  private final Scope scope;
  private final Layout layout;
  private final Session session;
  private final Write write;
  private final Tally tally;
  private final String logFields;

  Rewrite(Scope scope, Write write) {
    this.scope = scope;
    this.layout = scope.layout();
    this.session = scope.session();
    this.write = write;
    this.tally = new Tally(scope);
    this.logFields = Field.list(layout.fields(Part.LOG));
  }

  Plan plan() {
    String edits = session.materialize("edits", logEdits());
    String affected = affectedKeys(edits);
    String held =
        session.materialize(
            "held", scope.ofKeys(scope.statesThrough(write.span().from()), affected));
    String entries = editedEntries(edits, affected);
    Pins pins = new Pins(scope, write);
    if (pins.areNeeded()) {
      entries = session.materialize("entries", "SELECT * FROM " + entries + " e");
      String pinned = session.materialize("pins", pins.entries(edits, entries, held));
      entries =
          "(SELECT "
              + logFields
              + " FROM "
              + entries
              + " e UNION ALL SELECT "
              + logFields
              + " FROM "
              + pinned
              + " p)";
      edits =
          "(SELECT * FROM %s x UNION ALL %s)"
              .formatted(
                  edits, StoredRows.coming("(SELECT " + logFields + " FROM " + pinned + " p)"));
    }
    Replay replay = new Replay(scope);
    String seeds =
        "(SELECT * FROM " + held + " h WHERE since < " + scope.date(write.span().from()) + ")";
    String steps = session.materialize("steps", replay.steps(seeds, entries));
    String derived = "(" + replay.states(steps) + ")";
    String delta =
        session.materialize(
            "delta", Scope.difference(held, derived, layout.fields(Part.OPEN), List.of()));
    return summarize(edits, steps, delta);
  }

  private String logEdits() {
    LogEdits edits = new LogEdits(scope, write);
    return edits.amended(
        switch (write.mode()) {
          case OVERLAY -> edits.overlaying();
          case REPLACE -> edits.replacing();
          case FULL -> {
            Comparison comparison = new Comparison(scope, write);
            String steps = session.materialize("compared", comparison.steps());
            Comparison.count(tally, steps);
            yield edits.becoming("(" + comparison.entries(steps) + ")");
          }
        });
  }

  /** The keys whose entries change. An overlay's other keys are replayed too, to be counted. */
  private String affectedKeys(String edits) {
    if (write.mode() != Write.Mode.OVERLAY) {
      return edits;
    }
    String rows = write.staged().rows();
    return write.amendment() == null
        ? rows
        : "(SELECT %s FROM %s b UNION ALL SELECT %s FROM %s x)"
            .formatted(scope.keys(), rows, scope.keys(), edits);
  }

  /**
   * A relation of the affected keys' live entries from the write's first date on, as they will be.
   */
  private String editedEntries(String edits, String affected) {
    return fill(
        """
        (SELECT {stored} FROM ({later}) e
         LEFT JOIN (SELECT {keys}, dt FROM {edits} x WHERE direction = -1 AND live) x ON {match}
         WHERE x.dt IS NULL
         UNION ALL
         SELECT {fields} FROM {edits} y WHERE direction = 1 AND live)\
        """,
        "stored",
        Field.list("e", layout.fields(Part.LOG)),
        "later",
        scope.ofKeys(scope.entries(DateRange.onwards(write.span().from())), affected),
        "keys",
        scope.keys(),
        "edits",
        edits,
        "match",
        scope.sameKeyAndDate("e", "x"),
        "fields",
        logFields);
  }

  private Plan summarize(String edits, String steps, String delta) {
    StagedBatch batch = write.batch();
    String effects = effects(delta);
    if (batch != null && write.mode() != Write.Mode.FULL) {
      Step.count(
          tally,
          "(SELECT s.* FROM %s s %s %s b ON %s)"
              .formatted(
                  steps, scope.sql().semiJoin(), batch.rows(), scope.sameKeyAndDate("s", "b")));
    }
    // An overlay can only remove a key by a row that says so.
    boolean mayLose = write.mode() != Write.Mode.OVERLAY;
    String changed = mayLose ? withStated(effects) : "(" + effects + ")";
    tally.countEffects(Tally.SNAPSHOT, changed);
    if (mayLose) {
      tally.countIf("lost", "effect = 'deleted' AND NOT stated", changed);
    }
    StoredRows stored = new StoredRows(scope, tally).log(edits).states(delta);
    tally.run();
    Effect effect = tally.effect(Tally.SNAPSHOT);
    Counts counts =
        batch == null
            ? new Counts(0, effect.inserted(), effect.updated(), effect.deleted(), 0)
            : tally.counts(batch);
    return new Plan(stored.change(write.table()), counts, effect, tally.total("lost"), effects);
  }

  /**
   * A query for the keys whose row in the snapshot of the write's last date comes, goes or differs.
   */
  private String effects(String delta) {
    return fill(
        """
        SELECT {keys}, CASE WHEN min(net) > 0 THEN 'inserted' WHEN max(net) < 0 THEN 'deleted' ELSE 'updated' END AS effect
        FROM (SELECT {keys}, sum(direction) AS net FROM {delta} d
              WHERE NOT gone AND since <= {date} AND till > {date}
              GROUP BY {row} HAVING sum(direction) <> 0) differing
        GROUP BY {keys}\
        """,
        "keys",
        scope.keys(),
        "delta",
        delta,
        "date",
        scope.date(write.dates().to()),
        "row",
        Field.list(Field.concat(layout.keys(), layout.values())));
  }

  private String withStated(String effects) {
    if (write.batch() == null || write.staged().summary().deletes() == 0) {
      return "(SELECT effect, FALSE AS stated FROM (" + effects + ") f)";
    }
    return fill(
        """
        (SELECT effect, b.op IS NOT NULL AS stated FROM ({effects}) f
         LEFT JOIN (SELECT * FROM {batch} b WHERE live AND op = {delete}) b ON {sameKey})\
        """,
        "effects",
        effects,
        "batch",
        write.staged().rows(),
        "delete",
        Op.DELETE,
        "sameKey",
        scope.sameKey("f", "b"));
  }
}
