package io.zipper.publish;

import io.zipper.local.DuckDbDialect;
import io.zipper.local.LocalEngine;
import io.zipper.local.LocalSession;
import io.zipper.local.Scratch;
import io.zipper.publish.target.Bookmark;
import io.zipper.publish.target.CopyConnection;
import io.zipper.publish.target.CopyName;
import io.zipper.publish.target.CopyState;
import io.zipper.publish.target.Shipment;
import io.zipper.source.jdbc.Databases;
import io.zipper.sql.Cancellation;
import io.zipper.table.Table;
import io.zipper.warehouse.Reading;
import io.zipper.warehouse.Warehouse;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/**
 * Brings a copy up to date, from whatever state it is in. Nothing of the warehouse is held while
 * the target is spoken to.
 */
@Component
class CopySync {
  private final Databases databases;
  private final Warehouse warehouse;
  private final LocalEngine localEngine;

  /** A table, and what its copy lacks of it, if anything. */
  private record Step(Table table, @Nullable Shipment shipment) {}

  CopySync(Databases databases, Warehouse warehouse, LocalEngine localEngine) {
    this.databases = databases;
    this.warehouse = warehouse;
    this.localEngine = localEngine;
  }

  /**
   * Returns the table as its copy now has it, unless it has ceased to be published under that name.
   *
   * @param alsoReading is given that same commit
   */
  Table run(CopyName name, Cancellation cancellation, Consumer<Reading> alsoReading) {
    // It goes round again only if another connection has moved the copy on meanwhile.
    while (true) {
      try (CopyConnection copy = new CopyConnection(databases, name, cancellation);
          Scratch scratch = localEngine.newScratch()) {
        // Before the table is read, so that the copy is never ahead of that reading.
        CopyState state = copy.inspect();
        Step step =
            localEngine
                .admission()
                .withMemory(
                    cancellation,
                    () -> {
                      try (Reading reading = warehouse.read(name.owner(), cancellation)) {
                        alsoReading.accept(reading);
                        return new Step(
                            reading.table(),
                            isDue(name, state, reading.table())
                                ? ship(reading, state, copy, scratch)
                                : null);
                      }
                    });
        if (step.shipment() == null || copy.apply(state, step.shipment())) {
          return step.table();
        }
      }
    }
  }

  /**
   * A table that was never loaded leaves an earlier copy alone, which may be all that is left of a
   * lost warehouse.
   */
  private static boolean isDue(CopyName name, CopyState state, Table table) {
    return CopyName.of(table).equals(Optional.of(name))
        && table.lastColumnId() > 0
        && !state.holds(CopyRows.bookmarkOf(table));
  }

  private static Shipment ship(
      Reading reading, CopyState state, CopyConnection copy, Scratch scratch) {
    Bookmark wanted = CopyRows.bookmarkOf(reading.table());
    long versions = reading.table().size().versions();
    Path rows = scratch.newFile("rows");
    if (wanted.equals(Bookmark.EMPTY)) {
      return new Shipment(wanted, rows, null, List.of(), versions);
    }
    CopyRows copyRows = new CopyRows(reading);
    Optional<CopyRows.Delta> delta =
        Optional.ofNullable(state.bookmark())
            .filter(held -> wanted.shape().follows(held.shape()))
            .flatMap(held -> copyRows.since(held.changeSet()));
    copy.export(delta.map(CopyRows.Delta::fresh).orElseGet(copyRows::all), rows);
    if (delta.isEmpty()) {
      return new Shipment(wanted, rows, null, CopyRows.sampleOf(copyRows.someOpen()), versions);
    }
    Path gone = scratch.newFile("ids");
    LocalSession local = reading.local();
    local.execute(
        "COPY (%s) TO %s (%s)"
            .formatted(delta.get().gone().query(), local.literal(gone), DuckDbDialect.PLAIN_LINES));
    return new Shipment(
        wanted, rows, gone, CopyRows.sampleOf(delta.get().gone(), delta.get().fresh()), versions);
  }
}
