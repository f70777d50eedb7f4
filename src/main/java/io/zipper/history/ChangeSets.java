package io.zipper.history;

import static io.zipper.history.Layout.ARRIVAL;
import static io.zipper.sql.Sql.bigint;
import static io.zipper.sql.Sql.min;
import static java.util.Objects.requireNonNullElse;

import io.zipper.sql.Relation;
import io.zipper.table.BusinessDate;
import io.zipper.table.DateRange;
import io.zipper.table.Table;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What each commit changed, kept until every copy of the table has applied it. A change set has the
 * keys whose states came or went, each with a date before which none of its versions differs.
 */
public final class ChangeSets {

  private ChangeSets() {}

  /**
   * The change by which a table keeps the change sets after a revision and drops the others. With
   * none, it keeps no more.
   */
  public static Change keepingAfter(StoredTable stored, @Nullable Long revision) {
    Table table = stored.table();
    Layout layout = new Layout(table);
    Long kept = table.replication().changeSetsAfter();
    // Those that were never kept cannot be had now.
    Long after =
        revision == null
            ? null
            : (Long) Math.max(revision, requireNonNullElse(kept, table.revision()));
    Table next = table.with(table.replication().keepingChangeSetsAfter(after));
    if (after == null || !layout.parts().contains(Part.CHANGED)) {
      return Change.of(next);
    }
    Relation applied =
        stored
            .rows(layout, Part.CHANGED, DateRange.ALL)
            .where(ARRIVAL.le(bigint(after)))
            .select(layout.identity(Part.CHANGED))
            .materialize("applied");
    return new Change(next, Map.of(Part.CHANGED, edit(false, applied, null)));
  }

  /**
   * Each key that has changed since a revision, with the date from which its versions must be read
   * again as {@code dt}. Nothing, if only the whole table will do.
   */
  public static Optional<Relation> since(StoredTable stored, long revision) {
    Layout layout = new Layout(stored.table());
    Long kept = stored.table().replication().changeSetsAfter();
    if (kept == null
        || revision < kept
        || revision > stored.table().revision()
        || !layout.isStored()) {
      return Optional.empty();
    }
    return Optional.of(
        stored
            .rows(layout, Part.CHANGED, DateRange.ALL)
            .where(ARRIVAL.gt(bigint(revision)))
            .groupBy(layout.keys(), min(layout.dt()).as(layout.dt())));
  }

  /** The change together with its change set, if the table keeps those. */
  public static Change recordedIn(Table before, Change change) {
    Table table = change.table();
    Layout layout = new Layout(table);
    if (table.replication().changeSetsAfter() == null) {
      return change;
    }
    Map<Part, Change.Edit> edits = new EnumMap<>(Part.class);
    edits.putAll(change.edits());
    if (showsEveryRowAnew(before, change)) {
      edits.put(Part.CHANGED, edit(true, null, null));
      edits.keySet().retainAll(layout.parts());
      return new Change(
          table.with(table.replication().keepingChangeSetsAfter(table.revision())), edits);
    }
    List<Relation> keys =
        Stream.of(edits.get(Part.OPEN), edits.get(Part.CLOSED))
            .filter(Objects::nonNull)
            .flatMap(edit -> Stream.of(edit.removed(), edit.added()))
            .filter(Objects::nonNull)
            .map(states -> states.select(layout.keys()))
            .toList();
    if (!keys.isEmpty()) {
      Relation changed =
          Relation.union(keys)
              .distinct()
              .with(
                  layout.date(firstEnd(layout, edits.get(Part.CLOSED))).as(layout.dt()),
                  bigint(table.revision()).as(ARRIVAL));
      edits.put(Part.CHANGED, edit(false, null, changed));
    }
    return new Change(table, edits);
  }

  private static boolean showsEveryRowAnew(Table before, Change change) {
    return !before.definition().equals(change.table().definition())
        || !new Versions(new Layout(before))
            .fields()
            .equals(new Versions(new Layout(change.table())).fields())
        || change.edits().values().stream().anyMatch(Change.Edit::clears);
  }

  /** No version that differs ends before this. A type 1 or type 0 value shows in all of a key's. */
  private static BusinessDate firstEnd(Layout layout, Change.@Nullable Edit closed) {
    if (layout.keepsGoneStates()) {
      return BusinessDate.DAWN;
    }
    return closed == null ? BusinessDate.OPEN : closed.range().from();
  }

  private static Change.Edit edit(
      boolean clears, @Nullable Relation removed, @Nullable Relation added) {
    return new Change.Edit(
        clears,
        removed,
        null,
        added,
        new TreeSet<>(clears ? Set.of() : Set.of(BusinessDate.OPEN.day())));
  }
}
