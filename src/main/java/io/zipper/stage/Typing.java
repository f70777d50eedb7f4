package io.zipper.stage;

import static io.zipper.history.Layout.CHANGED_AT;
import static io.zipper.history.Layout.LIVE;
import static io.zipper.history.Layout.MARK;
import static io.zipper.history.Layout.OP;
import static io.zipper.history.Layout.ORDINAL;
import static io.zipper.history.Layout.SEQ;
import static io.zipper.sql.Sql.verbatim;
import static io.zipper.sql.Sql.when;
import static io.zipper.sql.SqlText.commas;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.zipper.history.Layout;
import io.zipper.history.Op;
import io.zipper.history.plan.Precedence;
import io.zipper.sql.Dialect;
import io.zipper.sql.Expr;
import io.zipper.sql.Field;
import io.zipper.sql.Relation;
import io.zipper.sql.Rendering;
import io.zipper.table.Column;
import io.zipper.table.ColumnType;
import io.zipper.table.DateRange;
import io.zipper.table.Definition;
import io.zipper.table.Format;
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
  /** The place of a conversion that failed in the row, if one did. */
  static final Field MISFIT = new Field("misfit", ColumnType.INT);

  static final Field MISFIT_TEXT = new Field("misfit_text", ColumnType.STRING);
  static final Field ROW_NUMBER = new Field("row_no", ColumnType.BIGINT);

  private final RawRows raw;
  private final ColumnMatch match;
  private final BatchSpec spec;
  private final Layout layout;
  private final Definition definition;
  private final Dialect sql;
  private final Conversions conversions;
  private final Map<Field, String> fields = new LinkedHashMap<>();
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
        .forEach((name, column) ->
            fields.put(
                new Field(name, ColumnType.TIMESTAMP),
                conversions.read(column, ColumnType.TIMESTAMP, true)));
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
        field, isKey || onlyPuts() ? value : "CASE WHEN " + hasValues + " THEN " + value + " END");
  }

  private void addOwnFields(String changedAt) {
    fields.put(CHANGED_AT, changedAt);
    fields.put(SEQ, sequence());
    fields.put(layout.dt(), date(changedAt));
    fields.put(LIVE, "TRUE");
    fields.put(ORDINAL, sql.cast("0", ColumnType.BIGINT));
    fields.put(MARK, sql.nullOf(ColumnType.STRING));
    fields.replaceAll(
        (field, own) -> raw.given().containsKey(field.name()) ? "given_" + field : own);
    fields.put(OP, "op");
  }

  /**
   * The rows, with the batch's fields, any times that the source gives, and {@link #MISFIT}.
   *
   * @param traced adds {@link #ROW_NUMBER} and {@link #MISFIT_TEXT}, which cost a parallel scan
   */
  Relation rows(boolean traced) {
    Map<Field, String> shown = new LinkedHashMap<>(fields);
    shown.put(MISFIT, misfit(String::valueOf, MISFIT.type()));
    List<String> carried = new ArrayList<>();
    if (traced) {
      shown.put(ROW_NUMBER, ROW_NUMBER.name());
      shown.put(MISFIT_TEXT, misfit(conversions::shown, MISFIT_TEXT.type()));
      carried.add(sql.rowNumber() + " AS " + ROW_NUMBER);
    }
    raw.given().forEach((name, expression) -> carried.add(expression + " AS given_" + name));
    String query =
        "(SELECT %s FROM (SELECT converted.*, %s AS op FROM %s converted) classified)"
            .formatted(
                commas(shown.entrySet(), field -> field.getValue() + " AS " + field.getKey()),
                op,
                conversions.relation(carried));
    Relation rows = Relation.of(raw.session(), "typed", query, List.copyOf(shown.keySet()));
    return spec.kind() == BatchSpec.Kind.EVENTS && !raw.given().containsKey(LIVE.name())
        ? Precedence.amongEvents(layout, rows)
        : rows;
  }

  private boolean onlyPuts() {
    return !spec.defersLaterRows()
        && definition.deletedWhen() == null
        && !raw.given().containsKey("op");
  }

  private String misfit(IntFunction<String> result, ColumnType type) {
    String cases =
        conversions.fallible().stream()
            .map(i ->
                " WHEN %s%s THEN %s"
                    .formatted(
                        conversions.misfits(i),
                        conversions.get(i).always() || onlyPuts() ? "" : " AND op = " + Op.PUT,
                        result.apply(i)))
            .collect(joining());
    return cases.isEmpty() ? sql.nullOf(type) : "CASE" + cases + " END";
  }

  private String changedAt() {
    return Rendering.byName(
        sql,
        RowOrder.changedAt(
            definition.changedAt().stream()
                .flatMap(name -> match.find(name).stream())
                .map(column -> read(column, ColumnType.TIMESTAMP))
                .toList()));
  }

  private Expr read(RawColumn column, ColumnType type) {
    return new Field(conversions.read(column, type, true), type);
  }

  private String sequence() {
    return Optional.ofNullable(definition.sequence())
        .flatMap(match::find)
        .map(column -> Rendering.byName(sql, RowOrder.sequence(read(column, typeOf(column)))))
        .orElse(sql.nullOf(ColumnType.STRING));
  }

  private String date(String changedAt) {
    DateRange dates = spec.span();
    Expr first = layout.date(dates.from());
    Expr last = layout.date(dates.to());
    Expr own = layout.dateOf(verbatim(ColumnType.TIMESTAMP, changedAt));
    // A change from before skipped dates was committed late, and nothing says when.
    Expr date =
        when(own.lt(first), layout.date(spec.dates().from()))
            .when(own.lt(last), own)
            .otherwise(last);
    return Rendering.byName(sql, dates.isOneDate() ? first : date);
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
          .ifPresent(column ->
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
