package io.zipper.warehouse;

import static io.zipper.sql.Sql.fill;

import io.zipper.problem.Code;
import io.zipper.sql.Dialect;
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

  /** The view's query, over relations with the open and the closed states. */
  public String query(Layout layout, String open, String closed, Dialect sql) {
    Versions versions = new Versions(layout, sql);
    String cutoff =
        sql.cast(sql.daysAgo(layout.table().definition().recent()), layout.grain().type());
    return fill(
        "SELECT {columns} FROM ({versions}) v{recent}",
        "columns",
        versions.shown(),
        "versions",
        this == CURRENT ? versions.open(open) : versions.all(open, closed),
        "recent",
        this == RECENT ? " WHERE till > " + cutoff : "");
  }
}
