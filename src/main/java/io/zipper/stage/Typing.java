package io.zipper.stage;

import static io.zipper.sql.Sql.commas;
import static io.zipper.sql.Sql.fill;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.zipper.engine.Events;
import io.zipper.sql.Dialect;
import io.zipper.sql.Field;
import io.zipper.table.Column;
import io.zipper.table.ColumnType;
import io.zipper.table.Definition;
import io.zipper.warehouse.Layout;
import io.zipper.warehouse.Op;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The query that gives raw rows the fields of a batch, and marks those with a value that does not
 * fit.
 */
final class Typing {
  private final RawRows raw;
  private final ColumnMatch match;
  private final Intake intake;
  private final Layout layout;
  private final Definition definition;
  private final Dialect sql;
  private final boolean commonOnly;
  private final List<Conversion> conversions = new ArrayList<>();

  /**
   * One raw column, read as one type. A column without a heading has no type that it could fit.
   *
   * @param always it must fit even in a row that deletes or defers its key
   */
  record Conversion(RawColumn column, @Nullable ColumnType type, boolean always) {}

  Typing(RawRows raw, ColumnMatch match, Intake intake) {
    this(raw, match, intake, false);
  }

  private Typing(RawRows raw, ColumnMatch match, Intake intake, boolean commonOnly) {
    this.commonOnly = commonOnly;
    this.raw = raw;
    this.match = match;
    this.intake = intake;
    this.layout = new Layout(match.table());
    this.definition = match.table().definition();
    this.sql = raw.session().dialect();
  }

  /** A typing to which text fits only in the common spellings of its type. */
  Typing ofCommonSpellings() {
    return new Typing(raw, match, intake, true);
  }

  /** The conversion that a row's {@code misfit} names. */
  Conversion conversion(int misfit) {
    return conversions.get(misfit);
  }

  /** Whether any value has to be converted, once {@link #query} has been built. */
  boolean converts() {
    return conversions.stream().anyMatch(this::canFail);
  }

  /**
   * The query, with the batch's fields, any others that the source gives, and {@code misfit}.
   *
   * @param traced adds {@code row_no} and {@code misfit_text}, which cost a parallel scan
   */
  String query(boolean traced) {
    conversions.clear();
    Map<String, String> fields = new LinkedHashMap<>();
    boolean onlyPuts = onlyPuts();
    for (Column column : match.table().columns()) {
      Field field = Field.of(column);
      boolean isKey = layout.keys().contains(field);
      String value =
          match
              .find(column.name())
              .map(source -> read(source, field.type(), isKey))
              .orElse(sql.nullOf(field.type()));
      fields.put(
          field.name(),
          isKey || onlyPuts ? value : "CASE WHEN op = " + Op.PUT + " THEN " + value + " END");
    }
    raw.columns().stream()
        .filter(column -> column.name().isBlank())
        .forEach(column -> conversions.add(new Conversion(column, null, true)));
    String changedAt = raw.given().containsKey("changed_at") ? "given_changed_at" : changedAt();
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
    if (intake.kind() == Intake.Kind.EVENTS && !raw.given().containsKey("live")) {
      fields.put(
          "live",
          Events.isLast(
              layout.slot().stream()
                  .map(field -> requireNonNull(fields.get(field.name())))
                  .toList(),
              "given_seq",
              "given_ordinal"));
    }
    String op = op(changedAt);
    fields.put("misfit", misfit(String::valueOf, ColumnType.INT));
    List<String> read = new ArrayList<>();
    if (traced) {
      fields.put("row_no", "row_no");
      fields.put(
          "misfit_text",
          misfit(
              index -> sql.text("r" + index, conversions.get(index).column().type()),
              ColumnType.STRING));
      read.add(sql.rowNumber() + " AS row_no");
    }
    for (int i = 0; i < conversions.size(); i++) {
      read.add(conversions.get(i).column().expression() + " AS r" + i);
    }
    raw.given().forEach((name, expression) -> read.add(expression + " AS given_" + name));
    read.add("1 AS one");
    return fill(
        """
        SELECT {fields} FROM (
          SELECT converted.*, {op} AS op FROM (
            SELECT picked.*{converted} FROM (SELECT {read} FROM {raw} raw_rows) picked) converted) classified\
        """,
        "fields",
        commas(fields.entrySet(), field -> field.getValue() + " AS " + field.getKey()),
        "op",
        op,
        "converted",
        IntStream.range(0, conversions.size())
            .mapToObj(i -> ", " + converted(i) + " AS v" + i)
            .collect(joining()),
        "read",
        String.join(", ", read),
        "raw",
        raw.relation());
  }

  private boolean onlyPuts() {
    return !intake.defersLaterRows()
        && definition.deletedWhen() == null
        && !raw.given().containsKey("op");
  }

  /** The name of a column's value as a type. Each conversion is made once. */
  private String read(RawColumn column, ColumnType type, boolean always) {
    for (int i = 0; i < conversions.size(); i++) {
      Conversion known = conversions.get(i);
      if (known.column().equals(column) && type.equals(known.type())) {
        conversions.set(i, new Conversion(column, type, always || known.always()));
        return "v" + i;
      }
    }
    conversions.add(new Conversion(column, type, always));
    return "v" + (conversions.size() - 1);
  }

  private String converted(int index) {
    Conversion conversion = conversions.get(index);
    ColumnType type = conversion.type();
    ColumnType from = conversion.column().type();
    if (type == null) {
      return sql.nullOf(ColumnType.STRING);
    }
    return commonOnly && from.equals(ColumnType.STRING)
        ? sql.parseCommon("r" + index, type, definition.zone())
        : sql.convert("r" + index, from, type, definition.zone());
  }

  private boolean canFail(Conversion conversion) {
    ColumnType type = conversion.type();
    return type == null
        || !(type.holds(conversion.column().type()) || type.equals(ColumnType.STRING));
  }

  private String misfit(IntFunction<String> result, ColumnType type) {
    String cases =
        IntStream.range(0, conversions.size())
            .filter(i -> canFail(conversions.get(i)))
            .mapToObj(
                i ->
                    " WHEN v%d IS NULL AND r%d IS NOT NULL%s THEN %s"
                        .formatted(
                            i,
                            i,
                            conversions.get(i).always() || onlyPuts() ? "" : " AND op = " + Op.PUT,
                            result.apply(i)))
            .collect(joining());
    return cases.isEmpty() ? sql.nullOf(type) : "CASE" + cases + " END";
  }

  private String changedAt() {
    List<String> times = new ArrayList<>();
    for (String name : definition.changedAt()) {
      match.find(name).ifPresent(column -> times.add(read(column, ColumnType.TIMESTAMP, true)));
    }
    times.add(sql.nullOf(ColumnType.TIMESTAMP));
    return times.size() <= 2 ? times.get(0) : "coalesce(" + String.join(", ", times) + ")";
  }

  /** The sequence as text that sorts as the value does: 9 before 10, and -2 before -1. */
  private String sequence() {
    Optional<RawColumn> column = Optional.ofNullable(definition.sequence()).flatMap(match::find);
    if (column.isEmpty()) {
      return sql.nullOf(ColumnType.STRING);
    }
    ColumnType type = typeOf(column.get());
    String text = sql.text(read(column.get(), type, true), type);
    String padded =
        "concat(lpad(regexp_extract(%s, %s, 0), 38, '0'), regexp_extract(%s, %s, 0))"
            .formatted(text, sql.string("\\d+"), text, sql.string("\\.\\d*[1-9]"));
    return fill(
        """
        CASE WHEN {positive} THEN {padded}
             WHEN {negative} THEN concat('-', translate({padded}, '0123456789', '9876543210'), '~') ELSE {text} END\
        """,
        "positive",
        sql.matches(text, "\\d{1,38}(\\.\\d+)?"),
        "negative",
        sql.matches(text, "-\\d{1,38}(\\.\\d+)?"),
        "padded",
        padded,
        "text",
        text);
  }

  private String date(String changedAt) {
    String first = sql.date(intake.dates().from(), layout.grain());
    if (intake.dates().isOneDate()) {
      return first;
    }
    return fill(
        "CASE WHEN {changedAt} IS NULL THEN {last} ELSE least(greatest({own}, {first}), {last})"
            + " END",
        "changedAt",
        changedAt,
        "own",
        sql.dateOf(changedAt, definition.timeline()),
        "first",
        first,
        "last",
        sql.date(intake.dates().to(), layout.grain()));
  }

  private String op(String changedAt) {
    StringBuilder cases = new StringBuilder();
    if (intake.defersLaterRows()) {
      String end = sql.timestamp(definition.timeline().wallEnd(intake.dates().to()));
      cases.append(" WHEN " + changedAt + " >= " + end + " THEN " + Op.DEFER);
    }
    Definition.DeletedWhen mark = definition.deletedWhen();
    if (mark != null) {
      match
          .find(mark.column())
          .ifPresent(
              column ->
                  cases.append(" WHEN " + hasValue(column, mark.value()) + " THEN " + Op.DELETE));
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
        .orElse(requireNonNullElse(column.offered(), column.type()));
  }

  /** Compares as the column's type, so that 1 marks a boolean that is true. */
  private String hasValue(RawColumn column, String value) {
    ColumnType type = typeOf(column);
    return read(column, type, true)
        + " = "
        + sql.convert(sql.string(value), ColumnType.STRING, type, definition.zone());
  }
}
