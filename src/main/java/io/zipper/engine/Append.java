package io.zipper.engine;

import io.zipper.sql.Field;
import io.zipper.table.BusinessDate;
import io.zipper.table.Counts;
import io.zipper.table.Table;
import io.zipper.warehouse.Change;
import io.zipper.warehouse.Layout;
import io.zipper.warehouse.Part;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * The cheap case of a write: a date after everything in the log. Each key has at most one step, so
 * one join with the open states decides it all, and no closed state or log entry is read.
 */
final class Append {
  private final Scope scope;
  private final Layout layout;
  private final Write write;
  private final BusinessDate date;

  Append(Scope scope, Write write) {
    this.scope = scope;
    this.layout = scope.layout();
    this.write = write;
    this.date = write.dates().from();
  }

  Plan plan() {
    return scope.stored().batches().horizon().isEmpty() ? first() : next();
  }

  /** With no state to compare with, every row that puts a key is new. */
  private Plan first() {
    StagedBatch batch = write.staged();
    long keys = batch.entries() - batch.deletes();
    String puts = "(SELECT * FROM " + batch.rows() + " b WHERE live AND " + Step.PUTS + ")";
    Map<Field, String> state = openState();
    state.put(Layout.GONE, "FALSE");
    state.put(layout.opened(), scope.date(date));
    layout.originals().forEach(field -> state.put(Layout.first(field), field.name()));
    Map<Part, Change.Edit> edits = new EnumMap<>(Part.class);
    edits.put(Part.LOG, edit(date, null, batchEntries()));
    edits.put(Part.OPEN, edit(BusinessDate.OPEN, null, states(state, puts, "TRUE")));
    return new Plan(
        new Change(write.table().with(new Table.Size(keys, keys)), edits),
        new Counts(batch.read(), keys, 0, 0, batch.deletes()),
        keys,
        0,
        "SELECT " + scope.keys() + ", 'inserted' AS effect FROM " + puts + " p");
  }

  private Plan next() {
    Comparison comparison = new Comparison(scope, write);
    String steps = scope.session().materialize("steps", comparison.steps());
    Tally tally = new Tally(scope);
    Comparison.count(tally, steps);
    tally.sum(
        "versions", "CASE WHEN starts_version AND " + Step.PUTS + " THEN 1 ELSE 0 END", steps);
    tally.sum("moves", "CASE WHEN starts_state THEN 1 ELSE 0 END", steps);
    Counts counts = tally.run().counts(write.staged());

    Map<Part, Change.Edit> edits = new EnumMap<>(Part.class);
    edits.put(
        Part.LOG,
        edit(
            date,
            null,
            write.mode() == Write.Mode.FULL ? comparison.entries(steps) : batchEntries()));
    if (tally.total("moves") > 0) {
      String ends = "starts_state AND was_since IS NOT NULL";
      edits.put(Part.CLOSED, edit(date, null, states(endedState(), steps, ends)));
      edits.put(
          Part.OPEN,
          edit(
              BusinessDate.OPEN,
              "SELECT " + scope.keys() + " FROM " + steps + " s WHERE " + ends,
              states(
                  startedState(),
                  steps,
                  layout.keepsGoneStates() ? "starts_state" : "starts_state AND " + Step.PUTS)));
    }
    Table.Size growth =
        new Table.Size(counts.inserted() - counts.deleted(), tally.total("versions"));
    return new Plan(
        new Change(write.table().with(scope.stored().size().plus(growth)), edits),
        counts,
        counts.inserted() + counts.updated() + counts.deleted(),
        tally.total("unstated"),
        "SELECT "
            + scope.keys()
            + ", "
            + Step.EFFECT
            + " AS effect FROM "
            + steps
            + " s WHERE changes_values");
  }

  private String batchEntries() {
    return "SELECT "
        + scope.asEntries("b", write.origin(), Map.of())
        + " FROM "
        + write.staged().rows()
        + " b";
  }

  private Map<Field, String> openState() {
    return new HashMap<>(
        Map.of(
            layout.since(),
            scope.date(date),
            layout.till(),
            scope.date(BusinessDate.OPEN),
            Layout.CLOSES,
            "TRUE"));
  }

  private Map<Field, String> startedState() {
    Map<Field, String> state = openState();
    state.putAll(Step.content(layout));
    state.put(
        layout.opened(),
        "CASE WHEN starts_version THEN " + scope.date(date) + " ELSE was_opened END");
    for (Field field : layout.originals()) {
      state.put(
          Layout.first(field),
          "coalesce(" + Step.earlier(Layout.first(field)) + ", " + field + ")");
    }
    return state;
  }

  private Map<Field, String> endedState() {
    Map<Field, String> state = new HashMap<>();
    layout.fields(Part.CLOSED).forEach(field -> state.put(field, Step.earlier(field).name()));
    layout.keys().forEach(state::remove);
    state.put(layout.till(), scope.date(date));
    state.put(Layout.CLOSES, "starts_version");
    return state;
  }

  private String states(Map<Field, String> state, String relation, String condition) {
    return "SELECT "
        + Scope.select(layout.fields(Part.OPEN), "s", state)
        + " FROM "
        + relation
        + " s WHERE "
        + condition;
  }

  private static Change.Edit edit(BusinessDate filed, @Nullable String removed, String added) {
    return new Change.Edit(false, removed, added, new TreeSet<>(Set.of(filed.day())));
  }
}
