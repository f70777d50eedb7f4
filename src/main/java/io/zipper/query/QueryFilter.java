package io.zipper.query;

import static io.zipper.sql.Sql.FALSE;
import static io.zipper.sql.Sql.all;
import static io.zipper.sql.Sql.string;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.swagger.v3.oas.annotations.Parameter;
import io.zipper.problem.Code;
import io.zipper.problem.Problem;
import io.zipper.sql.Expr;
import io.zipper.sql.Field;
import io.zipper.sql.Sql;
import io.zipper.table.Column;
import io.zipper.table.ColumnType;
import io.zipper.table.Definition;
import io.zipper.table.Table;
import io.zipper.warehouse.Reading;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The query parameters that choose columns and rows. */
@SuppressWarnings(
    "ArrayRecordComponent") // Spring would split a lone value at its commas to fill a list.
public record QueryFilter(
    @Parameter(description = "The columns to show, with commas between them.")
        @Nullable String columns,
    @Parameter(
            description =
                "`column:value`. Several values of one column are alternatives. `column:` matches"
                    + " NULL and the empty text.")
        String @Nullable [] filter) {

  public static final QueryFilter NONE = new QueryFilter(null, null);

  /**
   * The columns to show. A version's start and end are always shown, so naming them does no harm.
   */
  List<Column> shown(Table table) {
    if (columns == null) {
      return table.columns();
    }
    Definition definition = table.definition();
    return Arrays.stream(columns.split(",", -1))
        .filter(name ->
            !definition.lists(List.of(definition.startColumn(), definition.endColumn()), name))
        .map(name -> column(table, name))
        .distinct()
        .toList();
  }

  public Expr condition(Reading reading) {
    return condition(reading, UnaryOperator.identity());
  }

  /** The filters as a condition, on the fields that a function gives for the columns' own. */
  Expr condition(Reading reading, UnaryOperator<Field> side) {
    Table table = reading.table();
    Map<Column, List<Expr>> alternatives = new LinkedHashMap<>();
    for (String one : requireNonNullElse(filter, new String[0])) {
      int colon = one.indexOf(':');
      if (colon < 0) {
        throw Code.BAD_REQUEST.because(
            "The filter " + Problem.quote(one) + " has no colon. Write it as column:value.");
      }
      Column column = column(table, one.substring(0, colon));
      alternatives
          .computeIfAbsent(column, _ -> new ArrayList<>())
          .add(matches(reading, column, side.apply(Field.of(column)), one.substring(colon + 1)));
    }
    return all(alternatives.values(), Sql::any);
  }

  private static Expr matches(Reading reading, Column column, Field field, String value) {
    if (value.isEmpty()) {
      return field
          .isNull()
          .or(column.type().equals(ColumnType.STRING) ? field.eq(string("")) : FALSE);
    }
    return Literals.of(reading, value, column.type())
        .map(field::eq)
        .orElseThrow(() ->
            Code.BAD_REQUEST.because(
                "The column %s is a %s, and %s is not one. Correct the filter."
                    .formatted(Problem.quote(column.name()), column.type(), Problem.quote(value))));
  }

  public static Column column(Table table, String name) {
    return table
        .column(name)
        .orElseThrow(() ->
            Code.BAD_REQUEST.because(
                "The table has no column %s. It has: %s."
                    .formatted(
                        Problem.quote(name),
                        table.columns().stream()
                            .limit(50)
                            .map(Column::name)
                            .collect(joining(", ")))));
  }
}
