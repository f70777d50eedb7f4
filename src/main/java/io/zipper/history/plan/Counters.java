package io.zipper.history.plan;

import static io.zipper.history.plan.KeyEffect.EFFECT;
import static io.zipper.sql.Sql.FALSE;
import static io.zipper.sql.Sql.integer;
import static io.zipper.sql.Sql.nullOf;

import io.zipper.sql.Assignment;
import io.zipper.sql.Expr;
import io.zipper.sql.Field;
import io.zipper.sql.Relation;
import io.zipper.sql.Row;
import io.zipper.sql.Sql;
import io.zipper.table.BusinessDate;
import io.zipper.table.ColumnType;
import io.zipper.table.Effect;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Gathers the figures of a write in one statement, since on a cluster each one is a job. That runs
 * when the first total is asked for, and covers every counter that has been made by then.
 */
final class Counters {

  private static final Field SCAN = new Field("scan", ColumnType.INT);
  private static final Field DAY = new Field("filed", ColumnType.DATE);

  private final Map<Scan, List<Counter>> pending = new LinkedHashMap<>();

  /** One pass over a relation, which gives its figures for each day of a field. */
  private record Scan(Relation rows, @Nullable Field date) {}

  /** An amount that is added up over a relation's rows. */
  final class Counter {
    private final Expr amount;
    private final NavigableSet<LocalDate> days = new TreeSet<>();
    private long total;

    private Counter(Expr amount) {
      this.amount = amount;
    }

    long total() {
      run();
      return total;
    }

    /** The days on which it counted any row. */
    NavigableSet<LocalDate> days() {
      run();
      return days;
    }
  }

  Counter sum(Relation rows, Expr amount, @Nullable Field byDate) {
    Counter counter = new Counter(amount.cast(ColumnType.INT));
    if (!amount.equals(FALSE)) {
      pending.computeIfAbsent(new Scan(rows, byDate), _ -> new ArrayList<>()).add(counter);
    }
    return counter;
  }

  Counter countIf(Relation rows, Expr condition) {
    return sum(rows, condition, null);
  }

  /** Counts rows by their {@link KeyEffect}. */
  Supplier<Effect> effects(Relation rows) {
    Counter inserted = countIf(rows, EFFECT.eq(KeyEffect.INSERTED));
    Counter updated = countIf(rows, EFFECT.eq(KeyEffect.UPDATED));
    Counter deleted = countIf(rows, EFFECT.eq(KeyEffect.DELETED));
    return () -> new Effect(inserted.total(), updated.total(), deleted.total());
  }

  private void run() {
    if (pending.isEmpty()) {
      return;
    }
    List<List<Counter>> scans = List.copyOf(pending.values());
    int width = scans.stream().mapToInt(List::size).max().orElseThrow();
    List<Field> amounts =
        IntStream.range(0, width)
            .mapToObj(i -> new Field("amount" + i, ColumnType.BIGINT))
            .toList();
    List<Relation> figures = new ArrayList<>();
    pending.forEach((scan, counters) -> {
      List<Assignment> values = new ArrayList<>();
      for (int i = 0; i < width; i++) {
        values.add((i < counters.size() ? counters.get(i).amount : integer(0)).as(amounts.get(i)));
      }
      values.add(integer(figures.size()).as(SCAN));
      values.add((scan.date() == null ? nullOf(DAY.type()) : scan.date().cast(DAY.type())).as(DAY));
      figures.add(scan.rows().compute(values));
    });
    pending.clear();
    Relation totals =
        Relation.union(figures)
            .named("figures")
            .groupBy(
                List.of(SCAN, DAY),
                amounts.stream().map(amount -> Sql.sum(amount).as(amount)).toList());
    for (Row row : totals.fetch(totals.fields())) {
      List<Counter> counters = scans.get((int) row.number(SCAN));
      for (int i = 0; i < counters.size(); i++) {
        long amount = row.number(amounts.get(i));
        counters.get(i).total += amount;
        row.date(DAY)
            .filter(day -> amount != 0)
            .map(BusinessDate::day)
            .ifPresent(counters.get(i).days::add);
      }
    }
  }
}
