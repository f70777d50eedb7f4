package io.zipper.engine;

import static io.zipper.sql.Sql.commas;

import io.zipper.sql.Session;
import io.zipper.table.ColumnType;
import io.zipper.table.Counts;
import io.zipper.table.Effect;
import io.zipper.table.Table;
import io.zipper.warehouse.Part;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Gathers all the figures of a write in one statement, since on a cluster each one is a job. */
final class Tally {
  /**
   * The prefix of the figures that compare the date's snapshot after a write with the one before.
   */
  static final String SNAPSHOT = "snapshot ";

  private final Scope scope;
  private final Map<Scan, Map<String, String>> amounts = new LinkedHashMap<>();
  private final Map<String, Long> totals = new HashMap<>();
  private final Map<String, NavigableSet<LocalDate>> days = new HashMap<>();

  /** One pass over a relation, which gives its figures for each day that an expression takes. */
  private record Scan(String relation, String day) {}

  Tally(Scope scope) {
    this.scope = scope;
  }

  /** Adds up an amount over the rows of the relation. */
  void sum(String name, String amount, String relation) {
    add(new Scan(relation, scope.sql().nullOf(ColumnType.DATE)), name, amount);
  }

  void countIf(String name, String condition, String relation) {
    sum(name, one(condition), relation);
  }

  /** Counts the rows of the relation by their column {@code effect}. */
  void countEffects(String prefix, String relation) {
    Step.EFFECT_NAMES.forEach(name -> countIf(prefix + name, "effect = '" + name + "'", relation));
  }

  /** Counts the rows that meet the condition, and notes the days under which a part files them. */
  void file(String name, Part part, String condition, String relation) {
    String day = scope.sql().cast(scope.layout().filedBy(part).name(), ColumnType.DATE);
    add(new Scan(relation, day), name, one(condition));
  }

  private static String one(String condition) {
    return "CAST((" + condition + ") AS INT)";
  }

  private void add(Scan scan, String name, String amount) {
    amounts.computeIfAbsent(scan, unused -> new LinkedHashMap<>()).put(name, amount);
  }

  /** Adds to the totals what has been asked for since the last run. */
  void run() {
    List<Scan> scans = List.copyOf(amounts.keySet());
    int width = amounts.values().stream().mapToInt(Map::size).max().orElse(0);
    List<List<String>> names = new ArrayList<>();
    List<String> queries = new ArrayList<>();
    amounts.forEach(
        (scan, figures) -> {
          names.add(List.copyOf(figures.keySet()));
          List<String> sums = new ArrayList<>(figures.values());
          sums.addAll(Collections.nCopies(width - sums.size(), "0"));
          queries.add(
              "SELECT %d AS scan, %s AS filed, %s FROM %s t"
                  .formatted(
                      scans.indexOf(scan),
                      scan.day(),
                      numbered(width, i -> sums.get(i) + " AS amount" + i),
                      scan.relation()));
        });
    String query =
        "SELECT scan, %s, %s FROM (%s) figures GROUP BY scan, filed"
            .formatted(
                scope.sql().text("filed", ColumnType.DATE),
                numbered(width, i -> "sum(amount" + i + ")"),
                String.join(" UNION ALL ", queries));
    amounts.clear();
    scope
        .session()
        .read(
            query,
            row -> {
              while (row.next()) {
                note(names.get(row.getInt(1)), row);
              }
              return this;
            });
  }

  private static String numbered(int count, Function<Integer, String> spelling) {
    return commas(IntStream.range(0, count).boxed().toList(), spelling);
  }

  private void note(List<String> names, ResultSet row) throws SQLException {
    Optional<LocalDateTime> day = Session.time(row, 2);
    for (int i = 0; i < names.size(); i++) {
      long amount = row.getLong(i + 3);
      totals.merge(names.get(i), amount, Long::sum);
      if (amount != 0 && day.isPresent()) {
        days.computeIfAbsent(names.get(i), name -> new TreeSet<>()).add(day.get().toLocalDate());
      }
    }
  }

  long total(String name) {
    return totals.getOrDefault(name, 0L);
  }

  NavigableSet<LocalDate> days(String name) {
    return days.getOrDefault(name, new TreeSet<>());
  }

  /** The figures named keys and versions. */
  Table.Size size() {
    return new Table.Size(total("keys"), total("versions"));
  }

  /** The counts of a batch, once its steps have been counted by their effect. */
  Counts counts(StagedBatch batch) {
    return Counts.ofKeys(
            batch.read(),
            batch.summary().entries() + total("unstated"),
            total("inserted"),
            total("updated"),
            total("deleted"))
        .superseding(batch.superseded());
  }

  /** The keys that were counted by their effect under names with that prefix. */
  Effect effect(String prefix) {
    return new Effect(
        total(prefix + "inserted"), total(prefix + "updated"), total(prefix + "deleted"));
  }
}
