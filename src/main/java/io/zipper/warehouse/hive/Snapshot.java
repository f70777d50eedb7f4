package io.zipper.warehouse.hive;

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
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * One commit of a table on the cluster. It reads only that commit's partitions, which never change.
 *
 * <p>Each statement that joins or sorts is a cluster job of a second or more, whatever its size. So
 * a small table is fetched, which needs no job, and worked on by the local engine with the same
 * SQL.
 */
final class Snapshot implements Writing {
  private final HiveSession cluster;
  private final LocalSession local;
  private final Manifest manifest;
  private final boolean fetches;
  private final Transfer transfer;
  private final Function<Snapshot, Publisher> publisher;
  private final Map<List<Segment>, String> fetched = new HashMap<>();
  private Runnable beforeClose = () -> {};

  Snapshot(
      HiveSession cluster,
      LocalSession local,
      Manifest manifest,
      boolean fetches,
      @Nullable Staging staging,
      Function<Snapshot, Publisher> publisher) {
    this.cluster = cluster;
    this.local = local;
    local.expectColumns(manifest.table().columns().size());
    this.manifest = manifest;
    this.fetches = fetches;
    this.transfer = new Transfer(cluster, local, staging);
    this.publisher = publisher;
  }

  Snapshot closingWith(Runnable action) {
    beforeClose = action;
    return this;
  }

  Manifest manifest() {
    return manifest;
  }

  HiveSession cluster() {
    return cluster;
  }

  @Override
  public Table table() {
    return manifest.table();
  }

  @Override
  public Session session() {
    return fetches ? local : cluster;
  }

  @Override
  public LocalSession local() {
    return local;
  }

  @Override
  public String rows(Layout layout, Part part, DateRange filed) {
    return rows(
        layout,
        part,
        manifest.segments(part, filed),
        layout.within(layout.filedBy(part), filed, session().dialect()));
  }

  /** A relation of the rows in some segments that meet a condition. */
  String rows(Layout layout, Part part, List<Segment> segments, String condition) {
    Dialect sql = session().dialect();
    if (segments.isEmpty()) {
      return layout.nothing(part, sql);
    }
    Layout stored = new Layout(table());
    List<Field> fields = stored.fields(part);
    String query =
        "SELECT %s FROM %s WHERE %s"
            .formatted(
                manifest.reading(fields.stream().map(Field::name).toList()),
                new Names(table().name()).store(),
                Segment.anyOf(part, segments));
    String relation =
        fetches
            ? fetched.computeIfAbsent(
                segments,
                unused -> local.materialize("fetched", "FROM " + transfer.toLocal(query, fields)))
            : "(" + query + ")";
    return layout.present(stored, part, relation + " committed", condition, sql);
  }

  @Override
  public String toLocal(String query, List<Field> fields) {
    return fetches ? "(" + query + ")" : transfer.toLocal(query, fields);
  }

  @Override
  public String fromLocal(String relation, List<Field> fields) {
    return fetches ? relation : transfer.fromLocal(relation, fields, true);
  }

  /** A relation on the cluster with the rows of one in {@link #session}. It may be read once. */
  String toCluster(String relation, List<Field> fields) {
    return fetches ? transfer.fromLocal(relation, fields, false) : relation;
  }

  /**
   * An upper bound on the rows that the table has after the change, or none if that would take a
   * job.
   */
  long rowsAfter(Change change) {
    if (change.edits().isEmpty() || !fetches) {
      return change.edits().isEmpty() ? manifest.rowsAtMost() : Long.MAX_VALUE;
    }
    ToLongFunction<@Nullable String> count =
        query -> query == null ? 0 : local.count("(" + query + ")");
    return manifest.rowsAtMost()
        + change.edits().values().stream()
            .mapToLong(edit -> count.applyAsLong(edit.added()) - count.applyAsLong(edit.removed()))
            .sum();
  }

  @Override
  public boolean servesAsSource() {
    return true;
  }

  @Override
  public void publish(Change change) {
    publisher.apply(this).publish(change);
  }

  @Override
  public void close() {
    try (local;
        transfer;
        cluster) {
      beforeClose.run();
    }
  }
}
