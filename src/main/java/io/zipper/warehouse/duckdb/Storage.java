package io.zipper.warehouse.duckdb;

import static io.zipper.sql.Sql.commas;

import io.zipper.local.LocalSession;
import io.zipper.sql.Dialect;
import io.zipper.sql.Field;
import io.zipper.table.ColumnType;
import io.zipper.table.Grain;
import io.zipper.table.TableName;
import io.zipper.warehouse.Change;
import io.zipper.warehouse.Layout;
import io.zipper.warehouse.Part;
import io.zipper.warehouse.Views;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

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

  /** Gives the tables and views the next layout. */
  void reshape(Layout stored, Layout next, Map<Part, Change.Edit> edits) {
    boolean reshaped = false;
    for (Part part : Part.values()) {
      if (!stored.isStored() || (edits.containsKey(part) && edits.get(part).clears())) {
        create(next, part);
      } else if (!stored.fields(part).equals(next.fields(part))) {
        alter(part, stored.fields(part), next.fields(part));
      } else {
        continue;
      }
      reshaped = true;
    }
    if (reshaped || !stored.table().definition().equals(next.table().definition())) {
      for (Views view : Views.values()) {
        local.execute(
            "CREATE OR REPLACE VIEW %s AS %s"
                .formatted(
                    viewName(view), view.query(next, name(Part.OPEN), name(Part.CLOSED), sql)));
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
          case LOG -> List.of();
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
    insert(layout, part, "SELECT " + Field.list(layout.fields(part)) + " FROM zipper." + old, true);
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
              .formatted(
                  name(part), edit.removed(), matching(layout, part, edit, layout.identity(part))));
    }
    if (edit.overtaken() != null) {
      local.execute(
          "UPDATE %s t SET live = FALSE FROM (%s) r WHERE t.live AND %s"
              .formatted(
                  name(part), edit.overtaken(), matching(layout, part, edit, layout.slot())));
    }
    return edit.added() == null
        ? 0
        : insert(layout, part, edit.added(), sorted && part != Part.LOG);
  }

  /** The condition that a stored row matches an edit's. Its dates let DuckDB skip all others. */
  private String matching(Layout layout, Part part, Change.Edit edit, List<Field> fields) {
    if (part == Part.OPEN) {
      return Field.match("t", "r", fields);
    }
    Field date = layout.filedBy(part);
    // A join on the key alone is one that DuckDB can push into its scan.
    boolean oneDate = layout.grain() == Grain.DAY && edit.days().size() == 1;
    return Field.match(
            "t", "r", fields.stream().filter(field -> !oneDate || !field.equals(date)).toList())
        + " AND "
        + layout.within(date.prefixed("t."), edit.range(), sql);
  }

  /** Adds rows. If they are sorted, reads of a few keys can skip most of their row groups. */
  long insert(Layout layout, Part part, String query, boolean sorted) {
    String fields = Field.list(layout.fields(part));
    String rows =
        sorted
            ? "FROM (%s) added (%s) ORDER BY %s".formatted(query, fields, Field.list(layout.keys()))
            : query;
    return local.update("INSERT INTO %s (%s) %s".formatted(name(part), fields, rows));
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
