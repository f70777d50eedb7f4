package io.zipper.warehouse;

import static io.zipper.sql.Sql.constant;
import static io.zipper.sql.SqlText.commas;

import io.zipper.history.Layout;
import io.zipper.history.ShownDates;
import io.zipper.history.Versions;
import io.zipper.problem.Code;
import io.zipper.sql.Dialect;
import io.zipper.sql.Expr;
import io.zipper.sql.Field;
import io.zipper.sql.Relation;
import io.zipper.sql.Rendering;
import io.zipper.table.ColumnType;
import io.zipper.table.Definition;
import io.zipper.table.TableName;
import java.util.List;

/** The three views that SQL users get for a table. */
public enum Views {
  ALL(""),
  CURRENT("_current"),
  RECENT("_recent");

  private final String suffix;

  Views(String suffix) {
    this.suffix = suffix;
  }

  public String nameFor(TableName table) {
    return table + suffix;
  }

  /** Refuses a new table whose views would take the name of another table's. */
  public static void checkFree(TableName name, List<TableName> existing) {
    for (TableName other : existing) {
      for (Views view : values()) {
        if (view.nameFor(other).equals(name.value()) || view.nameFor(name).equals(other.value())) {
          throw Code.DEFINITION_CONFLICT.because(
              "The tables '%s' and '%s' would share the name of a view. Choose another name."
                  .formatted(name, other));
        }
      }
    }
  }

  /** The view's query. It shows versions under the user's names, in the table's interval style. */
  public String query(Layout layout, Relation openStates, Relation closedStates) {

    Definition definition = layout.table().definition();
    Versions versions = new Versions(layout);
    Expr cutoff =
        constant(ColumnType.DATE, dialect -> dialect.daysAgo(definition.recent()))
            .cast(layout.grain().type());
    Relation rows =
        switch (this) {
          case ALL -> versions.all(openStates, closedStates);
          case CURRENT -> versions.open(openStates);
          case RECENT -> versions.all(openStates, closedStates).where(layout.till().gt(cutoff));
        };
    return shown(layout, rows);
  }

  /** A query of some versions, with the columns of a view. */
  public static String shown(Layout layout, Relation rows) {
    Dialect sql = rows.session().dialect();
    Definition definition = layout.table().definition();
    ShownDates dates = new ShownDates(layout);
    return rows.statement(query ->
        "SELECT %s, %s AS %s, %s AS %s FROM (%s) v"
            .formatted(
                commas(
                    layout.table().columns(),
                    column -> Field.of(column) + " AS " + sql.quote(column.name())),
                Rendering.byName(sql, dates.wall(layout.opened())),
                sql.quote(definition.startColumn()),
                Rendering.byName(sql, dates.end(layout.till())),
                sql.quote(definition.endColumn()),
                query));
  }
}
