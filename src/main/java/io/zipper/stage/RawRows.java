package io.zipper.stage;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import io.zipper.sql.Dialect;
import io.zipper.sql.Session;
import io.zipper.sql.SqlFailure;
import io.zipper.table.Definition;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * Rows as a source gives them, before any check.
 *
 * @param session the engine that can read them
 * @param given expressions for the batch fields that the source knows better than the definition
 * @param times columns that are not the table's, to be read as timestamps into fields of these
 *     names
 * @param cheapToReread scanning the relation again costs less than copying it
 * @param recovery explains a failed scan by throwing, or gives another way to read the same rows
 */
public record RawRows(
    Session session,
    String relation,
    List<RawColumn> columns,
    Map<String, String> given,
    Map<String, RawColumn> times,
    boolean cheapToReread,
    Function<SqlFailure, RawRows> recovery) {

  public RawRows(Session session, String relation, List<RawColumn> columns) {
    this(
        session,
        relation,
        columns,
        Map.of(),
        Map.of(),
        false,
        failure -> {
          throw failure;
        });
  }

  /** These rows, giving those fields too. */
  public RawRows giving(Map<String, String> fields) {
    Map<String, String> all = new HashMap<>(given);
    all.putAll(fields);
    return new RawRows(session, relation, columns, all, times, cheapToReread, recovery);
  }

  RawRows timing(Map<String, RawColumn> newTimes) {
    return new RawRows(session, relation, columns, given, newTimes, cheapToReread, recovery);
  }

  /** These rows and others that have the same columns. */
  public RawRows and(RawRows more) {
    String both =
        "(SELECT * FROM %s a UNION ALL SELECT * FROM %s b)".formatted(relation, more.relation);
    List<RawColumn> wider =
        IntStream.range(0, columns.size())
            .mapToObj(i -> columns.get(i).or(more.columns.get(i)))
            .toList();
    return new RawRows(session, both, wider, given, times, cheapToReread, recovery);
  }

  /** The rows of all, with each column that any has. Where one lacks it, it is NULL. */
  public static RawRows union(List<RawRows> parts, Definition definition) {
    Map<String, RawColumn> columns = new LinkedHashMap<>();
    parts.forEach(part ->
        part.columns.forEach(
            column -> columns.merge(definition.identity(column.name()), column, RawColumn::or)));
    Map<String, RawColumn> wide = new LinkedHashMap<>(columns);
    parts.forEach(part ->
        part.columns.forEach(column ->
            wide.merge(definition.identity(column.name()), column, RawColumn::widenedFor)));
    RawRows first = parts.getFirst();
    Dialect sql = first.session.dialect();
    List<String> identities = List.copyOf(wide.keySet());
    List<String> selects = new ArrayList<>();
    for (RawRows part : parts) {
      Map<String, String> own =
          part.columns.stream()
              .collect(toMap(column -> definition.identity(column.name()), RawColumn::expression));
      List<String> values = new ArrayList<>();
      wide.forEach((identity, column) ->
          values.add(
              sql.cast(own.getOrDefault(identity, "NULL"), column.type())
                  + " AS u"
                  + values.size()));
      new TreeMap<>(part.given)
          .forEach((name, expression) -> values.add(expression + " AS " + name));
      selects.add("SELECT " + String.join(", ", values) + " FROM " + part.relation + " shard");
    }
    return new RawRows(
            first.session,
            "(" + String.join(" UNION ALL ", selects) + ")",
            IntStream.range(0, identities.size())
                .mapToObj(i -> requireNonNull(wide.get(identities.get(i))).readAs("u" + i))
                .toList())
        .giving(first.given.keySet().stream().collect(toMap(name -> name, name -> name)))
        .recovering(first.recovery);
  }

  /** Another way to read the rows after a scan failed, unless it is the engine that is at fault. */
  public RawRows after(SqlFailure failure) {
    if (SqlFailure.lackedMemory(failure)) {
      throw failure;
    }
    return recovery.apply(failure);
  }

  /** These rows with each column changed. */
  public RawRows withEach(UnaryOperator<RawColumn> change) {
    return map(rows -> rows.with(rows.columns.stream().map(change).toList()));
  }

  public RawRows with(List<RawColumn> otherColumns) {
    return new RawRows(session, relation, otherColumns, given, times, cheapToReread, recovery);
  }

  /** The same files, read by another session of the local engine. */
  public RawRows in(Session other) {
    return new RawRows(other, relation, columns, given, times, cheapToReread, recovery);
  }

  public RawRows rereadable() {
    return new RawRows(session, relation, columns, given, times, true, recovery);
  }

  public RawRows recovering(Function<SqlFailure, RawRows> newRecovery) {
    return new RawRows(session, relation, columns, given, times, cheapToReread, newRecovery);
  }

  /** The same rows through a change that also applies to any other way of reading them. */
  public RawRows map(UnaryOperator<RawRows> change) {
    return change.apply(this).recovering(failure -> recovery.apply(failure).map(change));
  }
}
