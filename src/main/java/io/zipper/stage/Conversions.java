package io.zipper.stage;

import static io.zipper.sql.SqlText.commas;
import static java.util.Objects.requireNonNull;

import io.zipper.problem.Code;
import io.zipper.problem.Problem;
import io.zipper.sql.Dialect;
import io.zipper.sql.Field;
import io.zipper.sql.Relation;
import io.zipper.table.Column;
import io.zipper.table.ColumnType;
import io.zipper.table.Definition;
import io.zipper.table.Table;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The values that a query reads from raw columns, each as one type, and the check that they fit.
 */
final class Conversions {
  private final RawRows raw;
  private final Definition definition;
  private final List<String> hadCommas;
  private final Dialect sql;
  private final boolean commonOnly;
  private final Map<RawColumn, Spelling> found;
  private final List<Conversion> all = new ArrayList<>();

  /**
   * One raw column, read as one type. A column without a heading has no type that it could fit.
   *
   * @param always it must fit even in a row that deletes or defers its key
   */
  record Conversion(RawColumn column, @Nullable ColumnType type, boolean always) {}

  /**
   * Starts with no conversions.
   *
   * @param commonOnly text fits only in the common spellings of its type, which are quicker to plan
   * @param found how columns are written, where they have no format and are not plain
   */
  Conversions(RawRows raw, Table table, boolean commonOnly, Map<RawColumn, Spelling> found) {
    this.raw = raw;
    this.definition = table.definition();
    this.hadCommas =
        table.columns().stream().filter(Column::decimalComma).map(Column::name).toList();
    this.sql = raw.session().dialect();
    this.commonOnly = commonOnly;
    this.found = found;
  }

  /** The name of a column's value as a type. Each conversion is made once. */
  String read(RawColumn column, @Nullable ColumnType type, boolean always) {
    for (int i = 0; i < all.size(); i++) {
      Conversion known = all.get(i);
      if (known.column().equals(column) && Objects.equals(type, known.type())) {
        all.set(i, new Conversion(column, type, always || known.always()));
        return "v" + i;
      }
    }
    all.add(new Conversion(column, type, always));
    return "v" + (all.size() - 1);
  }

  Conversion get(int index) {
    return all.get(index);
  }

  /** The places of the conversions that some value might not fit. */
  List<Integer> fallible() {
    return IntStream.range(0, all.size()).filter(i -> canFail(all.get(i))).boxed().toList();
  }

  private boolean canFail(Conversion conversion) {
    ColumnType type = conversion.type();
    return type == null
        || spelling(conversion).isPresent()
        || !(type.holds(conversion.column().type()) || type.equals(ColumnType.STRING));
  }

  /** The condition that a row's value does not fit, or might mean something else. */
  String misfits(int index) {
    Conversion conversion = all.get(index);
    ColumnType type = conversion.type();
    String text = "r" + index;
    String misfit = "v" + index + " IS NULL AND " + text + " IS NOT NULL";
    // 1.000 fits, but is more likely a thousand if it must be whole, or if the column has had
    // decimal commas.
    boolean mayGroup =
        type != null
            && isGuessed(conversion)
            && type.isNumber()
            && ((type.scale() == 0 && !type.is(ColumnType.Kind.DOUBLE))
                || definition.lists(hadCommas, conversion.column().name()));
    return mayGroup
        ? "(%s OR CASE WHEN %s LIKE '%%.___' THEN %s END)"
            .formatted(misfit, text, sql.matches(text, NumberSpelling.THOUSANDS_OR_DECIMALS))
        : misfit;
  }

  /** The text of a row's raw value. */
  String shown(int index) {
    return sql.text("r" + index, all.get(index).column().type());
  }

  /** Whether it reads a date or a number from text of which nothing says how it is written. */
  boolean isGuessed(Conversion conversion) {
    ColumnType type = conversion.type();
    return type != null
        && (type.isNumber() || type.isTemporal())
        && conversion.column().isText()
        && spelling(conversion).isEmpty();
  }

  private Optional<Spelling> spelling(Conversion conversion) {
    RawColumn column = conversion.column();
    ColumnType type = conversion.type();
    if (type == null || !(type.isNumber() || type.isTemporal())) {
      return Optional.empty();
    }
    return column
        .formatIn(definition)
        .filter(format -> format.writes(type))
        .map(format -> Spelling.of(format, definition.zone()))
        .or(() -> Optional.ofNullable(found.get(column)))
        .map(way ->
            column.hasNumbers() && type.isNumber()
                ? new Spelling.Undecided(way, NumberSpelling.POINT)
                : way);
  }

  /** The table with a note on each column that was found to have decimal commas. */
  Table notedIn(Table table) {
    List<String> names =
        found.keySet().stream()
            .filter(column -> NumberSpelling.COMMA.equals(found.get(column)))
            .map(RawColumn::name)
            .toList();
    return names.isEmpty()
        ? table
        : table.withColumns(
            table.columns().stream()
                .map(column ->
                    definition.lists(names, column.name()) ? column.withDecimalComma() : column)
                .toList());
  }

  /**
   * A relation with each raw value and each converted one.
   *
   * @param more a select list over the raw rows, which is carried along
   */
  String relation(List<String> more) {
    List<String> picked = new ArrayList<>(more);
    List<String> narrowed = new ArrayList<>();
    List<String> plain = new ArrayList<>();
    List<String> converted = new ArrayList<>();
    for (int i = 0; i < all.size(); i++) {
      picked.add(all.get(i).column().expression() + " AS r" + i);
      Optional<Spelling> spelling = spelling(all.get(i));
      if (spelling.isPresent()) {
        narrowed.add(Spelling.narrowed(sql, shown(i)) + " AS n" + i);
        plain.add(spelling.get().plain(sql, "n" + i) + " AS p" + i);
      }
      converted.add(converted(all.get(i), spelling.isPresent(), i) + " AS v" + i);
    }
    picked.add("1 AS one");
    String relation =
        "(SELECT " + String.join(", ", picked) + " FROM " + raw.relation() + " raw_rows)";
    for (List<String> added : List.of(narrowed, plain, converted)) {
      if (!added.isEmpty()) {
        relation =
            "(SELECT so_far.*, " + String.join(", ", added) + " FROM " + relation + " so_far)";
      }
    }
    return relation;
  }

  private String converted(Conversion conversion, boolean respelled, int index) {
    ColumnType type = conversion.type();
    if (type == null) {
      return sql.nullOf(ColumnType.STRING);
    }
    String value = (respelled ? "p" : "r") + index;
    ColumnType from = respelled ? ColumnType.STRING : conversion.column().type();
    return commonOnly && from.equals(ColumnType.STRING)
        ? sql.parseCommon(value, type, definition.zone())
        : sql.convert(value, from, type, definition.zone());
  }

  /** The way in which each column is written whose text does not all fit as it is. */
  Map<RawColumn, Spelling> findSpellings() {
    List<Integer> guessed = fallible().stream().filter(index -> isGuessed(all.get(index))).toList();
    Map<RawColumn, Spelling> spellings = new HashMap<>();
    if (guessed.isEmpty()) {
      return spellings;
    }
    List<Conversion> unplain =
        raw.session()
            .one(
                "SELECT %s FROM %s c"
                    .formatted(
                        commas(
                            guessed, index -> "count(CASE WHEN " + misfits(index) + " THEN 1 END)"),
                        relation(List.of())),
                row -> {
                  List<Conversion> failing = new ArrayList<>();
                  for (int i = 0; i < guessed.size(); i++) {
                    if (row.getLong(i + 1) > 0) {
                      failing.add(all.get(guessed.get(i)));
                    }
                  }
                  return failing;
                });
    for (Conversion conversion : unplain) {
      spellings.computeIfAbsent(
          conversion.column(),
          column ->
              Spelling.find(
                  Relation.of(
                      raw.session(),
                      "texts",
                      "(SELECT %s AS written FROM %s raw_rows)"
                          .formatted(column.expression(), raw.relation()),
                      List.of(new Field("written", ColumnType.STRING))),
                  requireNonNull(conversion.type()),
                  definition.zone()));
    }
    return spellings;
  }

  /** The refusal of a value that does not fit. */
  Problem refusal(int index, long rowNumber, @Nullable String text, String others) {
    Conversion conversion = all.get(index);
    ColumnType type = conversion.type();
    if (type == null) {
      return Code.BAD_FILE.because(
          "Data row %d has %s in a column without a heading. Name the column, or remove it."
              .formatted(rowNumber, Problem.quote(text)));
    }
    if (found.get(conversion.column()) instanceof Spelling.Undecided) {
      return Code.BAD_VALUE.because(
          "Data row %d, column %s: %s can be read in two ways or does not fit the type %s, and no other value of the column says how it is written. Say so under 'formats', as in %s.%s"
              .formatted(
                  rowNumber,
                  Problem.quote(conversion.column().name()),
                  Problem.quote(text),
                  type,
                  type.isTemporal() ? "dd/MM/yyyy or MM/dd/yyyy" : "#,##0.00 or #.##0,00",
                  others));
    }
    String remedy =
        conversion
            .column()
            .formatIn(definition)
            .filter(format -> format.writes(type))
            .map(format -> "Write it as " + format.pattern() + ", correct that entry of 'formats'")
            .orElse(advice(type));
    return Code.BAD_VALUE.because(
        "Data row %d, column %s: %s does not fit the type %s. %s, or declare another type under 'columns'.%s"
            .formatted(
                rowNumber,
                Problem.quote(conversion.column().name()),
                Problem.quote(text),
                type,
                remedy,
                others));
  }

  private static String advice(ColumnType type) {
    String fields =
        ". Otherwise give the column's pattern under 'formats', list the text under 'nullText'";
    return switch (type.kind()) {
      case DATE -> "Write the whole column one way, with no time, as in 2024-01-31" + fields;
      case TIMESTAMP ->
          "Write the whole column one way, with at most six decimals, as in 2024-01-31 13:00:00"
              + fields;
      case BOOLEAN -> "Write true, false, 1 or 0, list the text under 'nullText'";
      case BINARY -> "Write base64";
      default -> "Write a number that needs no rounding, and the whole column one way" + fields;
    };
  }
}
