package io.zipper.warehouse.hive;

import io.zipper.local.LocalEngine;
import io.zipper.problem.Code;
import io.zipper.settings.Settings;
import io.zipper.sql.Cancellation;
import io.zipper.table.Definition;
import io.zipper.table.Table;
import io.zipper.table.TableName;
import io.zipper.warehouse.Layout;
import io.zipper.warehouse.Reading;
import io.zipper.warehouse.Views;
import io.zipper.warehouse.Warehouse;
import io.zipper.warehouse.Writing;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Keeps tables on HiveServer2 or Spark Thrift Server, in plain ORC. */
public final class HiveWarehouse implements Warehouse {
  // A sweep is half a dozen statements, which a burst of small loads need not pay each time.
  private static final Duration BETWEEN_SWEEPS = Duration.ofMinutes(1);

  private final Map<TableName, Instant> swept = new ConcurrentHashMap<>();
  private final Connections connections;
  private final Manifests manifests = new Manifests();

  private final LocalEngine localEngine;
  private final @Nullable Staging staging;
  private final Duration keepSuperseded;
  private final long fetchBelow;

  public HiveWarehouse(Settings.Cluster cluster, LocalEngine localEngine) {
    this.connections = new Connections(cluster);
    this.localEngine = localEngine;
    this.staging = cluster.staging() == null ? null : new Staging(cluster.staging());
    this.keepSuperseded = cluster.keepSuperseded();
    this.fetchBelow = cluster.fetchBelow();
  }

  @Override
  public String check() {
    try (HiveSession session = open()) {
      return session.server() == Server.SPARK ? "Spark" : "Hive";
    }
  }

  @Override
  public List<TableName> names() {
    try (HiveSession session = open()) {
      return session.tables().stream()
          .flatMap(object -> Names.tableOf(object).stream())
          .sorted()
          .toList();
    }
  }

  @Override
  public Optional<Table> find(TableName name) {
    try (HiveSession session = open()) {
      return manifests.committed(session, new Names(name)).map(Manifest::table);
    }
  }

  @Override
  public void create(Table table) {
    Names names = new Names(table.name());
    Manifest first = Manifest.first(table);
    try (HiveSession session = open()) {
      Set<String> existing = session.tables();
      for (Views view : Views.values()) {
        if (existing.contains(view.nameFor(table.name()))) {
          throw Code.DEFINITION_CONFLICT.because(
              "The warehouse already has a table or view '%s', which Zipper would have to replace. Choose another name."
                  .formatted(view.nameFor(table.name())));
        }
      }
      new Sweeper(session, names, staging).claimsBelow(Long.MAX_VALUE);
      // A store without a commit view is what a crash in creating or dropping left.
      if (existing.contains(names.store()) && !existing.contains(names.commit())) {
        session.execute("DROP TABLE " + names.store());
      }
      session.execute(
          session
              .server()
              .createTable(
                  names.store()
                      + " ("
                      + Manifest.column(Layout.OP)
                      + " INT) PARTITIONED BY (part STRING, segment STRING)"));
      manifests.stage(session, names, first);
      session.execute(
          "CREATE VIEW " + names.commit() + " AS " + Manifests.commitQuery(names, first));
    }
  }

  @Override
  public void drop(TableName name) {
    Names names = new Names(name);
    try (HiveSession session = open()) {
      for (Views view : Views.values()) {
        session.execute("DROP VIEW IF EXISTS " + session.dialect().quote(view.nameFor(name)));
      }
      session.execute("DROP VIEW IF EXISTS " + names.commit());
      session.execute("DROP TABLE IF EXISTS " + names.store());
      Sweeper sweeper = new Sweeper(session, names, staging);
      sweeper.claimsBelow(Long.MAX_VALUE);
      sweeper.leftovers();
    }
  }

  @Override
  public Reading read(TableName name, Cancellation cancellation) {
    Instant start = Instant.now();
    HiveSession session =
        connections.open(cancellation, new Names(name).reading(LocalDate.now(ZoneOffset.UTC)));
    Manifest manifest = manifest(session, name);
    return snapshot(session, manifest, true)
        .closingWith(
            () -> {
              // A dropped partition reads as empty, so a query that may have met one must not
              // answer.
              if (Instant.now().isAfter(start.plus(keepSuperseded))
                  && !manifests
                      .committedId(session, new Names(name))
                      .equals(Optional.of(manifest.id()))) {
                throw Code.TIMED_OUT.because(
                    "The query outlasted the rows that it began on. Retry it, or raise"
                        + " zipper.warehouse.keep-superseded.");
              }
            });
  }

  @Override
  public Writing write(TableName name, Cancellation cancellation) {
    String prefix = new Names(name).writing();
    HiveSession session = connections.open(cancellation, prefix);
    Manifest manifest = manifest(session, name);
    Definition.Source source = manifest.table().definition().source();
    boolean readsCluster = source != null && source.connection().equals(OWN_CONNECTION);
    // A Spark session remembers the files of every table it has read, and a query may name any.
    if (readsCluster && session.server() == Server.SPARK) {
      session.close();
      session = connections.openNew(cancellation, prefix);
    }
    return snapshot(session, manifest, !readsCluster);
  }

  /** The table's commit. If there is none, the session is closed. */
  private Manifest manifest(HiveSession session, TableName name) {
    try {
      return manifests.committed(session, new Names(name)).orElseThrow(name::missing);
    } catch (RuntimeException e) {
      session.close();
      throw e;
    }
  }

  private Snapshot snapshot(HiveSession session, Manifest manifest, boolean mayFetch) {
    try {
      session.refresh(new Names(manifest.table().name()).store());
      return new Snapshot(
          session,
          localEngine.open(session.cancellation()),
          manifest,
          mayFetch && manifest.rowsAtMost() < fetchBelow,
          staging,
          this::publisher);
    } catch (RuntimeException e) {
      session.close();
      throw e;
    }
  }

  private Publisher publisher(Snapshot snapshot) {
    return new Publisher(
        snapshot,
        connections,
        manifests,
        keepSuperseded,
        () -> swept.remove(snapshot.table().name()));
  }

  @Override
  public void tidy(TableName name, Cancellation cancellation) {
    Instant now = Instant.now();
    if (swept
        .getOrDefault(name, Instant.MIN)
        .isAfter(now.minus(Collections.min(List.of(BETWEEN_SWEEPS, keepSuperseded))))) {
      return;
    }
    // What looks like a leftover may be the work of an instance that has taken the table over.
    cancellation.checkFence();
    Names names = new Names(name);
    HiveSession session = connections.open(cancellation, names.writing());
    try (Snapshot snapshot = snapshot(session, manifest(session, name), false)) {
      Publisher publisher = publisher(snapshot);
      Manifest current = publisher.merge();
      Map<String, String> properties = Manifests.properties(snapshot.cluster(), names);
      publisher.repairViews(current, properties);
      Sweeper sweeper = new Sweeper(snapshot.cluster(), names, staging);
      sweeper.partitions(current, keepSuperseded);
      sweeper.manifests(current, properties.keySet());
      sweeper.claimsBelow(Manifest.number(current.id()));
      cancellation.checkFence();
      sweeper.leftovers();
      swept.put(name, now);
    }
  }

  /**
   * Superseded partitions go by themselves, at the table's first run after they have been kept long
   * enough.
   */
  @Override
  public boolean wastesSpace() {
    return false;
  }

  @Override
  public Duration keepsDroppedRows() {
    return keepSuperseded;
  }

  @Override
  public Duration erasureDelay() {
    return keepSuperseded.plusSeconds(1);
  }

  @Override
  public void fence(TableName name) {
    swept.remove(name);
    if (find(name).isPresent()) {
      HiveSession session = connections.open(new Cancellation(), new Names(name).writing());
      try (Snapshot snapshot = snapshot(session, manifest(session, name), false)) {
        publisher(snapshot).fence();
      }
    }
  }

  @Override
  public void compact(boolean urgent) {
    try (HiveSession session = open()) {
      for (TableName name : names()) {
        Names names = new Names(name);
        manifests
            .committed(session, names)
            .ifPresent(
                manifest ->
                    new Sweeper(session, names, staging).partitions(manifest, keepSuperseded));
      }
    }
  }

  /** A session that makes no work tables. */
  private HiveSession open() {
    return connections.open(new Cancellation(), "");
  }

  @Override
  public void close() {
    connections.close();
  }
}
