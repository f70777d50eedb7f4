package io.zipper.engine;

import static io.zipper.sql.Sql.fill;
import static java.util.stream.Collectors.joining;

import io.zipper.sql.Dialect;
import io.zipper.sql.Field;
import io.zipper.sql.Session;
import io.zipper.table.BusinessDate;
import io.zipper.table.ColumnType;
import io.zipper.table.DateRange;
import io.zipper.table.Grain;
import io.zipper.table.Table;
import io.zipper.warehouse.Layout;
import io.zipper.warehouse.Op;
import io.zipper.warehouse.Origin;
import io.zipper.warehouse.Part;
import io.zipper.warehouse.Reading;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** The relations and spellings that every step of one piece of work on a table shares. */
final class Scope {
  private final Reading warehouse;
  private final Layout layout;
  private final Map<Part, UnaryOperator<String>> overrides;

  /** Stored rows are shown in the layout of the given table, which may have newer columns. */
  Scope(Reading warehouse, Table table) {
    this(warehouse, new Layout(table), Map.of());
  }

  private Scope(Reading warehouse, Layout layout, Map<Part, UnaryOperator<String>> overrides) {
    this.warehouse = warehouse;
    this.layout = layout;
    this.overrides = overrides;
  }

  /**
   * A scope in which these parts' stored rows are seen through a change that keeps their fields.
   */
  Scope seeing(Map<Part, UnaryOperator<String>> changes) {
    return new Scope(warehouse, layout, changes);
  }

  Layout layout() {
    return layout;
  }

  /** The table as it is stored, before this work. */
  Table stored() {
    return warehouse.table();
  }

  Session session() {
    return warehouse.session();
  }

  Dialect sql() {
    return session().dialect();
  }

  String date(BusinessDate date) {
    return sql().date(date, layout.grain());
  }

  String keys() {
    return Field.list(layout.keys());
  }

  String sameKey(String left, String right) {
    return Field.match(left, right, layout.keys());
  }

  String sameKeyAndDate(String left, String right) {
    return Field.match(left, right, layout.slot());
  }

  /** The condition that an outer join found no row on that side. */
  String absent(String alias) {
    return layout.keys().get(0).in(alias) + " IS NULL";
  }

  String rows(Part part, DateRange filed) {
    String stored = warehouse.rows(layout, part, filed);
    UnaryOperator<String> change = overrides.get(part);
    return change == null
        ? stored
        : "(SELECT * FROM (%s) seen WHERE %s)"
            .formatted(change.apply(stored), layout.within(layout.filedBy(part), filed, sql()));
  }

  /** The log, for a query that takes its fields by name. */
  String log(DateRange dates) {
    return overrides.isEmpty()
        ? warehouse.rowsByName(layout, Part.LOG, dates)
        : rows(Part.LOG, dates);
  }

  /** The log's entries that count. */
  String entries(DateRange dates) {
    return "(SELECT * FROM " + rows(Part.LOG, dates) + " l WHERE live)";
  }

  /** The states that end on this date or later. Past the log's last date, no closed one is read. */
  String statesThrough(BusinessDate date) {
    String open = rows(Part.OPEN, DateRange.ALL);
    return stored().batches().endsBefore(date)
        ? open
        : "(SELECT * FROM "
            + open
            + " o UNION ALL SELECT * FROM "
            + rows(Part.CLOSED, DateRange.onwards(date))
            + " c)";
  }

  /** Each key's state just before this date. */
  String statesBefore(BusinessDate date) {
    return "(SELECT * FROM " + statesThrough(date) + " s WHERE since < " + date(date) + ")";
  }

  /** The state on this date of each key that exists then. */
  String statesOn(BusinessDate date) {
    return "(SELECT * FROM "
        + statesBefore(layout.table().timeline().next(date))
        + " s WHERE NOT gone)";
  }

  /** The rows of a relation whose key is not in another. */
  String exceptKeys(String relation, String keys) {
    return "SELECT r.* FROM %s r LEFT JOIN %s k ON %s WHERE %s"
        .formatted(relation, keys, sameKey("r", "k"), absent("k"));
  }

  /** The dates that a relation's field {@code dt} spans, if it has rows. */
  static Optional<DateRange> datesOf(Session session, Grain grain, String relation) {
    Dialect sql = session.dialect();
    return session.one(
        "SELECT %s, %s FROM %s dated"
            .formatted(
                sql.text("min(dt)", grain.type()), sql.text("max(dt)", grain.type()), relation),
        row -> {
          Optional<BusinessDate> last = Session.time(row, 2).map(BusinessDate::new);
          return Session.time(row, 1)
              .map(first -> new DateRange(new BusinessDate(first), last.orElseThrow()));
        });
  }

  /** A query for a batch's rows that have only a key, one for each row of the relation. */
  String bareRows(String keys, Op op, BusinessDate date) {
    Map<Field, Object> row = madeEntry(date);
    layout.content().forEach(field -> row.put(field, sql().nullOf(field.type())));
    row.put(Layout.OP, op);
    return "SELECT " + Field.select(layout.batch(), "k", row) + " FROM " + keys + " k";
  }

  /** The rows of a relation whose key is in another. */
  String ofKeys(String relation, String keys) {
    return "SELECT r.* FROM "
        + relation
        + " r "
        + sql().semiJoin()
        + " "
        + keys
        + " k ON "
        + sameKey("r", "k");
  }

  /** A select list that makes log entries of a batch's rows. */
  String asEntries(String alias, Origin origin, Map<Field, ?> expressions) {
    Map<Field, Object> all = new HashMap<>(expressions);
    all.put(Layout.ORIGIN, origin);
    all.put(Layout.ARRIVAL, bigint(stored().revision() + 1));
    return Field.select(layout.fields(Part.LOG), alias, all);
  }

  /** The fields that make a state an open one which began on the date. */
  Map<Field, String> openSince(BusinessDate date) {
    return new HashMap<>(
        Map.of(
            layout.since(),
            date(date),
            layout.till(),
            date(BusinessDate.OPEN),
            Layout.CLOSES,
            "TRUE"));
  }

  /** A query that makes a state of each row that meets the condition. */
  String states(Map<Field, String> expressions, String relation, String condition) {
    return "SELECT %s FROM %s s WHERE %s"
        .formatted(Field.select(layout.fields(Part.OPEN), "s", expressions), relation, condition);
  }

  /** A query for the rows of a write's batch, as log entries. */
  String entriesOf(Write write) {
    return "SELECT %s FROM %s b"
        .formatted(asEntries("b", write.origin(), Map.of()), write.staged().rows());
  }

  /** What an entry has besides its content, when Zipper makes it and no row did. */
  Map<Field, Object> madeEntry(BusinessDate date) {
    return new HashMap<>(
        Map.of(
            layout.dt(),
            date(date),
            Layout.LIVE,
            "TRUE",
            Layout.ORDINAL,
            bigint(0),
            Layout.MARK,
            sql().nullOf(ColumnType.STRING)));
  }

  String bigint(long value) {
    return sql().cast(Long.toString(value), ColumnType.BIGINT);
  }

  /**
   * A query for the rows that only one of two relations has, with {@code direction} -1 for the
   * first and 1 for the second. Neither may hold a row twice. Carried fields are kept but not
   * compared.
   */
  static String difference(String before, String after, List<Field> compared, List<Field> carried) {
    return fill(
        """
        SELECT {compared}{kept}, min(direction) AS direction
        FROM (SELECT {fields}, -1 AS direction FROM {before} b
              UNION ALL
              SELECT {fields}, 1 AS direction FROM {after} a) both_sides
        GROUP BY {compared} HAVING count(*) = 1\
        """,
        "compared",
        Field.list(compared),
        "kept",
        carried.stream().map(field -> ", min(" + field + ") AS " + field).collect(joining()),
        "fields",
        Field.list(Field.concat(compared, carried)),
        "before",
        before,
        "after",
        after);
  }
}
