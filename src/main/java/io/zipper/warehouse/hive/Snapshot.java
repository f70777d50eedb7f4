package io.zipper.warehouse.hive;

import io.zipper.history.Layout;
import io.zipper.history.Part;
import io.zipper.local.LocalSession;
import io.zipper.sql.Field;
import io.zipper.sql.Relation;
import io.zipper.sql.Session;
import io.zipper.table.DateRange;
import io.zipper.table.Table;
import io.zipper.warehouse.Reading;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * One commit of a table on the cluster. It reads only that commit's partitions, which never change.
 *
 * <p>Each statement that joins or sorts is a cluster job of a second or more, whatever its size. So
 * a small table is fetched, which needs no job, and worked on by the local engine with the same
 * SQL.
 */
final class Snapshot implements Reading {

  private final Transfer transfer;
  private final Manifest manifest;
  private final boolean fetches;
  private final Runnable onClose;
  private final Map<List<Segment>, Relation> fetched = new HashMap<>();

  Snapshot(Transfer transfer, Manifest manifest, boolean fetches, Runnable onClose) {
    this.transfer = transfer;
    this.manifest = manifest;
    this.fetches = fetches;
    this.onClose = onClose;
    transfer.local().expectColumns(manifest.table().columns().size());
    transfer.cluster().refresh(manifest.names().store());
  }

  Manifest manifest() {
    return manifest;
  }

  @Override
  public Table table() {
    return manifest.table();
  }

  @Override
  public Session session() {
    return fetches ? transfer.local() : transfer.cluster();
  }

  @Override
  public LocalSession local() {
    return transfer.local();
  }

  @Override
  public Relation rows(Layout layout, Part part, DateRange filed) {
    return rows(layout, part, manifest.segments(part, filed), filed);
  }

  /** The rows of some segments that are filed under these dates. */
  Relation rows(Layout layout, Part part, List<Segment> segments, DateRange filed) {
    if (segments.isEmpty()) {
      return Relation.empty(session(), layout.fields(part));
    }
    Layout stored = new Layout(table());
    List<Field> fields = stored.fields(part);
    String query =
        "(SELECT %s FROM %s WHERE %s)"
            .formatted(
                manifest.reading(fields.stream().map(Field::name).toList()),
                manifest.names().store(),
                Segment.anyOf(part, segments));
    Relation rows = Relation.of(transfer.cluster(), part.toString(), query, fields);
    if (fetches) {
      return layout.present(
          stored,
          part,
          fetched.computeIfAbsent(segments, _ -> toLocal(rows).materialize("fetched")),
          filed);
    }
    return layout.present(stored, part, rows, filed);
  }

  @Override
  public Relation toLocal(Relation rows) {
    return transfer.toLocal(rows);
  }

  @Override
  public Relation toWarehouse(Relation rows) {
    return fetches ? rows : transfer.toCluster(rows, true);
  }

  @Override
  public boolean servesAsSource() {
    return true;
  }

  @Override
  public void close() {
    onClose.run();
  }
}
