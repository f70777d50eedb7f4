package io.zipper.warehouse.duckdb;

import static io.zipper.sql.Sql.TRUE;
import static io.zipper.sql.SqlText.allOf;
import static io.zipper.sql.SqlText.commas;

import io.zipper.history.Change;
import io.zipper.history.Layout;
import io.zipper.history.Part;
import io.zipper.local.LocalSession;
import io.zipper.sql.Dialect;
import io.zipper.sql.Expr;
import io.zipper.sql.Field;
import io.zipper.sql.Relation;
import io.zipper.sql.Rendering;
import io.zipper.table.ColumnType;
import io.zipper.table.Grain;
import io.zipper.table.TableName;
import io.zipper.warehouse.Views;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** The DuckDB tables and views of one zipper table. */
final class Storage {
  private final LocalSession local;
  private final Dialect sql;
  private final TableName table;

  Storage(LocalSession local, TableName table) {
    this.local = local;
    this.sql = local.dialect();
    this.table = table;
  }

  String name(Part part) {
    return "zipper." + table + "__" + part;
  }

  Relation rows(Layout layout, Part part) {
    return Relation.of(local, part.toString(), name(part), layout.fields(part));
  }

  /** Gives the tables and views the next layout. */
  void reshape(Layout stored, Layout next, Map<Part, Change.Edit> edits) {
    boolean reshaped = false;
    for (Part part : Part.values()) {
      boolean had = stored.parts().contains(part);
      if (!next.parts().contains(part)) {
        if (had) {
          local.execute("DROP TABLE " + name(part));
        }
      } else if (!had || (edits.containsKey(part) && edits.get(part).clears())) {
        create(next, part);
        reshaped = true;
      } else if (!stored.fields(part).equals(next.fields(part))) {
        alter(part, stored.fields(part), next.fields(part));
        reshaped = true;
      }
    }
    if (reshaped || !stored.table().definition().equals(next.table().definition())) {
      for (Views view : Views.values()) {
        local.execute(
            "CREATE OR REPLACE VIEW %s AS %s"
                .formatted(
                    viewName(view),
                    view.query(next, rows(next, Part.OPEN), rows(next, Part.CLOSED))));
      }
    }
  }

  /**
   * Every load scans the open states, and unpacking their values would be half of its time. Plain
   * keys fill several blocks of a row group, of which a search for one key reads only one.
   */
  private void create(Layout layout, Part part) {
    List<Field> plain =
        switch (part) {
          case OPEN -> Field.concat(layout.keys(), layout.values());
          case CLOSED -> layout.keys();
          case LOG, CHANGED -> List.of();
        };
    String columns =
        commas(
            layout.fields(part),
            field ->
                field
                    + " "
                    + sql.type(field.type())
                    + (plain.contains(field) ? " USING COMPRESSION uncompressed" : ""));
    local.execute("CREATE OR REPLACE TABLE " + name(part) + " (" + columns + ")");
  }

  /** Writes all of a part's rows anew, in order. */
  void rewrite(Layout layout, Part part) {
    // No table's own name ends this way.
    String old = table + "__" + part + "_old";
    local.execute("ALTER TABLE " + name(part) + " RENAME TO " + old);
    create(layout, part);
    insert(
        layout, part, Relation.of(local, "unsorted", "zipper." + old, layout.fields(part)), true);
    local.execute("DROP TABLE zipper." + old);
  }

  private void alter(Part part, List<Field> before, List<Field> after) {
    Map<String, ColumnType> left = new LinkedHashMap<>();
    before.forEach(field -> left.put(field.name(), field.type()));
    String alter = "ALTER TABLE " + name(part);
    for (Field field : after) {
      ColumnType old = left.remove(field.name());
      String type = sql.type(field.type());
      if (old == null) {
        local.execute(alter + " ADD COLUMN " + field + " " + type);
      } else if (!old.equals(field.type())) {
        local.execute(
            alter
                + " ALTER "
                + field
                + " TYPE "
                + type
                + " USING "
                + sql.widen(field.name(), old, field.type()));
      }
    }
    left.keySet().forEach(name -> local.execute(alter + " DROP COLUMN " + name));
  }

  /** Makes the edit, and returns the number of rows that it added. */
  long edit(Layout layout, Part part, Change.Edit edit, boolean sorted) {
    if (edit.removed() != null) {
      local.execute(
          "DELETE FROM %s t USING (%s) r WHERE %s"
              .formatted(name(part), edit.removed().query(), matching(layout, part, edit)));
    }
    if (edit.relabelled() != null) {
      local.execute(
          "UPDATE %s t SET live = r.live FROM (%s) r WHERE %s"
              .formatted(name(part), edit.relabelled().query(), matching(layout, part, edit)));
    }
    return edit.added() == null
        ? 0
        : insert(layout, part, edit.added(), sorted && part != Part.LOG);
  }

  /** The condition that a stored row is an edit's. Its dates let DuckDB skip all others. */
  private String matching(Layout layout, Part part, Change.Edit edit) {
    Function<Field, String> equal = field -> "t." + field + " = r." + field;
    List<Field> rest =
        layout.identity(part).stream().filter(field -> !layout.keys().contains(field)).toList();
    Expr filed = layout.filedBy(part).map(date -> layout.within(date, edit.range())).orElse(TRUE);
    // A join on the key alone is one that DuckDB can push into its scan, so the rest is kept out of
    // it.
    boolean oneDay = edit.days().size() == 1 && layout.grain() == Grain.DAY;
    return "%s AND %s%s AND %s"
        .formatted(
            allOf(layout.keys(), equal),
            allOf(rest, equal),
            oneDay ? " IS TRUE" : "",
            filed.render(new Rendering(sql, field -> "t." + field)));
  }

  /** Adds rows. If they are sorted, reads of a few keys can skip most of their row groups. */
  long insert(Layout layout, Part part, Relation rows, boolean sorted) {
    Relation added = rows.select(layout.fields(part));
    return local.update(
        "INSERT INTO %s (%s) %s"
            .formatted(
                name(part),
                Field.list(added.fields()),
                (sorted ? added.orderBy(layout.keys()) : added).query()));
  }

  void drop() {
    for (Views view : Views.values()) {
      local.execute("DROP VIEW IF EXISTS " + viewName(view));
    }
    for (Part part : Part.values()) {
      local.execute("DROP TABLE IF EXISTS " + name(part));
    }
  }

  private String viewName(Views view) {
    return "main." + sql.quote(view.nameFor(table));
  }
}
