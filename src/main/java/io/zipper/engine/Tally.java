package io.zipper.engine;

import io.zipper.sql.Session;
import io.zipper.table.BusinessDate;
import io.zipper.table.ColumnType;
import io.zipper.table.Counts;
import io.zipper.table.Table;
import io.zipper.warehouse.Part;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;

/** Gathers all the figures of a write in one statement, since on a cluster each one is a job. */
final class Tally {
  private final Scope scope;
  private final List<String> queries = new ArrayList<>();
  private final Map<String, Long> totals = new HashMap<>();
  private final Map<String, NavigableSet<LocalDate>> days = new HashMap<>();

  Tally(Scope scope) {
    this.scope = scope;
  }

  /** Counts each row of the relation under the name that the expression gives it. */
  void count(String name, String relation) {
    add(name, scope.sql().nullOf(ColumnType.DATE), "1", relation);
  }

  /** Adds up an amount over the rows of the relation. */
  void sum(String name, String amount, String relation) {
    add("'" + name + "'", scope.sql().nullOf(ColumnType.DATE), amount, relation);
  }

  /** Notes the days under which the rows of the relation are filed in a part. */
  void file(Part part, String relation) {
    add(
        "'" + part + "'",
        scope.sql().cast(scope.layout().filedBy(part).name(), ColumnType.DATE),
        "1",
        relation);
  }

  /** Adds up what a relation of states, each with a direction, does to the table's size. */
  void size(String states) {
    String open = "till = " + scope.date(BusinessDate.OPEN);
    sum("keys", "CASE WHEN " + open + " AND NOT gone THEN direction ELSE 0 END", states);
    sum("versions", "CASE WHEN closes AND NOT gone THEN direction ELSE 0 END", states);
  }

  private void add(String name, String day, String amount, String relation) {
    queries.add(
        "SELECT "
            + name
            + " AS figure, "
            + day
            + " AS filed, "
            + amount
            + " AS amount FROM "
            + relation
            + " t");
  }

  Tally run() {
    String query =
        "SELECT figure, %s, sum(amount) FROM (%s) figures GROUP BY figure, filed"
            .formatted(
                scope.sql().text("filed", ColumnType.DATE), String.join(" UNION ALL ", queries));
    return scope
        .session()
        .read(
            query,
            row -> {
              while (row.next()) {
                String figure = row.getString(1);
                totals.merge(figure, row.getLong(3), Long::sum);
                Session.time(row, 2)
                    .ifPresent(
                        day ->
                            days.computeIfAbsent(figure, name -> new TreeSet<>())
                                .add(day.toLocalDate()));
              }
              return this;
            });
  }

  long total(String name) {
    return totals.getOrDefault(name, 0L);
  }

  NavigableSet<LocalDate> days(Part part) {
    return days.getOrDefault(part.toString(), new TreeSet<>());
  }

  Table.Size size() {
    return new Table.Size(total("keys"), total("versions"));
  }

  /** The counts of a batch, once its steps have been counted by their effect. */
  Counts counts(StagedBatch batch) {
    long inserted = total("inserted");
    long updated = total("updated");
    long deleted = total("deleted");
    return new Counts(
        batch.read(),
        inserted,
        updated,
        deleted,
        batch.entries() - inserted - updated - deleted + total("unstated"));
  }
}
