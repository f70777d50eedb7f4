package io.zipper.engine;

import static io.zipper.sql.Sql.fill;

import io.zipper.sql.Field;
import io.zipper.sql.Session;
import io.zipper.table.BusinessDate;
import io.zipper.table.DateRange;
import io.zipper.table.Table;
import io.zipper.warehouse.Change;
import io.zipper.warehouse.Layout;
import io.zipper.warehouse.Origin;
import io.zipper.warehouse.Part;
import io.zipper.warehouse.Reading;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/** Work on a table's whole history: checking it, deriving it again, and cutting parts out of it. */
public final class Upkeep {
  private static final int KEYS_NAMED = 5;

  private Upkeep() {}

  /**
   * The change to a new definition. If the columns' policies or the rows' order differ, the states
   * are derived again.
   *
   * @param restamped expressions, over a row's columns, for those fields of its order that are
   *     defined anew
   */
  public static Change redefine(Reading warehouse, Table next, Map<Field, String> restamped) {
    Scope scope = new Scope(warehouse, next);
    if (!scope.layout().isStored()
        || (restamped.isEmpty() && !scope.layout().derivesUnlike(new Layout(warehouse.table())))) {
      return Change.of(next);
    }
    Tally tally = new Tally(scope);
    StoredRows rows = new StoredRows(scope, tally);
    Session session = scope.session();
    if (!restamped.isEmpty()) {
      scope = restamping(scope, restamped);
      rows.log(
          session.materialize("entries", StoredRows.coming(scope.rows(Part.LOG, DateRange.ALL))));
    }
    rows.states(
        session.materialize(
            "states", StoredRows.coming("(" + new Replay(scope).everything() + ")")));
    tally.run();
    return rows.replacement(next);
  }

  /**
   * Events keep their own order. The states that a purge left are restamped, since no entry gives
   * them.
   */
  private static Scope restamping(Scope scope, Map<Field, String> restamped) {
    Map<Part, UnaryOperator<String>> parts = new EnumMap<>(Part.class);
    for (Part part : Part.values()) {
      Map<Field, String> fields = new HashMap<>(restamped);
      if (part == Part.LOG) {
        fields.replaceAll(
            (field, value) ->
                "CASE WHEN origin = %s THEN %s ELSE %s END".formatted(Origin.EVENT, field, value));
      }
      parts.put(
          part,
          rows ->
              "SELECT %s FROM %s r"
                  .formatted(Field.select(scope.layout().fields(part), "r", fields), rows));
    }
    return scope.seeing(parts);
  }

  /** What is wrong with the stored history, in sentences. Nothing, if it is sound. */
  public static List<String> verify(Reading warehouse) {
    Scope scope = new Scope(warehouse, warehouse.table());
    if (!scope.layout().isStored()) {
      return List.of();
    }
    String stored =
        "(SELECT * FROM %s o UNION ALL SELECT * FROM %s c)"
            .formatted(
                scope.rows(Part.OPEN, DateRange.ALL), scope.rows(Part.CLOSED, DateRange.ALL));
    Map<String, String> faults = new LinkedHashMap<>();
    faults.put(
        "have versions that their batches do not give",
        Scope.difference(
            stored,
            "(" + new Replay(scope).everything() + ")",
            scope.layout().fields(Part.OPEN),
            List.of()));
    faults.put(
        "have overlapping or empty intervals",
        fill(
            """
            SELECT * FROM (SELECT {keys}, since, till, lag(till) OVER (PARTITION BY {keys} ORDER BY since, till) AS was_till
                           FROM {stored} s) ordered
            WHERE since >= till OR since < was_till\
            """,
            "keys",
            scope.keys(),
            "stored",
            stored));
    List<String> findings = new ArrayList<>();
    faults.forEach(
        (fault, query) -> {
          List<String> keys =
              Keys.sample(scope.session(), scope.layout().keys(), "(" + query + ")", KEYS_NAMED);
          if (!keys.isEmpty()) {
            findings.add("Keys such as " + String.join(", ", keys) + " " + fault + ".");
          }
        });
    return findings;
  }

  /**
   * Drops the log through a date, and the states that ended by then. The states that held on it
   * stay as they are: they are the one batch into which the earlier ones fold.
   */
  public static Change purge(Reading warehouse, BusinessDate date) {
    Table table = warehouse.table();
    DateRange folded = new DateRange(BusinessDate.DAWN, date);
    Scope scope = new Scope(warehouse, table);
    return remove(
        scope,
        table.with(table.batches().foldedInto(date)),
        scope.rows(Part.LOG, folded),
        "(SELECT * FROM %s c UNION ALL SELECT * FROM %s o WHERE gone AND since <= %s)"
            .formatted(
                scope.rows(Part.CLOSED, folded),
                scope.rows(Part.OPEN, DateRange.ALL),
                scope.date(date)));
  }

  /** Removes every log entry and state of the key that meets the condition. */
  public static Change erase(Reading warehouse, Table next, String isKey) {
    Scope scope = new Scope(warehouse, next);
    return remove(
        scope,
        next,
        "(SELECT * FROM " + scope.rows(Part.LOG, DateRange.ALL) + " l WHERE " + isKey + ")",
        "(SELECT * FROM " + scope.statesThrough(BusinessDate.DAWN) + " s WHERE " + isKey + ")");
  }

  private static Change remove(Scope scope, Table next, String entries, String states) {
    Tally tally = new Tally(scope);
    Session session = scope.session();
    StoredRows rows =
        new StoredRows(scope, tally)
            .log(session.materialize("entries", StoredRows.going(entries)))
            .states(session.materialize("states", StoredRows.going(states)));
    tally.run();
    return rows.change(next);
  }
}
