package io.zipper.history.plan;

import static io.zipper.history.Layout.ARRIVAL;
import static io.zipper.history.Layout.LIVE;
import static io.zipper.history.Layout.OP;
import static io.zipper.history.Layout.ORDINAL;
import static io.zipper.history.Layout.ORIGIN;
import static io.zipper.sql.Sql.FALSE;
import static io.zipper.sql.Sql.not;
import static io.zipper.sql.Sql.when;

import io.zipper.history.Layout;
import io.zipper.history.Op;
import io.zipper.history.Origin;
import io.zipper.history.Part;
import io.zipper.history.StoredHistory;
import io.zipper.sql.Alias;
import io.zipper.sql.Expr;
import io.zipper.sql.Field;
import io.zipper.sql.Relation;
import java.util.List;

/**
 * A batch laid over dates that may have entries already. Each of its rows meets its rival, which is
 * the entry that the date has for the same key, and {@link Precedence} decides.
 */
final class Overlay {

  private static final Alias RIVAL = new Alias("rival");
  private static final Alias IMPLIED = new Alias("implied");

  /** What the rival said, or NULL if there was none. */
  static final Field RIVAL_OP = RIVAL.of(OP);

  /** Whether the batch's row became the date's entry for its key. */
  static final Field WON = Field.flag("won");

  static final Expr BEATS = WON.and(RIVAL_OP.isNotNull());
  static final Expr LOSES = LIVE.and(not(WON));

  private final StoredHistory history;
  private final Layout layout;
  private final Write write;
  private final Relation rows;

  Overlay(StoredHistory history, Write write) {
    this.history = history;
    this.layout = history.layout();
    this.write = write;
    this.rows = decide().materialize("overlay");
  }

  private Relation decide() {
    // A join on the key alone is one that DuckDB can push into its scan of the log.
    List<Field> slot = write.dates().isOneDate() ? layout.keys() : layout.slot();
    Relation met =
        history
            .logged(write.staged().rows(), write.origin())
            .leftJoin(history.entries(write.dates()).as(RIVAL), RIVAL.matches(slot))
            .named("rivals");
    Expr losesToImplied = FALSE;
    List<Expr> fulls = history.batches().fullsIn(write.dates()).stream().map(layout::date).toList();
    if (!fulls.isEmpty() && !write.origin().isPresentState()) {
      // Where a full batch has no entry for a key, the key's state stands for the row that it had.
      met =
          met.leftJoin(
              history.statesThrough(write.dates().from()).as(IMPLIED),
              ImpliedRows.holds(layout, IMPLIED).and(layout.dt().in(fulls)));
      losesToImplied = Precedence.losesTo(IMPLIED, write.origin(), FALSE);
    }
    Expr loses =
        when(RIVAL_OP.isNull(), losesToImplied)
            .when(RIVAL_OP.eq(Op.DEFER), FALSE)
            .otherwise(
                repeats(RIVAL)
                    .or(
                        Precedence.losesTo(
                            RIVAL, write.origin(), Origin.isEvent(RIVAL.of(ORIGIN)))));
    return met.with(LIVE.and(not(loses)).as(WON))
        .select(
            Field.concat(layout.fields(Part.LOG), RIVAL.of(List.of(OP, ARRIVAL, ORDINAL)), WON));
  }

  /** Redelivered events were dropped before they came this far, so for them no value is read. */
  private Expr repeats(Alias entry) {
    return write.origin().cameByLog()
        ? FALSE
        : entry.matches(List.of(ORIGIN)).and(Redelivery.repeats(layout, entry));
  }

  /** The batch's rows, each with {@link #WON} and {@link #RIVAL_OP}. */
  Relation rows() {
    return rows;
  }

  /** The identity in the log of the rival of each of these {@link #rows}. */
  Relation rivalsOf(Relation some) {
    return some.with(List.of(ARRIVAL, ORDINAL), field -> RIVAL.of(field).as(field))
        .select(layout.identity(Part.LOG));
  }

  /** The entries of the rivals of the rows with that outcome. */
  Relation rivals(Expr outcome) {
    return history.entries(write.dates()).semiJoin(rows.where(outcome), layout.slot());
  }

  /**
   * The entries that the batch's rows become. A row that loses is still journaled, but only once
   * however often it is sent.
   */
  Relation admitted() {
    if (write.origin().cameByLog()) {
      return asEntries(rows);
    }
    Alias known = new Alias("known");
    Relation lost =
        rows.where(not(WON))
            .leftJoin(
                history.rows(Part.LOG, write.dates()).as(known),
                known.matches(layout.slot()).and(repeats(known)))
            .where(known.of(OP).isNull());
    return asEntries(rows.where(WON)).unionAll(asEntries(lost).materialize("lost"));
  }

  private Relation asEntries(Relation some) {
    return some.with(WON.as(LIVE)).select(layout.fields(Part.LOG));
  }
}
