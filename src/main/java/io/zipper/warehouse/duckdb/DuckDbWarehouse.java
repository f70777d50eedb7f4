package io.zipper.warehouse.duckdb;

import io.zipper.history.Layout;
import io.zipper.local.LocalEngine;
import io.zipper.local.LocalSession;
import io.zipper.problem.Code;
import io.zipper.sql.Cancellation;
import io.zipper.table.Table;
import io.zipper.table.TableName;
import io.zipper.warehouse.Migration;
import io.zipper.warehouse.Reading;
import io.zipper.warehouse.Transaction;
import io.zipper.warehouse.Warehouse;
import io.zipper.warehouse.WholeReading;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;

/** Keeps tables in the local engine's own database file. */
public final class DuckDbWarehouse implements Warehouse {
  private static final long QUICK_TO_COPY_BYTES = 1L << 30;
  private final LocalEngine localEngine;
  private final Catalog catalog = new Catalog();

  private final Tidying tidying = new Tidying();

  public DuckDbWarehouse(LocalEngine localEngine, Migration migration) {
    this.localEngine = localEngine;
    commit(local -> {
      if (catalog.prepare(local) < Layout.FORMAT) {
        migrate(local, migration);
      }
    });
  }

  /**
   * All tables change in the one transaction, so a kill leaves the file as its release wrote it.
   */
  private void migrate(LocalSession local, Migration migration) {
    List<Table> tables = catalog.migrate(local, migration);
    DuckDbTransaction transaction = new DuckDbTransaction(local, catalog, tidying, tables);
    tables.forEach(table -> transaction.apply(migration.rewrite(transaction.table(table.name()))));
  }

  @Override
  public String check() {
    return "DuckDB "
        + ask(local -> local.one("SELECT version() FROM zipper.format", row -> row.getString(1)));
  }

  @Override
  public List<TableName> names() {
    return ask(catalog::names);
  }

  @Override
  public Optional<Table> find(TableName name) {
    return ask(local -> catalog.find(local, name));
  }

  @Override
  public void create(Table table) {
    commit(local -> catalog.create(local, table));
  }

  @Override
  public void drop(TableName name) {
    commit(local -> {
      new Storage(local, name).drop();
      catalog.drop(local, name);
    });
  }

  @Override
  public Reading read(TableName name, Cancellation cancellation) {
    return open(
        cancellation,
        local -> {
          local.execute("BEGIN");
          return new DuckDbReading(local, get(local, name));
        });
  }

  @Override
  public WholeReading readAll(Cancellation cancellation) {
    return open(
        cancellation,
        local -> {
          local.execute("BEGIN");
          return new AllTables(local, catalog);
        });
  }

  private record AllTables(LocalSession local, Catalog catalog) implements WholeReading {
    @Override
    public List<TableName> names() {
      return catalog.names(local);
    }

    @Override
    public Reading table(TableName name) {
      return new DuckDbReading(local, catalog.find(local, name).orElseThrow(name::missing));
    }

    @Override
    public void close() {
      local.close();
    }
  }

  @Override
  public Transaction begin(List<TableName> names, Cancellation cancellation) {
    return open(
        cancellation,
        local ->
            new DuckDbTransaction(
                local, catalog, tidying, names.stream().map(name -> get(local, name)).toList()));
  }

  private Table get(LocalSession local, TableName name) {
    return catalog.find(local, name).orElseThrow(name::missing);
  }

  /** What takes over a new session, which is closed if that fails. */
  private <T> T open(Cancellation cancellation, Function<LocalSession, T> owner) {
    LocalSession local = localEngine.open(cancellation);
    try {
      return owner.apply(local);
    } catch (RuntimeException e) {
      local.close();
      throw e;
    }
  }

  @Override
  public boolean wastesSpace() {
    // Only a checkpoint turns dropped rows into free blocks.
    if (!localEngine.checkpoint()) {
      throw Code.BUSY.because("A commit is under way. Retry when it has ended.");
    }
    try (LocalSession local = localEngine.open(new Cancellation())) {
      return local.one(
          "SELECT free_blocks > total_blocks / 5 FROM pragma_database_size() WHERE database_name ="
              + " current_database()",
          row -> row.getBoolean(1));
    }
  }

  @Override
  public void compact(boolean urgent) {
    localEngine.compact(urgent);
  }

  @Override
  public Duration keepsDroppedRows() {
    return Duration.ZERO;
  }

  /** Writes wait while the file is copied, so a large one is copied seldom. */
  @Override
  public Duration erasureDelay() {
    return localEngine.bytes() < QUICK_TO_COPY_BYTES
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
      commit(local ->
          catalog
              .find(local, name)
              .map(Layout::new)
              .filter(Layout::isStored)
              .ifPresent(layout -> tidying.sortIfDue(layout.table(), new Sorting(local, layout))));
    }
    if (tidying.takeReload(localEngine.logBytes())) {
      localEngine.reload();
    }
  }

  private <T> T ask(Function<LocalSession, T> question) {
    try (LocalSession local = localEngine.open(new Cancellation())) {
      local.execute("BEGIN");
      return question.apply(local);
    }
  }

  private void commit(Consumer<LocalSession> work) {
    try (LocalSession local = localEngine.open(new Cancellation())) {
      local.commit(() -> work.accept(local));
    }
  }

  @Override
  public void close() {
    // The local engine owns the database, and closes it.
  }
}
