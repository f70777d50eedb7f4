package io.zipper.warehouse.duckdb;

import static java.util.Objects.requireNonNull;

import io.zipper.history.Change;
import io.zipper.history.ChangeSets;
import io.zipper.history.Layout;
import io.zipper.history.Part;
import io.zipper.local.LocalSession;
import io.zipper.table.Table;
import io.zipper.table.TableName;
import io.zipper.warehouse.Reading;
import io.zipper.warehouse.Transaction;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Nobody else changes a writer's tables, so DuckDB's own transaction need only span the commit. */
final class DuckDbTransaction implements Transaction {

  private final LocalSession local;
  private final Catalog catalog;
  private final Tidying tidying;
  private final Map<TableName, Reading> tables = new HashMap<>();

  DuckDbTransaction(LocalSession local, Catalog catalog, Tidying tidying, List<Table> stored) {
    this.local = local;
    this.catalog = catalog;
    this.tidying = tidying;
    stored.forEach(table -> tables.put(table.name(), new DuckDbReading(local, table)));
  }

  @Override
  public Reading table(TableName name) {
    return requireNonNull(tables.get(name), "the table is not part of the transaction");
  }

  @Override
  public void commit(List<Change> changes) {
    local.commit(() -> {
      changes.forEach(this::apply);
      local.cancellation().seal();
    });
  }

  /** Makes the change, within a transaction of DuckDB that has begun. */
  void apply(Change planned) {
    Table before = table(planned.table().name()).table();
    Change change = ChangeSets.recordedIn(table(before.name()), planned);
    Layout stored = new Layout(before);
    Layout next = new Layout(change.table());
    Storage storage = new Storage(local, before.name());
    if (next.isStored()) {
      storage.reshape(stored, next, change.edits());
      boolean many =
          change.table().size().versions() - before.size().versions() > Sorting.ROW_GROUP_ROWS;
      change
          .edits()
          .forEach((part, edit) -> {
            long added = storage.edit(next, part, edit, many || edit.clears());
            if (part == Part.OPEN) {
              tidying.noteStates(change.table(), added);
            }
          });
    } else {
      storage.drop();
    }
    catalog.save(local, before, change.table());
    if (!stored.isStored() && next.isStored()) {
      new Sorting(local, next).markSorted();
    }
  }

  @Override
  public void close() {
    local.close();
  }
}
