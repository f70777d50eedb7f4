package io.zipper.stage;

import static io.zipper.sql.Sql.commas;
import static io.zipper.sql.Sql.fill;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.zipper.engine.EventPosts;
import io.zipper.sql.Dialect;
import io.zipper.sql.Field;
import io.zipper.table.Column;
import io.zipper.table.ColumnType;
import io.zipper.table.DateRange;
import io.zipper.table.Definition;
import io.zipper.table.Format;
import io.zipper.warehouse.Layout;
import io.zipper.warehouse.Op;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * The query that gives raw rows the fields of a batch, and marks those with a value that does not
 * fit.
 */
final class Typing {
  private final RawRows raw;
  private final ColumnMatch match;
  private final BatchSpec spec;
  private final Layout layout;
  private final Definition definition;
  private final Dialect sql;
  private final Conversions conversions;
  private final Map<String, String> fields = new LinkedHashMap<>();
  private final String op;

  /** Works out the fields, and so which conversions there are. */
  Typing(RawRows raw, ColumnMatch match, BatchSpec spec, Conversions conversions) {
    this.raw = raw;
    this.match = match;
    this.spec = spec;
    this.layout = new Layout(match.table());
    this.definition = match.table().definition();
    this.sql = raw.session().dialect();
    this.conversions = conversions;
    match.table().columns().forEach(this::addValue);
    raw.columns().stream()
        .filter(column -> column.name().isBlank())
        .forEach(column -> conversions.read(column, null, true));
    raw.times()
        .forEach(
            (name, column) ->
                fields.put(name, conversions.read(column, ColumnType.TIMESTAMP, true)));
    String changedAt = raw.given().containsKey("changed_at") ? "given_changed_at" : changedAt();
    addOwnFields(changedAt);
    this.op = op(changedAt);
  }

  Conversions conversions() {
    return conversions;
  }

  /** A row that matches {@code deletedWhen} keeps those of its values that fit, for the journal. */
  private void addValue(Column column) {
    Field field = Field.of(column);
    boolean isKey = layout.keys().contains(field);
    String value =
        match
            .find(column.name())
            .map(source -> conversions.read(source, field.type(), isKey))
            .orElse(sql.nullOf(field.type()));
    String hasValues =
        "op <> " + Op.DEFER + (raw.given().containsKey("op") ? " AND given_op = " + Op.PUT : "");
    fields.put(
        field.name(),
        isKey || onlyPuts() ? value : "CASE WHEN " + hasValues + " THEN " + value + " END");
  }

  private void addOwnFields(String changedAt) {
    fields.put("changed_at", changedAt);
    fields.put("seq", sequence());
    fields.put("dt", date(changedAt));
    fields.put("op", "op");
    fields.put("live", "TRUE");
    fields.put("ordinal", sql.cast("0", ColumnType.BIGINT));
    fields.put("mark", sql.nullOf(ColumnType.STRING));
    raw.given().keySet().stream()
        .filter(name -> !name.equals("op"))
        .forEach(name -> fields.put(name, "given_" + name));
    if (spec.kind() == BatchSpec.Kind.EVENTS && !raw.given().containsKey("live")) {
      fields.put(
          "live",
          EventPosts.arrivesLast(
              layout.slot().stream()
                  .map(field -> requireNonNull(fields.get(field.name())))
                  .toList(),
              "given_ordinal"));
    }
  }

  /**
   * The query, with the batch's fields, any others that the source gives, and {@code misfit}: the
   * place of a conversion that failed.
   *
   * @param traced adds {@code row_no} and {@code misfit_text}, which cost a parallel scan
   */
  String query(boolean traced) {
    Map<String, String> shown = new LinkedHashMap<>(fields);
    shown.put("misfit", misfit(String::valueOf, ColumnType.INT));
    List<String> carried = new ArrayList<>();
    if (traced) {
      shown.put("row_no", "row_no");
      shown.put("misfit_text", misfit(conversions::shown, ColumnType.STRING));
      carried.add(sql.rowNumber() + " AS row_no");
    }
    raw.given().forEach((name, expression) -> carried.add(expression + " AS given_" + name));
    return "SELECT %s FROM (SELECT converted.*, %s AS op FROM %s converted) classified"
        .formatted(
            commas(shown.entrySet(), field -> field.getValue() + " AS " + field.getKey()),
            op,
            conversions.relation(carried));
  }

  private boolean onlyPuts() {
    return !spec.defersLaterRows()
        && definition.deletedWhen() == null
        && !raw.given().containsKey("op");
  }

  private String misfit(IntFunction<String> result, ColumnType type) {
    String cases =
        conversions.fallible().stream()
            .map(
                i ->
                    " WHEN %s%s THEN %s"
                        .formatted(
                            conversions.misfits(i),
                            conversions.get(i).always() || onlyPuts() ? "" : " AND op = " + Op.PUT,
                            result.apply(i)))
            .collect(joining());
    return cases.isEmpty() ? sql.nullOf(type) : "CASE" + cases + " END";
  }

  private String changedAt() {
    return RowOrder.changedAt(
        sql,
        definition.changedAt().stream()
            .flatMap(name -> match.find(name).stream())
            .map(column -> conversions.read(column, ColumnType.TIMESTAMP, true))
            .toList());
  }

  private String sequence() {
    return Optional.ofNullable(definition.sequence())
        .flatMap(match::find)
        .map(
            column ->
                RowOrder.sequence(
                    sql, conversions.read(column, typeOf(column), true), typeOf(column)))
        .orElse(sql.nullOf(ColumnType.STRING));
  }

  private String date(String changedAt) {
    DateRange dates = spec.span();
    String first = sql.date(dates.from(), layout.grain());
    if (dates.isOneDate()) {
      return first;
    }
    // A change from before skipped dates was committed late, and nothing says when.
    return fill(
        "CASE WHEN {own} < {first} THEN {ofEarlier} WHEN {own} < {last} THEN {own} ELSE {last} END",
        "own",
        sql.dateOf(changedAt, definition.timeline()),
        "first",
        first,
        "ofEarlier",
        sql.date(spec.dates().from(), layout.grain()),
        "last",
        sql.date(dates.to(), layout.grain()));
  }

  private String op(String changedAt) {
    StringBuilder cases = new StringBuilder();
    if (spec.defersLaterRows()) {
      String end = sql.timestamp(definition.timeline().wallEnd(spec.dates().to()));
      cases.append(" WHEN " + changedAt + " >= " + end + " THEN " + Op.DEFER);
    }
    Definition.DeletedWhen mark = definition.deletedWhen();
    if (mark != null) {
      match
          .find(mark.column())
          .ifPresent(
              column ->
                  cases.append(" WHEN " + isMarked(column, mark.value()) + " THEN " + Op.DELETE));
    }
    String otherwise = raw.given().containsKey("op") ? "given_op" : Op.PUT.toString();
    return cases.isEmpty() ? otherwise : "CASE" + cases + " ELSE " + otherwise + " END";
  }

  /** The type that a column has, or would have if it were stored. */
  private ColumnType typeOf(RawColumn column) {
    return match
        .table()
        .column(column.name())
        .map(Column::type)
        .or(() -> definition.declaredType(column.name()))
        .or(() -> column.formatIn(definition).map(Format::type))
        .orElse(requireNonNullElse(column.offered(), column.type()));
  }

  /**
   * Compares as the column's type, so that 1 marks a boolean that is true. With no value, any
   * marks.
   */
  private String isMarked(RawColumn column, @Nullable String value) {
    ColumnType type = typeOf(column);
    return conversions.read(column, type, true)
        + (value == null
            ? " IS NOT NULL"
            : " = " + sql.convert(sql.string(value), ColumnType.STRING, type, definition.zone()));
  }
}
