package io.zipper.warehouse.duckdb;

import io.zipper.history.Layout;
import io.zipper.history.Part;
import io.zipper.local.LocalSession;
import io.zipper.sql.Relation;
import io.zipper.sql.Session;
import io.zipper.table.DateRange;
import io.zipper.table.Table;
import io.zipper.warehouse.Reading;

/** A table in the local engine's own database, so no row has to move between the two. */
final class DuckDbReading implements Reading {

  private final LocalSession local;
  private final Layout stored;

  DuckDbReading(LocalSession local, Table table) {
    this.local = local;
    this.stored = new Layout(table);
    local.expectColumns(table.columns().size());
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
  public Relation rows(Layout layout, Part part, DateRange filed) {
    return stored.parts().contains(part)
        ? layout.present(stored, part, new Storage(local, table().name()).rows(stored, part), filed)
        : Relation.empty(local, layout.fields(part));
  }

  @Override
  public Relation toLocal(Relation rows) {
    return rows;
  }

  @Override
  public Relation toWarehouse(Relation rows) {
    return rows;
  }

  @Override
  public boolean servesAsSource() {
    return false;
  }

  @Override
  public void close() {
    local.close();
  }
}
