package io.zipper.warehouse.duckdb;

import io.zipper.problem.Code;
import io.zipper.sql.Cancellation;
import io.zipper.table.Table;
import io.zipper.table.TableName;
import io.zipper.warehouse.Layout;
import io.zipper.warehouse.Reading;
import io.zipper.warehouse.Warehouse;
import io.zipper.warehouse.Writing;
import io.zipper.workbench.Bench;
import io.zipper.workbench.Workbench;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;

/** Keeps tables in the workbench's own database file. */
public final class DuckDbWarehouse implements Warehouse {
  private static final long QUICK_TO_COPY_BYTES = 1L << 30;
  private final Workbench workbench;
  private final Catalog catalog = new Catalog();

  private final Tidying tidying = new Tidying();

  public DuckDbWarehouse(Workbench workbench) {
    this.workbench = workbench;

    commit(catalog::prepare);
  }

  @Override
  public String check() {
    return "DuckDB "
        + ask(bench -> bench.one("SELECT version() FROM zipper.format", row -> row.getString(1)));
  }

  @Override
  public List<TableName> names() {
    return ask(catalog::names);
  }

  @Override
  public Optional<Table> find(TableName name) {
    return ask(bench -> catalog.find(bench, name));
  }

  @Override
  public void create(Table table) {
    commit(bench -> catalog.create(bench, table));
  }

  @Override
  public void drop(TableName name) {
    commit(
        bench -> {
          new Storage(bench, name).drop();
          catalog.drop(bench, name);
        });
  }

  @Override
  public Reading read(TableName name, Cancellation cancellation) {
    return open(name, cancellation, true);
  }

  @Override
  public Writing write(TableName name, Cancellation cancellation) {
    // Nobody else changes a writer's table, so its transaction need only begin when it publishes.
    return open(name, cancellation, false);
  }

  private Transaction open(TableName name, Cancellation cancellation, boolean isolated) {
    Bench bench = workbench.open(cancellation);
    try {
      if (isolated) {
        bench.execute("BEGIN");
      }
      Table table = catalog.find(bench, name).orElseThrow(name::missing);
      bench.expectColumns(table.columns().size());
      return new Transaction(bench, catalog, table, tidying);
    } catch (RuntimeException e) {
      bench.close();
      throw e;
    }
  }

  @Override
  public boolean wastesSpace() {
    // Only a checkpoint turns dropped rows into free blocks.
    if (!workbench.checkpoint()) {
      throw Code.BUSY.because("A commit is under way. Retry when it has ended.");
    }
    try (Bench bench = workbench.open(new Cancellation())) {
      return bench.one(
          "SELECT free_blocks > total_blocks / 5 FROM pragma_database_size() WHERE database_name ="
              + " current_database()",
          row -> row.getBoolean(1));
    }
  }

  @Override
  public void compact(boolean urgent) {
    workbench.compact(urgent);
  }

  @Override
  public Duration keepsDroppedRows() {
    return Duration.ZERO;
  }

  /** Writes wait while the file is copied, so a large one is copied seldom. */
  @Override
  public Duration erasureDelay() {
    return workbench.bytes() < QUICK_TO_COPY_BYTES
        ? Duration.ofSeconds(10)
        : Duration.ofMinutes(30);
  }

  @Override
  public void fence(TableName name) {
    // A commit here ends with the process that made it.
  }

  @Override
  public void tidy(TableName name, Cancellation cancellation) {
    if (tidying.mayBeDue(name)) {
      commit(
          bench ->
              catalog
                  .find(bench, name)
                  .map(Layout::new)
                  .filter(Layout::isStored)
                  .ifPresent(
                      layout -> tidying.sortIfDue(layout.table(), new Sorting(bench, layout))));
    }
    if (tidying.takeReload(workbench.logBytes())) {
      workbench.reload();
    }
  }

  private <T> T ask(Function<Bench, T> question) {
    try (Bench bench = workbench.open(new Cancellation())) {
      bench.execute("BEGIN");
      return question.apply(bench);
    }
  }

  private void commit(Consumer<Bench> work) {
    try (Bench bench = workbench.open(new Cancellation())) {
      bench.commit(() -> work.accept(bench));
    }
  }

  @Override
  public void close() {
    // The workbench owns the database, and closes it.
  }
}
