package io.zipper.engine;

import io.zipper.sql.Field;
import io.zipper.table.BusinessDate;
import io.zipper.table.Counts;
import io.zipper.table.Effect;
import io.zipper.table.Table;
import io.zipper.warehouse.Change;
import io.zipper.warehouse.Layout;
import io.zipper.warehouse.Op;
import io.zipper.warehouse.Part;
import java.util.Map;

/** A table's first write. With no state to compare with and none to take out, nothing is joined. */
final class Founding {
  private final Scope scope;
  private final Layout layout;
  private final Write write;

  Founding(Scope scope, Write write) {
    this.scope = scope;
    this.layout = scope.layout();
    this.write = write;
  }

  Plan plan() {
    return write.dates().isOneDate() ? ofOneDate() : ofManyDates();
  }

  /** Every row that puts a key is new. */
  private Plan ofOneDate() {
    StagedBatch batch = write.staged();
    BusinessDate date = write.dates().from();
    long keys = batch.summary().entries() - batch.summary().deletes();
    Map<Field, String> state = scope.openSince(date);
    state.put(Layout.GONE, "FALSE");
    state.put(layout.opened(), scope.date(date));
    layout.originals().forEach(field -> state.put(Layout.first(field), field.name()));
    String states = scope.states(state, batch.rows(), "live AND " + Step.PUTS);
    return plan(
        new Change(
            write.table().with(new Table.Size(keys, keys)),
            Map.of(
                Part.LOG, Change.Edit.on(date, null, scope.entriesOf(write)),
                Part.OPEN, Change.Edit.on(BusinessDate.OPEN, null, states))),
        new Counts(batch.read(), keys, 0, 0, batch.summary().deletes(), batch.superseded()),
        "(" + states + ")");
  }

  private Plan ofManyDates() {
    String started = replayed(write.staged().rows());
    String states = added(new Replay(scope).kept(started));
    Tally tally = new Tally(scope);
    tally.countEffects("", started);
    return plan(store(states, tally), tally.counts(write.staged()), states);
  }

  /** Replays only the doubtful keys. The others' versions are stored as they came. */
  Plan plan(Spans spans) {
    String started = replayed("(" + scope.ofKeys(spans.entries(), spans.doubtfulKeys()) + ")");
    String certain = "(" + scope.exceptKeys(spans.entries(), spans.doubtfulKeys()) + ")";
    Map<Field, String> state =
        Map.of(
            Layout.GONE,
            "FALSE",
            layout.opened(),
            "dt",
            layout.since(),
            "dt",
            Layout.CLOSES,
            "TRUE");
    String states =
        added(
            new Replay(scope).kept(started)
                + " UNION ALL "
                + scope.states(state, certain, Step.PUTS));
    Tally tally = new Tally(scope);
    tally.countIf("deleted", "effect = 'deleted'", started);
    tally.countIf("deleted", "op = " + Op.DELETE, certain);
    Change change = store(states, tally);
    // Each life of a key begins with an insert, and is still open or ends with a delete.
    Table.Size size = change.table().size();
    long deleted = tally.total("deleted");
    long inserted = size.keys() + deleted;
    StagedBatch batch = write.staged();
    return plan(
        change,
        new Counts(
            batch.read(),
            inserted,
            size.versions() - inserted,
            deleted,
            batch.summary().entries() - size.versions() - deleted),
        states);
  }

  /** A relation of the states that these rows of the batch start. */
  private String replayed(String rows) {
    Replay replay = new Replay(scope);
    String steps =
        replay.steps(
            layout.nothing(Part.OPEN, scope.sql()), "(SELECT * FROM " + rows + " b WHERE live)");
    return scope.session().materialize("states", replay.started("(" + steps + ")"));
  }

  private Change store(String states, Tally tally) {
    StoredRows stored =
        new StoredRows(scope, tally).log(added(scope.entriesOf(write))).states(states);
    tally.run();
    return stored.change(write.table());
  }

  private static String added(String query) {
    return "(" + StoredRows.coming("(" + query + ")") + ")";
  }

  private Plan plan(Change change, Counts counts, String states) {
    return new Plan(
        change,
        counts,
        new Effect(change.table().size().keys(), 0, 0),
        0,
        "SELECT %s, 'inserted' AS effect FROM %s s WHERE till = %s AND NOT gone"
            .formatted(scope.keys(), states, scope.date(BusinessDate.OPEN)));
  }
}
