package io.zipper.history.plan;

import static io.zipper.history.Layout.CLOSES;
import static io.zipper.history.Layout.GONE;
import static io.zipper.history.Layout.ORIGIN;
import static io.zipper.history.plan.Step.WAS;
import static io.zipper.sql.Sql.FALSE;
import static io.zipper.sql.Sql.TRUE;
import static io.zipper.sql.Sql.when;

import io.zipper.history.Change;
import io.zipper.history.Keys;
import io.zipper.history.Layout;
import io.zipper.history.Origin;
import io.zipper.history.Part;
import io.zipper.history.StoredHistory;
import io.zipper.history.StoredTable;
import io.zipper.sql.Assignment;
import io.zipper.sql.Expr;
import io.zipper.sql.Field;
import io.zipper.sql.Relation;
import io.zipper.sql.Sql;
import io.zipper.sql.Window;
import io.zipper.table.BusinessDate;
import io.zipper.table.DateRange;
import io.zipper.table.Table;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Work on a table's whole history: checking it, deriving it again, and cutting parts out of it. */
public final class WholeHistory {

  private WholeHistory() {}

  /**
   * The change to a new definition. If the columns' policies or the rows' order differ, the states
   * are derived again.
   *
   * @param restamped those fields of a row's order that are defined anew, from its columns
   */
  public static Change redefine(StoredTable stored, Table next, List<Assignment> restamped) {
    StoredHistory history = new StoredHistory(stored, next);
    Layout layout = history.layout();
    if (!layout.isStored()
        || (restamped.isEmpty() && !layout.derivesUnlike(new Layout(stored.table())))) {
      return Change.of(next);
    }
    ChangeBuilder change = new ChangeBuilder(history, new Counters(), null);
    if (!restamped.isEmpty()) {
      // Events keep their own order. The states that a purge left are restamped, since no entry
      // gives them.
      List<Assignment> ofRows =
          restamped.stream()
              .map(one ->
                  when(Origin.isEvent(ORIGIN), one.field()).otherwise(one.value()).as(one.field()))
              .toList();
      history =
          history.seenThrough((part, rows) -> rows.with(part == Part.LOG ? ofRows : restamped));
      change.add(
          Part.LOG,
          history.rows(Part.LOG, DateRange.ALL).materialize("entries"),
          TRUE,
          rows -> rows);
    }
    change.states(Replay.everything(history).materialize("states"), TRUE);
    return change.replacing(
        next, EnumSet.range(restamped.isEmpty() ? Part.OPEN : Part.LOG, Part.CLOSED));
  }

  /** Sets a field, on which no state depends, in the entries that meet the condition. */
  public static Change restate(StoredTable stored, Table next, Expr condition, Assignment field) {
    StoredHistory history = new StoredHistory(stored, next);
    Relation entries =
        history.rows(Part.LOG, DateRange.ALL).where(condition).with(field).materialize("entries");
    ChangeBuilder change = new ChangeBuilder(history, new Counters(), null);
    change.remove(Part.LOG, entries, TRUE, rows -> rows);
    change.add(Part.LOG, entries, TRUE, rows -> rows);
    return change.build(next);
  }

  /** What is wrong with the stored history, in sentences. Nothing, if it is sound. */
  public static List<String> verify(StoredTable stored) {
    StoredHistory history = new StoredHistory(stored);
    Layout layout = history.layout();
    if (!layout.isStored()) {
      return List.of();
    }
    Relation states =
        history.rows(Part.OPEN, DateRange.ALL).unionAll(history.rows(Part.CLOSED, DateRange.ALL));
    Relation underived = Difference.between(states, Replay.everything(history), List.of());
    Field since = layout.since();
    Field till = layout.till();
    Relation overlapping =
        states
            .select(Field.concat(layout.keys(), since, till))
            .with(
                Window.per(layout.keys())
                    .ascending(List.of(since, till))
                    .previous(till)
                    .as(WAS.of(till)))
            .where(since.ge(till).or(since.lt(WAS.of(till))));
    return Stream.of(
            Keys.sample(layout, underived)
                .map("Keys such as %s have versions that their batches do not give."::formatted),
            Keys.sample(layout, overlapping)
                .map("Keys such as %s have overlapping or empty intervals."::formatted))
        .flatMap(Optional::stream)
        .toList();
  }

  /**
   * Drops the log through a date, and the states that ended by then. The states that held on it
   * stay as they are: they are the one batch into which the earlier ones fold.
   */
  public static Change purge(StoredTable stored, BusinessDate date) {
    StoredHistory history = new StoredHistory(stored);
    Layout layout = history.layout();
    DateRange folded = new DateRange(BusinessDate.DAWN, date);
    Relation gone =
        history
            .rows(Part.OPEN, DateRange.ALL)
            .where(GONE.and(layout.since().le(layout.date(date))));
    return remove(
        history,
        stored.table().with(history.batches().foldedInto(date, stored.table().timeline())),
        history.rows(Part.LOG, folded),
        history.rows(Part.CLOSED, folded).unionAll(gone));
  }

  /** Removes every log entry and state of the key that meets the condition. */
  public static Change erase(StoredTable stored, Table next, Expr isKey) {
    StoredHistory history = new StoredHistory(stored, next);
    return remove(
        history,
        next,
        history.rows(Part.LOG, DateRange.ALL).where(isKey),
        history.statesThrough(BusinessDate.DAWN).where(isKey));
  }

  /** Removes every log entry and state of these keys. */
  public static Change erase(StoredTable stored, Table next, Relation keys) {
    StoredHistory history = only(new StoredHistory(stored, next), keys);
    return remove(
        history,
        next,
        history.rows(Part.LOG, DateRange.ALL),
        history.statesThrough(BusinessDate.DAWN));
  }

  /**
   * Makes those columns of these keys NULL everywhere. Versions that differed only there become
   * one.
   */
  public static Change redact(StoredTable stored, Table next, Relation keys, List<Field> columns) {
    StoredHistory history = only(new StoredHistory(stored, next), keys);
    Layout layout = history.layout();
    List<Field> carried =
        layout.carried().stream()
            .filter(field -> columns.contains(layout.columnOf(field)))
            .toList();
    StoredHistory redacted =
        history.seenThrough((part, rows) ->
            rows.with(
                part == Part.LOG ? columns : Field.concat(columns, carried),
                field -> Sql.nullOf(field.type()).as(field)));
    Relation entries = redacted.rows(Part.LOG, DateRange.ALL).materialize("entries");
    ChangeBuilder change = new ChangeBuilder(history, new Counters(), null);
    change.remove(Part.LOG, entries, TRUE, rows -> rows);
    change.add(Part.LOG, entries, TRUE, rows -> rows);
    change.states(history.statesThrough(BusinessDate.DAWN).materialize("states"), FALSE);
    change.states(Replay.everything(redacted).materialize("redacted"), TRUE);
    return change.build(next);
  }

  private static StoredHistory only(StoredHistory history, Relation keys) {
    return history.seenThrough((_, rows) -> rows.semiJoin(keys, history.layout().keys()));
  }

  private static Change remove(
      StoredHistory history, Table next, Relation entries, Relation states) {
    Layout layout = history.layout();
    ChangeBuilder change = new ChangeBuilder(history, new Counters(), null);
    change.remove(
        Part.LOG,
        entries.select(layout.identity(Part.LOG)).materialize("entries"),
        TRUE,
        rows -> rows);
    change.states(
        states
            .select(Field.concat(layout.identity(Part.CLOSED), GONE, CLOSES))
            .materialize("states"),
        FALSE);
    return change.build(next);
  }
}
