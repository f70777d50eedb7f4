package io.zipper.engine;

import static io.zipper.sql.Sql.commas;
import static io.zipper.sql.Sql.fill;
import static java.util.stream.Collectors.joining;

import io.zipper.sql.Sql;
import io.zipper.table.Counts;
import io.zipper.table.DateRange;
import io.zipper.table.Table;
import io.zipper.warehouse.Change;
import io.zipper.warehouse.Layout;
import io.zipper.warehouse.Reading;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Posts of change events that are written as one batch, so that they share one pass over the
 * table's keys and one commit. An event's ordinal tells which post it came in.
 */
public final class Posts {
  private static final long ORDINALS_EACH = 1_000_000_000;

  private Posts() {}

  /** What the posts do together, and how each of them counts. */
  public record Joint(Change change, List<Counts> counts) {}

  /** Whether posts for these dates can be joined: only a stream at the table's newest date can. */
  public static boolean canJoin(Table table, DateRange dates) {
    return table.batches().horizon().isPresent()
        && Append.suits(table.batches(), Write.Mode.OVERLAY, dates);
  }

  /**
   * A query for the events of all the posts, as if they had come in one.
   *
   * @param posts relations with the fields of {@link Layout#batch}, in their order of arrival
   */
  public static String joined(Layout layout, List<String> posts) {
    String all =
        IntStream.range(0, posts.size())
            .mapToObj(i -> "SELECT p.*, %d AS post FROM %s p".formatted(i, posts.get(i)))
            .collect(joining(" UNION ALL "));
    String ordinal = "(ordinal + post * CAST(" + ORDINALS_EACH + " AS BIGINT))";
    return "SELECT %s FROM (%s) e"
        .formatted(
            Scope.select(
                layout.batch(),
                "e",
                Map.of(Layout.ORDINAL, ordinal, Layout.LIVE, Events.isLast(layout, ordinal))),
            all);
  }

  /**
   * Plans the write of {@link #joined} posts. A key that several of them have counts in each as the
   * event that stands, just as a late event does.
   *
   * @param read the rows that each post had
   */
  public static Joint plan(Reading warehouse, Write write, List<Long> read) {
    Scope scope = new Scope(warehouse, write.table());
    Append append = new Append(scope, write);
    Change change = append.plan().change();
    String query =
        fill(
            """
            SELECT post, count(*), {effects}
            FROM (SELECT DISTINCT {keys}, CAST(floor(ordinal / {each}) AS INT) AS post FROM {batch} b) b
            LEFT JOIN ({counted}) c ON {sameKey} GROUP BY post\
            """,
            "effects",
            commas(Step.EFFECT_NAMES, name -> Sql.countIf("effect = '" + name + "'")),
            "keys",
            scope.keys(),
            "each",
            ORDINALS_EACH,
            "batch",
            write.staged().rows(),
            "counted",
            append.counted(),
            "sameKey",
            scope.sameKey("b", "c"));
    // A post that was all redelivered has no row.
    List<Counts> counts = new ArrayList<>();
    read.forEach(rows -> counts.add(new Counts(rows, 0, 0, 0, 0)));
    scope
        .session()
        .list(
            query,
            row -> {
              int post = row.getInt(1);
              return counts.set(
                  post,
                  Counts.ofKeys(
                      read.get(post),
                      row.getLong(2),
                      row.getLong(3),
                      row.getLong(4),
                      row.getLong(5)));
            });
    return new Joint(change, counts);
  }
}
