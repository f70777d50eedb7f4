package io.zipper.engine;

import io.zipper.sql.Field;
import io.zipper.table.Batches;
import io.zipper.table.BusinessDate;
import io.zipper.table.DateRange;
import io.zipper.warehouse.Change;
import io.zipper.warehouse.Layout;
import io.zipper.warehouse.Part;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The cheap case of a write: the log has nothing after its date. Each key has at most one step, so
 * one join with the states before that date decides it all.
 *
 * <p>An overlay may also add to the newest date, as a stream of events does all day. A row that
 * beats an entry of that date first undoes that entry's step.
 */
final class Append {
  private final Scope scope;
  private final Layout layout;
  private final Write write;
  private final BusinessDate date;
  private final Map<Part, Change.Edit> edits = new EnumMap<>(Part.class);
  private final List<String> countedSteps = new ArrayList<>();

  Append(Scope scope, Write write) {
    this.scope = scope;
    this.layout = scope.layout();
    this.write = write;
    this.date = write.dates().from();
  }

  static boolean suits(Batches stored, Write.Mode mode, DateRange dates) {
    return dates.isOneDate()
        && (stored.endsBefore(dates.from())
            || (mode == Write.Mode.OVERLAY
                && stored.horizon().equals(Optional.of(dates.from()))
                && stored.fullsIn(dates).isEmpty()));
  }

  Plan plan() {
    Contest contest = scope.stored().batches().endsBefore(date) ? null : new Contest(scope, write);
    // A contest looks at its keys' states up to three times, and finding them is most of its cost.
    Comparison comparison =
        new Comparison(
            scope,
            write,
            contest == null
                ? null
                : scope
                    .session()
                    .materialize(
                        "held", scope.ofKeys(scope.statesThrough(date), write.staged().rows())));
    Moves moves = contest == null ? Moves.fresh(layout) : Moves.undoing(layout);
    String steps =
        scope
            .session()
            .materialize("steps", contest == null ? comparison.steps() : comparison.steps(contest));
    Tally tally = new Tally(scope);
    Comparison.count(tally, steps);
    countedSteps.add(steps);
    moves.count(tally, steps);
    String againstSnapshot = contest == null ? steps : comparison.fromSnapshot(contest.winners());
    if (contest == null) {
      tally.run();
      boolean full = write.mode() == Write.Mode.FULL;
      edit(Part.LOG, null, full ? comparison.entries(steps) : scope.entriesOf(write));
    } else {
      Step.count(tally, Tally.SNAPSHOT, againstSnapshot);
      conclude(contest, comparison, tally);
    }
    move(
        Part.CLOSED, steps, tally, moves.leavesClosed(), Map.of(moves.joinsClosed(), endedState()));
    move(
        Part.OPEN,
        steps,
        tally,
        moves.leavesOpen(),
        Map.of(moves.opens(), startedState(), moves.reopens(), earlierState()));

    return new Plan(
        new Change(write.table().with(scope.stored().size().plus(tally.size())), edits),
        tally.counts(write.staged()),
        tally.effect(contest == null ? "" : Tally.SNAPSHOT),
        tally.total("unstated"),
        effects(againstSnapshot));
  }

  /** A query for the keys that the {@link #plan} counted as changed, each with its effect. */
  String counted() {
    return countedSteps.stream().map(this::effects).collect(Collectors.joining(" UNION ALL "));
  }

  private String effects(String steps) {
    return "SELECT %s, %s AS effect FROM %s s WHERE changes_values"
        .formatted(scope.keys(), Step.EFFECT, steps);
  }

  /** Runs the tally, and logs the contest's outcome. */
  private void conclude(Contest contest, Comparison comparison, Tally tally) {
    contest.count(tally);
    tally.run();
    if (tally.total("losing") > 0) {
      // A row that lost counts as its rival does, so a retry gets the same answer.
      String rivals = comparison.fromBefore("(" + contest.unbeaten() + ")");
      Step.count(tally, rivals);
      countedSteps.add(rivals);
      tally.run();
    }
    Change.Edit log = Change.Edit.on(date, null, contest.admitted());
    // The date has no full batch, so the journal keeps every entry that was beaten.
    edits.put(Part.LOG, tally.total("beating") > 0 ? log.overtaking(contest.overtaken()) : log);
  }

  private Map<Field, String> startedState() {
    Map<Field, String> state = scope.openSince(date);
    state.putAll(Step.content(layout));
    state.put(
        layout.opened(),
        "CASE WHEN starts_version THEN " + scope.date(date) + " ELSE was_opened END");
    for (Field field : layout.originals()) {
      state.put(
          Layout.first(field),
          "coalesce(" + Step.earlier(Layout.first(field)) + ", " + Step.ifPut(field.name()) + ")");
    }
    return state;
  }

  /** The state before the date, as an open one. */
  private Map<Field, String> earlierState() {
    Map<Field, String> state = scope.openSince(date);
    Comparison.earlierFields(layout).forEach(field -> state.put(field, Step.earlier(field).name()));
    return state;
  }

  private Map<Field, String> endedState() {
    Map<Field, String> state = earlierState();
    state.put(layout.till(), scope.date(date));
    state.put(Layout.CLOSES, "starts_version");
    return state;
  }

  /** Edits a part by the steps that meet each condition, where the tally found any. */
  private void move(
      Part part,
      String steps,
      Tally tally,
      String leaves,
      Map<String, Map<Field, String>> joining) {
    String removed =
        "SELECT %s FROM %s s WHERE %s"
            .formatted(
                Field.select(layout.identity(part), "s", Map.of(layout.till(), scope.date(date))),
                steps,
                leaves);
    String added =
        joining.entrySet().stream()
            .filter(move -> tally.total(move.getKey()) > 0)
            .map(move -> scope.states(move.getValue(), steps, move.getKey()))
            .collect(Collectors.joining(" UNION ALL "));
    edit(part, tally.total(leaves) > 0 ? removed : null, added.isEmpty() ? null : added);
  }

  private void edit(Part part, @Nullable String removed, @Nullable String added) {
    if (removed != null || added != null) {
      edits.put(part, Change.Edit.on(part == Part.OPEN ? BusinessDate.OPEN : date, removed, added));
    }
  }
}
