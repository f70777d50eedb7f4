package io.zipper.engine;

import static io.zipper.sql.Sql.commas;
import static io.zipper.sql.Sql.fill;

import io.zipper.sql.Field;
import io.zipper.sql.Session;
import io.zipper.table.Batch;
import io.zipper.table.Batches;
import io.zipper.table.BusinessDate;
import io.zipper.table.ColumnType;
import io.zipper.table.DateRange;
import io.zipper.table.Table;
import io.zipper.table.Timeline;
import io.zipper.warehouse.Layout;
import io.zipper.warehouse.Op;
import io.zipper.warehouse.Origin;
import io.zipper.warehouse.Part;
import io.zipper.warehouse.Reading;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Fits the rows that a pull read from a live source to what earlier pulls and events captured. */
public final class LivePull {
  private final Scope scope;
  private final Layout layout;
  private final DateRange dates;

  public LivePull(Reading warehouse, Table table, DateRange dates) {
    this.scope = new Scope(warehouse, table);
    this.layout = scope.layout();
    this.dates = dates;
  }

  /**
   * Leaves out the rows that an earlier date's pull captured. Stored again, they would outlive a
   * correction of that date.
   *
   * @param disputed a relation of keys whose rows stay all the same, since the table is wrong about
   *     them
   */
  public StagedBatch withoutCaptured(StagedBatch batch, Optional<String> disputed) {
    Timeline timeline = layout.table().timeline();
    if (batch.summary().entries() == 0
        || scope.stored().batches().oldest().filter(dates.from()::isAfter).isEmpty()) {
      return batch;
    }
    record Oldest(Optional<LocalDateTime> change, boolean anyUndated) {}
    Oldest oldest =
        scope
            .session()
            .one(
                "SELECT %s, count(*) - count(changed_at) FROM %s b"
                    .formatted(
                        scope.sql().text("min(changed_at)", ColumnType.TIMESTAMP), batch.rows()),
                row -> new Oldest(Session.time(row, 1), row.getLong(2) > 0));
    // No pull can have captured a row before the date on which it changed.
    BusinessDate before = timeline.previous(dates.from());
    DateRange window =
        new DateRange(oldest.change().map(timeline::dateOf).orElse(before).min(before), before);
    String pulled =
        fill(
            """
            (SELECT * FROM (
               SELECT l.*, row_number() OVER (PARTITION BY {keys} ORDER BY dt DESC, live DESC, arrival DESC, ordinal DESC) AS recency
               FROM ({entries}) l WHERE {isPulled} AND op <> {defer}) ranked
             WHERE recency = 1)\
            """,
            "keys",
            scope.keys(),
            "entries",
            scope.ofKeys(scope.rows(Part.LOG, window), batch.rows()),
            "isPulled",
            Origin.isPulled("origin"),
            "defer",
            Op.DEFER);
    // A row with no change time may have been captured on any date, so the state speaks for those.
    String undated =
        fill(
            """
            SELECT b.* FROM {batch} b LEFT JOIN {before} s ON {sameKey}
            WHERE b.changed_at IS NULL
              AND CASE WHEN b.op = {put} THEN {absent} OR s.gone OR {differ} ELSE coalesce(NOT s.gone, FALSE) END\
            """,
            "batch",
            batch.rows(),
            "before",
            scope.statesBefore(dates.from()),
            "sameKey",
            scope.sameKey("b", "s"),
            "put",
            Op.PUT,
            "absent",
            scope.absent("s"),
            "differ",
            scope.sql().differ("b", "s", layout.values()));
    String dated =
        fill(
            """
            SELECT b.* FROM {batch} b LEFT JOIN {pulled} p ON {sameKey}
            WHERE b.changed_at IS NOT NULL AND {differ}\
            """,
            "batch",
            batch.rows(),
            "pulled",
            pulled,
            "sameKey",
            scope.sameKey("b", "p"),
            "differ",
            scope.sql().differ("b", "p", Field.concat(layout.content(), Layout.OP)));
    List<String> kept = new ArrayList<>();
    disputed.ifPresent(keys -> kept.add(scope.ofKeys(batch.rows(), keys)));
    if (oldest.change().isPresent()) {
      kept.add(dated);
    }
    if (oldest.anyUndated()) {
      kept.add(undated);
    }
    // A row that the date already has must still be sent: it may be what undoes an earlier pull's.
    if (!scope.stored().batches().endsBefore(dates.from())) {
      kept.add(scope.ofKeys(batch.rows(), scope.entries(dates)));
    }
    String union = "SELECT DISTINCT * FROM (" + String.join(" UNION ALL ", kept) + ") kept";
    return batch.withRows(scope.session().materialize("uncaptured", union));
  }

  /**
   * Completes a full pull. A key that changed by event after the date is deferred, unless its row
   * shows that it did not. Then, unless the pull replaces the date's batch, each deferred key keeps
   * what the date already says, and so does each missing key that an earlier pull captured.
   */
  public StagedBatch completed(StagedBatch batch, boolean replace) {
    Batches stored = scope.stored().batches();
    BusinessDate date = dates.from();
    String rows = batch.rows();
    if (hasLaterEvents()) {
      rows = scope.session().materialize("deferring", deferringLaterEvents(rows));
    }
    if (!replace && !stored.endsBefore(date)) {
      rows =
          scope
              .session()
              .materialize(
                  "keeping", keepingCaptured(rows, stored.at(date).orElse(Batch.INCREMENTAL)));
    }
    return rows.equals(batch.rows()) ? batch : batch.recounted(scope.session(), rows);
  }

  /**
   * An incremental pull leaves out a key that changed by event after the date, unless its row shows
   * that it did not.
   */
  public StagedBatch withoutLaterEvents(StagedBatch batch) {
    if (!hasLaterEvents()) {
      return batch;
    }
    String rows =
        "SELECT * FROM (%s) b WHERE op <> %s"
            .formatted(deferringLaterEvents(batch.rows()), Op.DEFER);
    return batch.recounted(scope.session(), scope.session().materialize("undeferred", rows));
  }

  private boolean hasLaterEvents() {
    BusinessDate newest = scope.stored().batches().newestEvent();
    return newest != null && newest.isAfter(dates.to());
  }

  private String deferringLaterEvents(String rows) {
    String later =
        "(SELECT DISTINCT %s FROM %s e WHERE origin = %s)"
            .formatted(
                scope.keys(),
                scope.entries(DateRange.onwards(layout.table().timeline().next(dates.to()))),
                Origin.EVENT);
    return preferring(
        rows, "(" + scope.bareRows(later, Op.DEFER, dates.to()) + ")", "b.changed_at IS NULL");
  }

  private String keepingCaptured(String rows, Batch existing) {
    Map<Field, Object> made = scope.madeEntry(dates.from());
    String said =
        fill(
            "SELECT {fields}, {isPulled} OR {whole} AS captured FROM" + " {entries} e",
            "fields",
            Field.select(layout.batch(), "e", made),
            "isPulled",
            Origin.isPulled("origin"),
            "whole",
            existing.pulledWhole(),
            "entries",
            scope.entries(dates));
    if (existing.full()) {
      made.put(Layout.OP, Op.PUT);
      said +=
          fill(
              " UNION ALL SELECT {fields}, {whole} AS captured FROM {states} s LEFT JOIN {entries}"
                  + " e ON {sameKey} WHERE e.op IS NULL",
              "fields",
              Field.select(layout.batch(), "s", made),
              "whole",
              existing.pulledWhole(),
              "states",
              scope.statesOn(dates.from()),
              "entries",
              scope.entries(dates),
              "sameKey",
              scope.sameKey("s", "e"));
    }
    return preferring(
        rows, "(" + said + ")", "b.op = " + Op.DEFER + " OR (b.op IS NULL AND o.captured)");
  }

  /** The batch, with the other relation's row for each key on which the condition holds. */
  private String preferring(String rows, String others, String condition) {
    String useOther = "o.op IS NOT NULL AND (" + condition + ")";
    return fill(
        "SELECT {fields} FROM {rows} b FULL JOIN {others} o ON {sameKey} WHERE b.op IS NOT NULL OR"
            + " ({useOther})",
        "fields",
        commas(
            layout.batch(),
            field ->
                "CASE WHEN %s THEN o.%s ELSE b.%s END AS %s"
                    .formatted(useOther, field, field, field)),
        "rows",
        rows,
        "others",
        others,
        "sameKey",
        scope.sameKey("b", "o"),
        "useOther",
        useOther);
  }
}
