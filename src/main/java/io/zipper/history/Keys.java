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
import io.zipper.sql.Sql;
import io.zipper.table.BusinessDate;
import io.zipper.table.Column;
import io.zipper.table.ColumnType;
import io.zipper.table.Erasure;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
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

  /** What is remembered of each key in a relation, once it or those of its columns are erased. */
  public static List<Erasure> erasures(
      Layout layout, Relation keys, BusinessDate through, List<Column> redacted) {
    Expr digest = digest(layout.keys());
    List<ColumnType> types = layout.keys().stream().map(Field::type).toList();
    return keys.fetch(List.of(digest)).stream()
        .map(key ->
            new Erasure(
                key.text(digest).orElseThrow(),
                through,
                types,
                redacted.stream().map(Column::id).sorted().toList()))
        .toList();
  }

  /**
   * The rows without the keys and values that were erased on their date or later. A key is compared
   * as the types that it had when it was erased.
   */
  public static Relation notErased(
      Layout layout, List<Erasure> erasures, Relation rows, Expr date) {
    Map<List<ColumnType>, Field> digests = new LinkedHashMap<>();
    Function<Predicate<Erasure>, Expr> isErased =
        which -> {
          List<Expr> cases = new ArrayList<>();
          erasures.stream()
              .filter(which.and(erasure -> erasure.keyTypes().size() == layout.keys().size()))
              .collect(groupingBy(Erasure::keyTypes, groupingBy(Erasure::through)))
              .forEach((types, byDate) -> {
                Field digest =
                    digests.computeIfAbsent(
                        types, _ -> new Field("digest" + digests.size(), ColumnType.STRING));
                byDate.forEach((through, same) ->
                    cases.add(
                        date.le(layout.date(through))
                            .and(
                                digest.in(
                                    same.stream().map(one -> string(one.digest())).toList()))));
              });
          return cases.isEmpty() ? FALSE : any(cases).orElse(FALSE);
        };
    Expr isGone = isErased.apply(erasure -> erasure.redacted().isEmpty());
    List<Assignment> redactions = new ArrayList<>();
    for (Column column : layout.table().columns()) {
      Field value = Field.of(column);
      Expr isRedacted =
          rows.fields().contains(value)
              ? isErased.apply(erasure -> erasure.redacted().contains(column.id()))
              : FALSE;
      if (!isRedacted.equals(FALSE)) {
        redactions.add(Sql.when(not(isRedacted), value).as(value));
      }
    }
    return rows.with(
            digests.entrySet().stream()
                .map(one -> digest(converted(layout, one.getKey())).as(one.getValue()))
                .toList())
        .where(not(isGone))
        .with(redactions)
        .select(rows.fields());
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
