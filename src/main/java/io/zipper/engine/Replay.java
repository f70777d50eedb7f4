package io.zipper.engine;

import static io.zipper.sql.Sql.commas;
import static io.zipper.sql.Sql.fill;

import io.zipper.sql.Field;
import io.zipper.table.BusinessDate;
import io.zipper.table.DateRange;
import io.zipper.warehouse.Layout;
import io.zipper.warehouse.Op;
import io.zipper.warehouse.Part;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Derives states by replaying log entries in date order, each key from the state that it had
 * before.
 */
final class Replay {
  private final Scope scope;
  private final Layout layout;

  Replay(Scope scope) {
    this.scope = scope;
    this.layout = scope.layout();
  }

  /**
   * A query for the {@link Step}s.
   *
   * @param seeds at most one state for each key, which began before its first entry
   * @param entries live log entries
   */
  String steps(String seeds, String entries) {
    List<Field> point =
        Field.concat(
            Field.concat(Field.concat(layout.keys(), layout.content()), layout.firsts()),
            layout.dt(),
            Layout.OP,
            layout.opened());
    Map<Field, String> ofEntry =
        new HashMap<>(Map.of(layout.opened(), scope.sql().nullOf(layout.grain().type())));
    layout
        .originals()
        .forEach(field -> ofEntry.put(Layout.first(field), Step.ifPut(field.in("e"))));
    String paired =
        fill(
            """
            SELECT points.*, {earlier}, coalesce(lag(op) {order} = {put}, FALSE) AS existed FROM (
              SELECT {ofSeed} FROM {seeds} s
              UNION ALL
              SELECT {ofEntry} FROM {entries} e WHERE op <> {defer}) points\
            """,
            // A seed is its own earlier state, so that one in which the key is gone keeps its
            // values.
            "earlier",
            commas(layout.content(), field -> earlier(field) + " AS " + Step.earlier(field)),
            "order",
            inDateOrder(""),
            "put",
            Op.PUT,
            "ofSeed",
            Field.select(
                point,
                "s",
                Map.of(
                    layout.dt(),
                    "s.since",
                    Layout.OP,
                    "CASE WHEN s.gone THEN " + Op.DELETE + " ELSE " + Op.PUT + " END")),
            "seeds",
            seeds,
            "ofEntry",
            Field.select(point, "e", ofEntry),
            "entries",
            entries,
            "defer",
            Op.DEFER);
    return "SELECT %s, existed, starts_state, starts_version, changes_values FROM (%s) judged"
        .formatted(
            Field.list(
                Field.concat(point, layout.overwritten().stream().map(Step::earlier).toList())),
            Step.judged(scope, paired));
  }

  private String earlier(Field field) {
    String lag = "lag(" + field + ") " + inDateOrder("");
    return layout.overwritten().contains(field)
        ? "CASE WHEN opened IS NULL THEN " + lag + " ELSE " + field + " END"
        : lag;
  }

  /** A query for the states to store, of those that the steps start. */
  String states(String steps) {
    return kept("(" + started(steps) + ")");
  }

  /** A query for the states to store, of those that were {@link #started}. */
  String kept(String started) {
    return scope.states(Map.of(), started, layout.keepsGoneStates() ? "TRUE" : "NOT gone");
  }

  /**
   * A query for the states that the steps start, each with its step's {@code effect}. Only a seed
   * comes with {@code opened}.
   */
  String started(String steps) {
    String soFar = inDateOrder(" ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW");
    Map<Field, String> state = Step.content(layout);
    layout
        .firsts()
        .forEach(first -> state.put(first, scope.sql().firstNonNull(first.name()) + " " + soFar));
    state.put(
        layout.opened(), "max(coalesce(opened, CASE WHEN starts_version THEN dt END)) " + soFar);
    state.put(layout.since(), "dt");
    state.put(
        layout.till(),
        "coalesce(lead(dt) " + inDateOrder("") + ", " + scope.date(BusinessDate.OPEN) + ")");
    state.put(Layout.CLOSES, "coalesce(lead(starts_version) " + inDateOrder("") + ", TRUE)");
    return "SELECT %s, %s AS effect FROM %s s WHERE starts_state OR opened IS NOT NULL"
        .formatted(Field.select(layout.fields(Part.OPEN), "s", state), Step.EFFECT, steps);
  }

  /**
   * A query for every state of the table: the whole log, replayed from what the last purge left.
   */
  String everything() {
    BusinessDate purged = scope.stored().batches().purgedThrough();
    String seeds =
        purged == null
            ? layout.nothing(Part.OPEN, scope.sql())
            : scope.statesBefore(layout.table().timeline().next(purged));
    return states("(" + steps(seeds, scope.entries(DateRange.ALL)) + ")");
  }

  private String inDateOrder(String frame) {
    return "OVER (PARTITION BY " + scope.keys() + " ORDER BY dt" + frame + ")";
  }
}
