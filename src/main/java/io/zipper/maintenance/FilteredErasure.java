package io.zipper.maintenance;

import io.zipper.history.Change;
import io.zipper.history.Keys;
import io.zipper.history.Layout;
import io.zipper.history.Part;
import io.zipper.history.StoredHistory;
import io.zipper.history.plan.WholeHistory;
import io.zipper.problem.Code;
import io.zipper.problem.Problem;
import io.zipper.query.QueryFilter;
import io.zipper.run.Outcome;
import io.zipper.run.Run;
import io.zipper.run.RunContext;
import io.zipper.sql.Expr;
import io.zipper.sql.Field;
import io.zipper.sql.Relation;
import io.zipper.sql.Sql;
import io.zipper.table.BusinessDate;
import io.zipper.table.Column;
import io.zipper.table.Counts;
import io.zipper.table.DateRange;
import io.zipper.table.Table;
import io.zipper.warehouse.Reading;
import java.time.Instant;
import java.util.List;

/**
 * Erases every key of which a version or a row of the journal matches a filter.
 *
 * @param redacted if there are any, the keys stay and only these columns go
 */
record FilteredErasure(QueryFilter filter, List<String> redacted, boolean dryRun) {
  // The table remembers each, and every load of an old date looks through them.
  private static final int MOST_KEYS = 10_000;
  private static final int SAMPLE_SIZE = 20;

  /** The action is run just before the commit, so that no kill can leave it forgotten. */
  Outcome run(RunContext context, Instant now, Runnable beforeCommit) {
    Reading warehouse = context.warehouse();
    Table table = context.table();
    Layout layout = new Layout(table);
    List<Column> columns =
        redacted.stream().map(name -> redactable(table, name)).distinct().toList();
    Expr matches = filter.condition(warehouse);
    StoredHistory history = new StoredHistory(warehouse);
    Relation keys =
        history
            .rows(Part.LOG, DateRange.ALL)
            .where(matches.and(hasValues(layout)))
            .select(layout.keys())
            .unionAll(
                history
                    .statesThrough(BusinessDate.DAWN)
                    .where(matches.and(Sql.not(Layout.GONE)))
                    .select(layout.keys()))
            .distinct()
            .materialize("erased");
    long count = keys.count();
    if (count > MOST_KEYS) {
      throw Code.TOO_LARGE.because(
          "The filter matches %d keys, and one call erases %d at most. Check it, or narrow it."
              .formatted(count, MOST_KEYS));
    }
    Counts counts =
        columns.isEmpty() ? new Counts(count, 0, 0, count, 0) : new Counts(count, 0, count, 0, 0);
    if (dryRun || count == 0) {
      return new Outcome(
          counts,
          null,
          dryRun ? sample(layout, keys, columns.isEmpty() ? "deleted" : "updated") : null);
    }
    Table next = table.erasing(Keys.erasures(layout, keys, table.timeline().dateOf(now), columns));
    Change change =
        columns.isEmpty()
            ? WholeHistory.erase(warehouse, next, keys)
            : WholeHistory.redact(warehouse, next, keys, columns.stream().map(Field::of).toList());
    beforeCommit.run();
    return context.commit(change, new Outcome(counts, null));
  }

  /** An entry that only deletes its key would match any filter for NULL. */
  private static Expr hasValues(Layout layout) {
    return Layout.PUTS.or(Sql.any(layout.values(), Expr::isNotNull));
  }

  private static Column redactable(Table table, String name) {
    Column column = QueryFilter.column(table, name);
    if (table.definition().lists(table.definition().controlColumns(), name)) {
      throw Code.BAD_REQUEST.because(
          "The column %s identifies or orders rows, so it cannot be redacted. Leave it out, or erase the keys whole."
              .formatted(Problem.quote(column.name())));
    }
    return column;
  }

  private static List<Run.KeyChange> sample(Layout layout, Relation keys, String change) {
    return keys.orderBy(layout.keys()).limit(SAMPLE_SIZE).fetch(layout.keys()).stream()
        .map(row ->
            new Run.KeyChange(
                layout.keys().stream().map(key -> row.text(key).orElseThrow()).toList(), change))
        .toList();
  }
}
