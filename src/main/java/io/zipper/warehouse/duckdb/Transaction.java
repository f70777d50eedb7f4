package io.zipper.warehouse.duckdb;

import io.zipper.local.LocalSession;
import io.zipper.sql.Dialect;
import io.zipper.sql.Field;
import io.zipper.sql.Session;
import io.zipper.table.DateRange;
import io.zipper.table.Table;
import io.zipper.warehouse.Change;
import io.zipper.warehouse.Layout;
import io.zipper.warehouse.Part;
import io.zipper.warehouse.Writing;
import java.util.List;

/**
 * One DuckDB transaction on a table. The local engine and the warehouse are the same connection.
 */
final class Transaction implements Writing {
  private final LocalSession local;
  private final Catalog catalog;
  private final Layout stored;
  private final Storage storage;
  private final Tidying tidying;

  Transaction(LocalSession local, Catalog catalog, Table table, Tidying tidying) {
    this.tidying = tidying;
    this.local = local;
    this.catalog = catalog;
    this.stored = new Layout(table);
    this.storage = new Storage(local, table.name());
  }

  @Override
  public Table table() {
    return stored.table();
  }

  @Override
  public Session session() {
    return local;
  }

  @Override
  public LocalSession local() {
    return local;
  }

  @Override
  public String rows(Layout layout, Part part, DateRange filed) {
    Dialect sql = local.dialect();
    return stored.isStored()
        ? layout.present(
            stored, part, storage.name(part), layout.within(layout.filedBy(part), filed, sql), sql)
        : layout.nothing(part, sql);
  }

  @Override
  public String rowsByName(Layout layout, Part part, DateRange filed) {
    if (!stored.isStored() || !layout.fields(part).equals(stored.fields(part))) {
      return rows(layout, part, filed);
    }
    return filed.equals(DateRange.ALL)
        ? storage.name(part)
        : "(FROM %s WHERE %s)"
            .formatted(
                storage.name(part), layout.within(layout.filedBy(part), filed, local.dialect()));
  }

  @Override
  public String toLocal(String query, List<Field> fields) {
    return "(" + query + ")";
  }

  @Override
  public String fromLocal(String relation, List<Field> fields) {
    return relation;
  }

  @Override
  public boolean servesAsSource() {
    return false;
  }

  @Override
  public void publish(Change change) {
    local.commit(() -> apply(change));
  }

  private void apply(Change change) {
    Layout next = new Layout(change.table());
    if (next.isStored()) {
      storage.reshape(stored, next, change.edits());
      boolean many =
          change.table().size().versions() - table().size().versions() > Sorting.ROW_GROUP_ROWS;
      change
          .edits()
          .forEach(
              (part, edit) -> {
                long added = storage.edit(next, part, edit, many || edit.clears());
                if (part == Part.OPEN) {
                  tidying.noteStates(change.table(), added);
                }
              });
    } else {
      storage.drop();
    }
    catalog.save(local, table(), change.table());
    if (!stored.isStored() && next.isStored()) {
      new Sorting(local, next).markSorted();
    }
    local.cancellation().seal();
  }

  @Override
  public void close() {
    local.close();
  }
}
