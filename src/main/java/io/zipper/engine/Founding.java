package io.zipper.engine;

import io.zipper.sql.Field;
import io.zipper.table.BusinessDate;
import io.zipper.table.Counts;
import io.zipper.table.Table;
import io.zipper.warehouse.Change;
import io.zipper.warehouse.Layout;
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
    long keys = batch.entries() - batch.deletes();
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
        new Counts(batch.read(), keys, 0, 0, batch.deletes()),
        "(" + states + ")");
  }

  /** An import can be a whole history, so its rows are copied only once, when they are replayed. */
  private Plan ofManyDates() {
    Replay replay = new Replay(scope);
    String entries = "(SELECT e.*, 1 AS direction FROM (" + scope.entriesOf(write) + ") e)";
    String steps =
        replay.steps(
            layout.nothing(Part.OPEN, scope.sql()), "(SELECT * FROM " + entries + " l WHERE live)");
    String started = scope.session().materialize("states", replay.started("(" + steps + ")"));
    String states = "(SELECT k.*, 1 AS direction FROM (" + replay.kept(started) + ") k)";
    Tally tally = new Tally(scope);
    tally.countEffects("effect", started);
    StoredRows stored = new StoredRows(scope, tally).log(entries).states(states);
    tally.run();
    return plan(stored.change(write.table()), tally.counts(write.staged()), states);
  }

  private Plan plan(Change change, Counts counts, String states) {
    return new Plan(
        change,
        counts,
        change.table().size().keys(),
        0,
        "SELECT %s, 'inserted' AS effect FROM %s s WHERE till = %s AND NOT gone"
            .formatted(scope.keys(), states, scope.date(BusinessDate.OPEN)));
  }
}
