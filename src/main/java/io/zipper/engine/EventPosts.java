package io.zipper.engine;

import static io.zipper.sql.Sql.allOf;
import static io.zipper.sql.Sql.commas;
import static io.zipper.sql.Sql.fill;
import static java.util.stream.Collectors.joining;

import io.zipper.sql.Field;
import io.zipper.sql.Sql;
import io.zipper.table.Counts;
import io.zipper.table.DateRange;
import io.zipper.table.Effect;
import io.zipper.table.Table;
import io.zipper.warehouse.Change;
import io.zipper.warehouse.Layout;
import io.zipper.warehouse.Reading;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Posts of change events that are written as one batch, so that they share one pass over the
 * table's keys and one commit. An event's ordinal tells which post it came in.
 */
public final class EventPosts {
  private static final long ORDINALS_EACH = 1_000_000_000;

  private EventPosts() {}

  /** What the posts do together, and how each of them counts. */
  public record Joint(Change change, List<Counts> counts, List<Effect> effects) {}

  /** Whether posts for these dates can be joined: only a stream at the table's newest date can. */
  public static boolean canJoin(Table table, DateRange dates) {
    return table.batches().horizon().isPresent()
        && Append.suits(table.batches(), Write.Mode.OVERLAY, dates);
  }

  /** The condition that no later arrival has an event's key and date. */
  public static String arrivesLast(List<String> keyAndDate, String ordinal) {
    // One sort of the whole post is quicker than a window's partitions are to set up.
    String order = String.join(", ", keyAndDate) + ", " + ordinal;
    String followed =
        allOf(keyAndDate, part -> "%s = lead(%s) OVER (ORDER BY %s)".formatted(part, part, order));
    return "(NOT coalesce(" + followed + ", FALSE))";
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
            Field.select(
                layout.batch(),
                "e",
                Map.of(
                    Layout.ORDINAL,
                    ordinal,
                    Layout.LIVE,
                    arrivesLast(layout.slot().stream().map(Field::name).toList(), ordinal))),
            all);
  }

  /**
   * Plans the write of {@link #joined} posts. A key that several of them have counts in each as the
   * event that stands.
   *
   * @param read the rows that each post had
   */
  public static Joint plan(Reading warehouse, Write write, List<Long> read) {
    Scope scope = new Scope(warehouse, write.table());
    Append append = new Append(scope, write);
    Plan plan = append.plan();
    String query =
        fill(
            """
            SELECT post, count(*), {counts}, {effects}
            FROM (SELECT DISTINCT {keys}, CAST(floor(ordinal / {each}) AS INT) AS post FROM ({standing}) b) b
            LEFT JOIN ({counted}) c ON {isCounted} LEFT JOIN ({changed}) e ON {isChanged} GROUP BY post\
            """,
            "counts",
            byEffect("c"),
            "effects",
            byEffect("e"),
            "keys",
            scope.keys(),
            "each",
            ORDINALS_EACH,
            "standing",
            scope.ofKeys(
                write.staged().rows(),
                "(SELECT * FROM " + write.staged().rows() + " b WHERE live)"),
            "counted",
            append.counted(),
            "isCounted",
            scope.sameKey("b", "c"),
            "changed",
            plan.effects(),
            "isChanged",
            scope.sameKey("b", "e"));
    // A post that was all redelivered has no row.
    List<Counts> counts =
        new ArrayList<>(read.stream().map(rows -> new Counts(rows, 0, 0, 0, 0)).toList());
    List<Effect> effects = new ArrayList<>(Collections.nCopies(read.size(), Effect.NONE));
    scope
        .session()
        .list(
            query,
            row -> {
              int post = row.getInt(1);
              effects.set(post, new Effect(row.getLong(6), row.getLong(7), row.getLong(8)));
              return counts.set(
                  post,
                  Counts.ofKeys(
                      read.get(post),
                      row.getLong(2),
                      row.getLong(3),
                      row.getLong(4),
                      row.getLong(5)));
            });
    return new Joint(plan.change(), counts, effects);
  }

  private static String byEffect(String alias) {
    return commas(Step.EFFECT_NAMES, name -> Sql.countIf(alias + ".effect = '" + name + "'"));
  }
}
