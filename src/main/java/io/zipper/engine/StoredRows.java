package io.zipper.engine;

import io.zipper.sql.Field;
import io.zipper.table.BusinessDate;
import io.zipper.table.Table;
import io.zipper.warehouse.Change;
import io.zipper.warehouse.Layout;
import io.zipper.warehouse.Part;
import java.time.LocalDate;
import java.util.EnumMap;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;

/**
 * Turns relations of rows that go ({@code direction} -1) and come (1) into a warehouse's {@link
 * Change}.
 */
final class StoredRows {
  private final Scope scope;
  private final Tally tally;
  private final Map<Part, String> sources = new EnumMap<>(Part.class);

  StoredRows(Scope scope, Tally tally) {
    this.scope = scope;
    this.tally = tally;
  }

  /** A query for a relation's rows, as rows that come. */
  static String coming(String relation) {
    return directed(relation, 1);
  }

  /** A query for a relation's rows, as rows that go. */
  static String going(String relation) {
    return directed(relation, -1);
  }

  private static String directed(String relation, int direction) {
    return "SELECT r.*, %d AS direction FROM %s r".formatted(direction, relation);
  }

  StoredRows log(String entries) {
    return part(Part.LOG, entries, "TRUE");
  }

  StoredRows states(String states) {
    String open = "till = " + scope.date(BusinessDate.OPEN);
    tally.sum("keys", "CASE WHEN " + open + " AND NOT gone THEN direction ELSE 0 END", states);
    tally.sum("versions", "CASE WHEN closes AND NOT gone THEN direction ELSE 0 END", states);
    return part(Part.OPEN, states, open).part(Part.CLOSED, states, "NOT (" + open + ")");
  }

  private StoredRows part(Part part, String relation, String condition) {
    sources.put(part, " FROM " + relation + " r WHERE " + condition);
    tally.file("added to " + part, part, condition + " AND direction = 1", relation);
    tally.file("removed from " + part, part, condition + " AND direction = -1", relation);
    return this;
  }

  /** The change, once the tally has run. */
  Change change(Table table) {
    return new Change(table.with(scope.stored().size().plus(tally.size())), edits(false));
  }

  /** The change in which these rows take the place of all that their parts hold. */
  Change replacement(Table table) {
    return new Change(table.with(tally.size()), edits(true));
  }

  private Map<Part, Change.Edit> edits(boolean clears) {
    Map<Part, Change.Edit> edits = new EnumMap<>(Part.class);
    Layout layout = scope.layout();
    sources.forEach(
        (part, source) -> {
          NavigableSet<LocalDate> removed = tally.days("removed from " + part);
          NavigableSet<LocalDate> added = tally.days("added to " + part);
          NavigableSet<LocalDate> days = new TreeSet<>(removed);
          days.addAll(added);
          if (clears || !days.isEmpty()) {
            edits.put(
                part,
                new Change.Edit(
                    clears,
                    removed.isEmpty()
                        ? null
                        : "SELECT "
                            + Field.list(layout.identity(part))
                            + source
                            + " AND direction = -1",
                    null,
                    added.isEmpty()
                        ? null
                        : "SELECT "
                            + Field.list(layout.fields(part))
                            + source
                            + " AND direction = 1",
                    days));
          }
        });
    return edits;
  }
}
