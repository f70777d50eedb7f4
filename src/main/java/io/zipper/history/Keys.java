package io.zipper.history;

import static io.zipper.sql.Sql.FALSE;
import static io.zipper.sql.Sql.any;
import static io.zipper.sql.Sql.function;
import static io.zipper.sql.Sql.not;
import static io.zipper.sql.Sql.string;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import io.zipper.problem.Problem;
import io.zipper.sql.Assignment;
import io.zipper.sql.Dialect;
import io.zipper.sql.Expr;
import io.zipper.sql.Field;
import io.zipper.sql.Relation;
import io.zipper.table.BusinessDate;
import io.zipper.table.ColumnType;
import io.zipper.table.Erasure;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collector;
import java.util.stream.IntStream;

/** Keys as text: for messages, and for remembering an erased key without keeping it. */
public final class Keys {

  private static final int MOST_NAMED = 5;

  private Keys() {}

  /** A few of a relation's keys as a message names them, if it has any. */
  public static Optional<String> sample(Layout layout, Relation rows) {
    List<Field> keys = layout.keys();
    Collector<CharSequence, ?, String> parts =
        keys.size() == 1 ? joining() : joining(", ", "(", ")");
    return rows.select(keys).distinct().orderBy(keys).limit(MOST_NAMED).fetch(keys).stream()
        .map(row ->
            keys.stream().map(key -> Problem.quote(row.text(key).orElse(null))).collect(parts))
        .reduce((some, next) -> some + ", " + next);
  }

  /** What is remembered of the one key in a relation, once it is erased. */
  public static Erasure erasure(Layout layout, Relation key, BusinessDate through) {
    Expr digest = digest(layout.keys());
    return new Erasure(
        key.totals(digest).text(digest).orElseThrow(),
        through,
        layout.keys().stream().map(Field::type).toList());
  }

  /**
   * The rows whose keys were not erased on their date or later. A key is compared as the types that
   * it had when it was erased.
   */
  public static Relation notErased(
      Layout layout, List<Erasure> erasures, Relation rows, Expr date) {
    List<Assignment> digests = new ArrayList<>();
    List<Expr> erased = new ArrayList<>();
    erasures.stream()
        .filter(erasure -> erasure.keyTypes().size() == layout.keys().size())
        .collect(groupingBy(Erasure::keyTypes, groupingBy(Erasure::through)))
        .forEach((types, byDate) -> {
          Field digest = new Field("digest" + digests.size(), ColumnType.STRING);
          digests.add(digest(converted(layout, types)).as(digest));
          byDate.forEach((through, same) ->
              erased.add(
                  date.le(layout.date(through))
                      .and(digest.in(same.stream().map(one -> string(one.digest())).toList()))));
        });
    return erased.isEmpty()
        ? rows
        : rows.with(digests).where(not(any(erased).orElse(FALSE))).select(rows.fields());
  }

  private static List<Expr> converted(Layout layout, List<ColumnType> types) {
    ZoneId zone = layout.table().definition().zone();
    return IntStream.range(0, types.size())
        .mapToObj(i -> layout.keys().get(i).convert(types.get(i), zone))
        .toList();
  }

  /** It is the same in every engine. */
  private static Expr digest(List<? extends Expr> key) {
    List<Expr> parts =
        key.stream().map(part -> canonical(part).map(ColumnType.STRING, Dialect::sha256)).toList();
    return function("concat", ColumnType.STRING, parts).map(ColumnType.STRING, Dialect::sha256);
  }

  /** A key column as text that stays the same when its type widens. */
  public static Expr canonical(Expr part) {
    ColumnType type = part.type();
    if (type.isTemporal()) {
      return function(
          "replace", ColumnType.STRING, List.of(part.text(), string("T00:00:00"), string("")));
    }
    return type.is(ColumnType.Kind.DECIMAL) && type.scale() > 0
        ? function(
            "regexp_replace",
            ColumnType.STRING,
            List.of(part.text(), string("\\.?0*$"), string("")))
        : part.text();
  }
}
