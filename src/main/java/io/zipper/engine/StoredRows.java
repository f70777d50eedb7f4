package io.zipper.engine;

import io.zipper.sql.Field;
import io.zipper.table.BusinessDate;
import io.zipper.table.Table;
import io.zipper.warehouse.Change;
import io.zipper.warehouse.Part;
import java.util.EnumMap;
import java.util.Map;

/**
 * Turns relations of rows that go ({@code direction} -1) and come (1) into a warehouse's {@link
 * Change}.
 */
final class StoredRows {
  private final Scope scope;
  private final Tally tally;
  private final Map<Part, String> relations = new EnumMap<>(Part.class);

  StoredRows(Scope scope, Tally tally) {
    this.scope = scope;
    this.tally = tally;
  }

  StoredRows log(String entries) {
    return part(Part.LOG, entries);
  }

  StoredRows states(String states) {
    String open = scope.date(BusinessDate.OPEN);
    tally.size(states);
    return part(Part.OPEN, "(SELECT * FROM " + states + " s WHERE till = " + open + ")")
        .part(Part.CLOSED, "(SELECT * FROM " + states + " s WHERE till < " + open + ")");
  }

  private StoredRows part(Part part, String relation) {
    relations.put(part, relation);
    tally.file(part, relation);
    tally.count(
        "CASE WHEN direction = 1 THEN 'added to " + part + "' ELSE 'removed from " + part + "' END",
        relation);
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
    relations.forEach(
        (part, relation) -> {
          String rows =
              "SELECT "
                  + Field.list(scope.layout().fields(part))
                  + " FROM "
                  + relation
                  + " r WHERE direction = ";
          if (clears || !tally.days(part).isEmpty()) {
            edits.put(
                part,
                new Change.Edit(
                    clears,
                    tally.total("removed from " + part) > 0 ? rows + "-1" : null,
                    tally.total("added to " + part) > 0 ? rows + "1" : null,
                    tally.days(part)));
          }
        });
    return edits;
  }
}
