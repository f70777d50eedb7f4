package io.zipper.publish;

import io.zipper.history.Keys;
import io.zipper.history.Layout;
import io.zipper.history.plan.Difference;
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
import io.zipper.sql.Relation;
import io.zipper.table.Table;
import io.zipper.warehouse.Reading;
import io.zipper.warehouse.Warehouse;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Brings a copy up to date, from whatever state it is in, and compares it with its table. */
@Component
class CopySync {
  private final Databases databases;
  private final Warehouse warehouse;
  private final LocalEngine localEngine;

  /** Does work on a table's latest commit. */
  private interface Reader {
    Step read(Function<Reading, Step> work);
  }

  /** A table, and what its copy lacks of it, if anything. */
  private record Step(Table table, @Nullable Shipment shipment) {}

  CopySync(Databases databases, Warehouse warehouse, LocalEngine localEngine) {
    this.databases = databases;
    this.warehouse = warehouse;
    this.localEngine = localEngine;
  }

  /**
   * Returns the table as its copy now has it, unless it has ceased to be published under that name.
   */
  Table run(CopyName name, Cancellation cancellation) {
    return run(
        name,
        cancellation,
        work ->
            localEngine
                .admission()
                .withMemory(
                    cancellation,
                    () -> {
                      try (Reading reading = warehouse.read(name.owner(), cancellation)) {
                        return work.apply(reading);
                      }
                    }));
  }

  private Table run(CopyName name, Cancellation cancellation, Reader reader) {
    // It goes round again only if another connection has moved the copy on meanwhile.
    while (true) {
      try (CopyConnection copy = new CopyConnection(databases, name, cancellation);
          Scratch scratch = localEngine.newScratch()) {
        // Before the table is read, so that the copy is never ahead of that reading.
        CopyState state = copy.inspect();
        Step step =
            reader.read(reading ->
                new Step(
                    reading.table(),
                    isDue(name, state, reading.table())
                        ? ship(reading, state, copy, scratch)
                        : null));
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
      return new Shipment(wanted, rows, null, versions);
    }
    CopyRows copyRows = new CopyRows(reading);
    Optional<CopyRows.Delta> delta =
        Optional.ofNullable(state.bookmark())
            .filter(held -> wanted.shape().follows(held.shape()))
            .flatMap(held -> copyRows.since(held.changeSet()));
    copy.export(delta.map(CopyRows.Delta::fresh).orElseGet(copyRows::all), rows);
    if (delta.isEmpty()) {
      return new Shipment(wanted, rows, null, versions);
    }
    Path stale = scratch.newFile("ids");
    LocalSession local = reading.local();
    local.execute(
        "COPY (%s) TO %s (%s)"
            .formatted(
                delta.get().stale().query(), local.literal(stale), DuckDbDialect.PLAIN_LINES));
    return new Shipment(wanted, rows, stale, versions);
  }

  /**
   * Some keys whose rows differ in the copy, once that is current. It is then marked for
   * rebuilding. The caller holds the table.
   */
  Optional<String> differingKeys(CopyName name, Reading reading) {
    Cancellation cancellation = reading.local().cancellation();
    Table table = run(name, cancellation, work -> work.apply(reading));
    Layout layout = new Layout(table);
    if (!layout.isStored()) {
      return Optional.empty();
    }
    try (CopyConnection copy = new CopyConnection(databases, name, cancellation)) {
      Relation held =
          copy.read(CopyRows.bookmarkOf(table).shape(), table.size().versions(), reading.local());
      Optional<String> keys =
          Keys.sample(layout, Difference.between(new CopyRows(reading).all(), held, List.of()));
      if (keys.isPresent()) {
        copy.distrust();
      }
      return keys;
    }
  }
}
