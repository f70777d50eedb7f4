package io.zipper.engine;

import static io.zipper.sql.Sql.anyOf;
import static io.zipper.sql.Sql.commas;
import static io.zipper.sql.Sql.fill;
import static java.util.Objects.requireNonNullElse;

import io.zipper.problem.Problem;
import io.zipper.sql.Dialect;
import io.zipper.sql.Field;
import io.zipper.sql.Session;
import io.zipper.table.ColumnType;
import io.zipper.table.Erasure;
import io.zipper.table.Table;
import io.zipper.warehouse.Layout;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Keys as text: for messages, and for remembering an erased key without keeping it. */
public final class Keys {
  private Keys() {}

  /** A few of a relation's keys, as a message names them. */
  public static List<String> sample(Session session, List<Field> keys, String relation, int limit) {
    return session.list(
        fill(
            "SELECT {texts} FROM (SELECT DISTINCT {keys} FROM {relation} r ORDER BY {keys} LIMIT"
                + " {limit}) k",
            "texts",
            commas(keys, key -> session.dialect().text(key.name(), key.type())),
            "keys",
            Field.list(keys),
            "relation",
            relation,
            "limit",
            limit),
        row -> {
          StringJoiner parts =
              keys.size() == 1 ? new StringJoiner("") : new StringJoiner(", ", "(", ")");
          for (int i = 1; i <= keys.size(); i++) {
            parts.add(Problem.quote(row.getString(i)));
          }
          return parts.toString();
        });
  }

  /**
   * A relation of the rows whose keys were not erased on their date or later. A key is compared as
   * the types that it had when it was erased.
   *
   * @param date an expression for a row's date
   */
  public static String notErased(
      Dialect sql, Table table, List<Erasure> erasures, String rows, String date) {
    List<Field> keys = new Layout(table).keys();
    List<ColumnType> present = keys.stream().map(Field::type).toList();
    Map<List<ColumnType>, List<Erasure>> byTypes =
        erasures.stream()
            .collect(
                Collectors.groupingBy(erasure -> requireNonNullElse(erasure.keyTypes(), present)));
    String kept = rows;
    int step = 0;
    for (Map.Entry<List<ColumnType>, List<Erasure>> same : byTypes.entrySet()) {
      if (same.getKey().size() != keys.size()) {
        continue;
      }
      List<Field> then =
          IntStream.range(0, keys.size())
              .mapToObj(
                  i ->
                      new Field(
                          "("
                              + sql.convert(
                                  keys.get(i).name(),
                                  present.get(i),
                                  same.getKey().get(i),
                                  table.definition().zone())
                              + ")",
                          same.getKey().get(i)))
              .toList();
      String digest = "digest" + step++;
      String isErased =
          anyOf(
              List.copyOf(
                  same.getValue().stream()
                      .collect(Collectors.groupingBy(Erasure::through))
                      .entrySet()),
              day ->
                  "(%s <= %s AND %s IN (%s))"
                      .formatted(
                          date,
                          sql.date(day.getKey(), table.definition().grain()),
                          digest,
                          commas(day.getValue(), erasure -> sql.string(erasure.digest()))));
      kept =
          "(SELECT * FROM (SELECT b.*, %s AS %s FROM %s b) d WHERE NOT coalesce(%s, FALSE))"
              .formatted(digest(sql, then), digest, kept, isErased);
    }
    return kept;
  }

  /** An expression for a key's digest. It is the same in every engine. */
  public static String digest(Dialect sql, List<Field> keys) {
    return sql.sha256("concat(" + commas(keys, key -> sql.sha256(canonical(sql, key))) + ")");
  }

  private static String canonical(Dialect sql, Field key) {
    ColumnType type = key.type();
    if (type.isTemporal()) {
      return "replace(" + sql.text(key.name(), type) + ", 'T00:00:00', '')";
    }
    if (type.is(ColumnType.Kind.DECIMAL) && type.scale() > 0) {
      return "regexp_replace("
          + sql.text(key.name(), type)
          + ", "
          + sql.string("\\.?0*$")
          + ", '')";
    }
    return sql.text(key.name(), type);
  }
}
