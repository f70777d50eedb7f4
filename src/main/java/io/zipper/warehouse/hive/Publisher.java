package io.zipper.warehouse.hive;

import static io.zipper.sql.Sql.commas;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.zipper.sql.Dialect;
import io.zipper.sql.Field;
import io.zipper.table.ColumnType;
import io.zipper.warehouse.Change;
import io.zipper.warehouse.Layout;
import io.zipper.warehouse.Part;
import io.zipper.warehouse.Views;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Writes a commit's partitions where no reader looks, and then shows them with one statement. */
final class Publisher {
  private static final String VIEWS_PROPERTY = "zipper.views";
  private static final long ROWS_PER_FILE = 5_000_000;
  // Up to here, sorting the open states with the rest costs less than a job of their own.
  private static final long SMALL_TABLE_KEYS = 100_000;

  private final Snapshot snapshot;
  private final HiveSession session;
  private final Commits commits;
  private final Runnable askForRepair;
  private final Manifest stored;
  private final Names names;
  private final Duration keepSuperseded;
  private final Dialect sql = HiveDialect.INSTANCE;
  private final String commit;

  Publisher(
      Snapshot snapshot,
      Connections connections,
      Manifests manifests,
      Duration keepSuperseded,
      Runnable askForRepair) {
    this.askForRepair = askForRepair;
    this.snapshot = snapshot;
    this.session = snapshot.cluster();

    this.stored = snapshot.manifest();
    this.names = new Names(stored.table().name());
    this.commits = new Commits(session, connections, manifests, names);
    this.keepSuperseded = keepSuperseded;
    this.commit = stored.nextId();
  }

  void publish(Change change) {
    List<Partitioning.Rewrite> rewrites = new ArrayList<>();
    change
        .edits()
        .forEach(
            (part, edit) ->
                rewrites.add(Partitioning.forEdit(stored, change.table(), part, edit, commit)));
    try {
      Manifest next = write(change, rewrites);
      if (!viewQueries(stored).equals(viewQueries(next))) {
        showViews(next);
      }
    } catch (RuntimeException e) {
      // It may be committed, with views that do not yet show it.
      askForRepair.run();
      throw e;
    }
  }

  /**
   * Merges old days into their months, if enough have piled up, and returns the commit that is then
   * current.
   */
  Manifest merge() {
    List<Partitioning.Rewrite> merges = Partitioning.merges(stored, commit);
    return merges.isEmpty() ? stored : write(Change.of(stored.table()), merges);
  }

  private Manifest write(Change change, List<Partitioning.Rewrite> rewrites) {
    Layout layout = new Layout(change.table());
    List<Segment> segments = new ArrayList<>(layout.isStored() ? stored.segments() : List.of());
    for (Partitioning.Rewrite rewrite : rewrites) {
      segments.removeAll(rewrite.replaced());
      segments.addAll(rewrite.written());
    }
    Manifest next =
        stored.next(
            commit,
            change.table(),
            segments,
            snapshot.rowsAfter(change),
            Instant.now(),
            keepSuperseded);
    List<Field> columns = widenStore(next);
    List<String> filed = new ArrayList<>();
    for (Partitioning.Rewrite rewrite : rewrites) {
      List<String> rows = rows(layout, rewrite, change.edits().get(rewrite.part()), columns);
      if (rewrite.part() == Part.OPEN && change.table().size().keys() > SMALL_TABLE_KEYS) {
        insert(rows, columns, "");
      } else {
        filed.addAll(rows);
      }
    }
    if (!filed.isEmpty()) {
      String keys = commas(layout.keys(), Manifest::column);
      long files =
          1
              + Math.abs(change.table().size().versions() - stored.table().size().versions())
                  / ROWS_PER_FILE;
      insert(
          filed,
          columns,
          " DISTRIBUTE BY part, segment, pmod(hash(%s), %d) SORT BY part, segment, %s"
              .formatted(keys, files, keys));
    }

    commits.commit(next);
    return next;
  }

  /** Adds the columns that the commit needs, and returns all of the store's, a failed run's too. */
  private List<Field> widenStore(Manifest next) {
    List<Field> columns = new ArrayList<>();
    for (Optional<Field> column :
        session.list(
            "DESCRIBE " + names.store(),
            row -> {
              String name = String.valueOf(row.getString(1)).strip();
              return ColumnType.find(String.valueOf(row.getString(2)))
                  .filter(type -> name.contains("_"))
                  .map(type -> new Field(name, type));
            })) {
      column.ifPresent(columns::add);
    }
    List<Field> missing = new ArrayList<>();
    next.types()
        .forEach(
            (name, types) ->
                types.forEach(
                    type -> missing.add(new Field(Manifest.column(new Field(name, type)), type))));
    List<Field> added =
        missing.stream().distinct().filter(column -> !columns.contains(column)).toList();
    if (!added.isEmpty()) {
      session.execute(
          "ALTER TABLE %s ADD COLUMNS (%s)"
              .formatted(
                  names.store(), commas(added, column -> column + " " + sql.type(column.type()))));
    }
    return Field.concat(columns, added);
  }

  /**
   * Queries for the rows of the written segments: those that stay, and those that the edit adds.
   */
  private List<String> rows(
      Layout layout,
      Partitioning.Rewrite rewrite,
      Change.@Nullable Edit edit,
      List<Field> columns) {
    Part part = rewrite.part();
    List<String> queries = new ArrayList<>();
    if (rewrite.written().isEmpty()) {
      return queries;
    }
    Dialect source = snapshot.session().dialect();
    Map<String, Field> fields =
        layout.fields(part).stream().collect(Collectors.toMap(Manifest::column, field -> field));
    String select =
        "SELECT %s, '%s' AS part, %s AS segment FROM "
            .formatted(
                commas(
                    columns,
                    column ->
                        Optional.ofNullable(fields.get(column.name()))
                                .map(field -> source.cast(field.in("r"), field.type()))
                                .orElse(source.nullOf(column.type()))
                            + " AS "
                            + column),
                part,
                segmentOf(
                    source.cast(layout.filedBy(part).in("r"), ColumnType.DATE), rewrite.written()));
    if (!rewrite.replaced().isEmpty() && (edit == null || !edit.clears())) {
      String rows = snapshot.rows(layout, part, rewrite.replaced(), "TRUE");
      if (edit != null && edit.overtaken() != null) {
        rows = overtaking(layout, rows, edit.overtaken());
      }
      String kept = select + rows + " r";
      if (edit != null && edit.removed() != null) {
        List<Field> identity = layout.identity(part);
        kept +=
            " LEFT JOIN (%s) x ON %s WHERE %s IS NULL"
                .formatted(
                    edit.removed(), Field.match("r", "x", identity), identity.get(0).in("x"));
      }
      queries.add(kept);
    }
    if (edit != null && edit.added() != null) {
      queries.add(select + "(" + edit.added() + ") r");
    }
    return queries;
  }

  /** A relation of the entries, in which those that were overtaken are no longer live. */
  private static String overtaking(Layout layout, String entries, String overtaken) {
    return "(SELECT %s FROM %s e LEFT JOIN (%s) o ON %s)"
        .formatted(
            commas(
                layout.fields(Part.LOG),
                field ->
                    field.equals(Layout.LIVE)
                        ? "(e.live AND o.dt IS NULL) AS live"
                        : field.in("e")),
            entries,
            overtaken,
            Field.match("e", "o", layout.slot()));
  }

  private static String segmentOf(String day, List<Segment> segments) {
    if (segments.size() == 1) {
      return "'" + segments.get(0).name() + "'";
    }
    return segments.stream()
        .map(
            segment ->
                " WHEN %s <= DATE '%s' THEN '%s'".formatted(day, segment.through(), segment.name()))
        .collect(joining("", "CASE", " END"));
  }

  private void insert(List<String> queries, List<Field> columns, String arrangement) {
    if (!queries.isEmpty()) {
      List<Field> fields =
          Field.concat(
              columns,
              new Field("part", ColumnType.STRING),
              new Field("segment", ColumnType.STRING));
      String rows = snapshot.toCluster("(" + String.join(" UNION ALL ", queries) + ")", fields);
      session.execute(
          "INSERT INTO TABLE %s PARTITION (part, segment) SELECT * FROM %s written%s"
              .formatted(names.store(), rows, arrangement));
    }
  }

  /** Commits the table as it is, which takes the number that any stalled commit was to have. */
  void fence() {
    Manifest same =
        stored.next(
            commit,
            stored.table(),
            stored.segments(),
            stored.rowsAtMost(),
            Instant.now(),
            keepSuperseded);

    commits.commit(same);
  }

  /**
   * Brings the users' views up to the commit's columns, unless the store's properties say that they
   * are.
   */
  void repairViews(Manifest current, Map<String, String> properties) {
    if (!Manifests.idIn(session, names.commit()).equals(Optional.of(current.id()))) {
      commits.show(session, current);
    }
    if (!fingerprint(current).equals(properties.get(VIEWS_PROPERTY))) {
      showViews(current);
    }
  }

  private void showViews(Manifest manifest) {
    Set<String> existing = session.tables();
    // ALTER, because Spark's CREATE OR REPLACE leaves a moment with no view.
    viewQueries(manifest)
        .forEach(
            (name, query) ->
                session.execute(
                    (existing.contains(name) ? "ALTER VIEW " : "CREATE VIEW ")
                        + sql.quote(name)
                        + " AS "
                        + query));
    session.execute(
        "ALTER TABLE %s SET TBLPROPERTIES ('%s' = '%s')"
            .formatted(names.store(), VIEWS_PROPERTY, fingerprint(manifest)));
  }

  private String fingerprint(Manifest manifest) {
    return UUID.nameUUIDFromBytes(viewQueries(manifest).toString().getBytes(UTF_8)).toString();
  }

  private Map<String, String> viewQueries(Manifest manifest) {
    Layout layout = new Layout(manifest.table());
    Map<String, String> queries = new TreeMap<>();
    String states =
        "(SELECT "
            + Field.list(layout.fields(Part.OPEN))
            + " FROM "
            + names.commit()
            + " WHERE part = '%s')";
    for (Views view : Views.values()) {
      // With no columns yet, a view still exists and has no rows.
      queries.put(
          view.nameFor(names.table()),
          layout.isStored()
              ? view.query(layout, states.formatted(Part.OPEN), states.formatted(Part.CLOSED), sql)
              : "SELECT commit_id FROM " + names.commit());
    }
    return queries;
  }
}
