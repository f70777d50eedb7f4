package io.zipper.warehouse.hive;

import io.zipper.workbench.Bench;
import io.zipper.warehouse.Change;
import io.zipper.table.DateRange;
import io.zipper.sql.Field;
import io.zipper.warehouse.Layout;
import java.util.List;
import io.zipper.warehouse.Part;
import io.zipper.sql.Session;
import io.zipper.table.Table;
import io.zipper.warehouse.Writing;
/** One commit of a table on the cluster. It reads only that commit's partitions, which never change. */
final class Snapshot implements Writing {
  private final HiveSession session;
  private final Bench bench;
  private final Manifest manifest;
  private final Transfer transfer;
  private final Publisher publisher;

  Snapshot(HiveSession session, Bench bench, Manifest manifest, Transfer transfer, Publisher publisher) {
    this.session = session;
    this.bench = bench;
    this.manifest = manifest;
    this.transfer = transfer;
    this.publisher = publisher;
  }

  @Override
  public Table table() {
    return manifest.table();
  }

  @Override
  public Session session() {
    return session;
  }

  @Override
  public Bench bench() {
    return bench;
  }

  @Override
  public String rows(Layout layout, Part part, DateRange filed) {
    return rows(manifest, layout, part, manifest.segments(part, filed), layout.within(layout.filedBy(part), filed, session.dialect()));
  }

  /** A relation of the rows in some of a commit's segments that meet a condition. */
  static String rows(Manifest manifest, Layout layout, Part part, List<Segment> segments, String condition) {
    Layout stored = new Layout(manifest.table());
    if (segments.isEmpty()) {
      return layout.nothing(part, HiveDialect.INSTANCE);
    }
    String relation =
        "(SELECT %s FROM %s WHERE %s) committed"
            .formatted(
                manifest.reading(stored.fields(part).stream().map(Field::name).toList()),
                new Names(manifest.table().name()).store(),
                Segment.anyOf(part, segments));
    return layout.present(stored, part, relation, condition, HiveDialect.INSTANCE);
  }

  @Override
  public String toBench(String query, List<Field> fields) {
    return transfer.toBench(query, fields);
  }

  @Override
  public String fromBench(String relation, List<Field> fields) {
    return transfer.fromBench(relation, fields);
  }

  @Override
  public boolean servesAsSource() {
    return true;
  }

  @Override
  public void publish(Change change) {
    publisher.publish(change);
  }

  @Override
  public void close() {
    try (bench; transfer) {
      session.close();
    }
  }
}
