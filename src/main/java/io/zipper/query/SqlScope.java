package io.zipper.query;

import static io.zipper.query.UserSelect.refusal;
import static io.zipper.sql.Sql.string;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import io.zipper.history.Layout;
import io.zipper.history.Versions;
import io.zipper.problem.Problem;
import io.zipper.query.UserSelect.Reference;
import io.zipper.sql.Case;
import io.zipper.sql.Expr;
import io.zipper.sql.Relation;
import io.zipper.sql.Sql;
import io.zipper.sql.SqlFailure;
import io.zipper.table.BusinessDate;
import io.zipper.table.ColumnType;
import io.zipper.table.Table;
import io.zipper.table.TableName;
import io.zipper.table.Timeline;
import io.zipper.warehouse.Reading;
import io.zipper.warehouse.Views;
import io.zipper.warehouse.WholeReading;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The names that a caller's SELECT can use: each table's views, and its snapshot function. */
final class SqlScope {
  private static final String AT = "_at";

  private final WholeReading reading;
  private final Map<String, TableName> views = new HashMap<>();
  private final Map<String, TableName> snapshots = new HashMap<>();

  SqlScope(WholeReading reading) {
    this.reading = reading;
    for (TableName table : reading.names()) {
      Stream.of(Views.values()).forEach(view -> views.put(view.nameFor(table), table));
      snapshots.put(table + AT, table);
    }
  }

  /** Refuses any other name, and defines the snapshot functions that the statement calls. */
  void bind(UserSelect select) {
    select.tables().forEach(table -> find(views, table));
    Map<TableName, List<Reference>> calls =
        select.calls().stream()
            .collect(
                groupingBy(call -> find(snapshots, call), LinkedHashMap::new, Collectors.toList()));
    // Only once every name is checked, since an argument may hold a query.
    calls.forEach((table, ofTable) ->
        defineSnapshot(
            reading.table(table),
            ofTable.stream().map(call -> dateOf(call, select)).collect(toSet())));
  }

  private TableName find(Map<String, TableName> names, Reference reference) {
    TableName table = names.get(reference.name());
    if (table == null) {
      throw refusal(
          "%s%s is not a table. Use {table}, {table}_current, {table}_recent or {table}_at('2024-03-01'), with no schema; GET /tables lists the tables."
              .formatted(Problem.quote(reference.name()), reference.position()));
    }
    if (!new Layout(reading.table(table).table()).isStored()) {
      throw refusal(
          "The table '%s'%s has no columns yet. Load it first."
              .formatted(table, reference.position()));
    }
    return table;
  }

  private static UserSelect.Value dateOf(Reference call, UserSelect select) {
    String needed =
        "%s%s takes one date, such as '2024-03-01', that comes from no WITH step and no other table's row. For each row's own date, join the table on its start and end."
            .formatted(call.name(), call.position());
    try {
      return Optional.of(call.arguments())
          .filter(arguments -> arguments.size() == 1)
          .flatMap(arguments -> select.evaluate(arguments.getFirst()))
          .orElseThrow(() -> refusal(needed));
    } catch (SqlFailure e) {
      throw refusal(needed + " " + e.reason());
    }
  }

  /**
   * The dates are read here, so that they mean what they do in every other call. The function lasts
   * for the session.
   */
  private void defineSnapshot(Reading stored, Set<UserSelect.Value> dates) {
    Table table = stored.table();
    Layout layout = new Layout(table);
    Expr argument = Sql.verbatim(ColumnType.STRING, "CAST(asked AS VARCHAR)");
    BusinessDate first = BusinessDate.OPEN;
    Case date = Sql.when(Sql.FALSE, layout.date(first));
    for (UserSelect.Value value : dates) {
      BusinessDate asked = dateIn(table.timeline(), value);
      table.checkReadable(asked);
      first = first.min(asked);
      date = date.when(argument.eq(string(value.text())), layout.date(asked));
    }
    Relation versions =
        new Versions(layout)
            .endingAfter(stored, first)
            .where(layout.opened().le(date).and(layout.till().gt(date)));
    stored
        .local()
        .execute(
            "CREATE TEMP MACRO %s(asked) AS TABLE %s"
                .formatted(table.name() + AT, Views.shown(layout, versions)));
  }

  /** A timestamp stands for the date in which it falls. The session shows an instant in UTC. */
  private static BusinessDate dateIn(Timeline timeline, UserSelect.Value value) {
    String time = value.text().replace(' ', 'T');
    if (!value.type().startsWith("TIMESTAMP") || !time.matches("\\d{4}-[\\d:.T+-]+")) {
      return timeline.parse(value.text());
    }
    return value.type().contains("ZONE")
        ? timeline.dateOf(OffsetDateTime.parse(time).toInstant())
        : timeline.dateOf(LocalDateTime.parse(time));
  }
}
