package io.zipper.stage;

import static io.zipper.history.Layout.LIVE;
import static io.zipper.history.Layout.OP;
import static io.zipper.sql.Sql.FALSE;
import static io.zipper.sql.Sql.constant;
import static io.zipper.sql.Sql.function;
import static io.zipper.sql.Sql.min;
import static io.zipper.sql.Sql.not;

import io.zipper.history.Layout;
import io.zipper.history.Op;
import io.zipper.history.Part;
import io.zipper.history.plan.StagedBatch;
import io.zipper.problem.Code;
import io.zipper.problem.Problem;
import io.zipper.progress.Progress;
import io.zipper.sql.Expr;
import io.zipper.sql.Field;
import io.zipper.sql.Relation;
import io.zipper.sql.Window;
import io.zipper.table.Column;
import io.zipper.table.ColumnType;
import io.zipper.table.DateRange;
import io.zipper.table.Definition;
import io.zipper.table.Table;
import io.zipper.warehouse.Reading;
import java.util.List;
import java.util.stream.Stream;

/**
 * A batch that is ready for the planner.
 *
 * @param table the table with the columns that the batch brings
 * @param deferred the rows that changed after the batch's last date
 */
public record Staged(Table table, StagedBatch batch, long deferred) {

  /** Types and checks the rows, picks each key's latest, and puts the result in the warehouse. */
  public static Staged rows(Reading warehouse, RawRows raw, BatchSpec spec, Progress progress) {
    return rows(warehouse, warehouse.table(), raw, spec, progress);
  }

  /** The same, for the table under a newer definition. */
  public static Staged rows(
      Reading warehouse, Table table, RawRows raw, BatchSpec spec, Progress progress) {
    TypedRows typed = TypedRows.of(table, raw, spec, progress);
    Definition.Source source = typed.table().definition().source();
    if (spec.isPull() && source != null && source.hasOneRowForEachKey()) {
      TypedRows unique = Ranking.requireUnique(typed);
      return of(
          warehouse,
          spec.full() ? unique : withoutDeferred(unique, FALSE),
          0,
          unique.summary().deferred());
    }
    // Only a full batch needs to note that it says nothing about a key, and only if it has no
    // earlier row.
    Expr allDeferred = Window.per(typed.layout().keys()).over(min(OP)).eq(Op.DEFER);
    TypedRows dated = withoutDeferred(typed, spec.full() ? allDeferred : FALSE);
    TypedRows ranked = Ranking.decide(dated, spec.span().isOneDate());
    long superseded = ranked.equals(dated) ? 0 : ranked.rows().where(not(LIVE)).count();
    return of(warehouse, ranked, superseded, typed.summary().deferred());
  }

  private static TypedRows withoutDeferred(TypedRows typed, Expr unless) {
    Field noted = Field.flag("noted");
    return typed.summary().deferred() == 0
        ? typed
        : typed.with(
            typed
                .rows()
                .with(unless.as(noted))
                .where(OP.ne(Op.DEFER).or(noted))
                .select(typed.rows().fields()));
  }

  /** Puts rows in the warehouse that already have at most one live row for each key and date. */
  public static Staged of(Reading warehouse, TypedRows typed) {
    return of(warehouse, typed, 0, 0);
  }

  private static Staged of(Reading warehouse, TypedRows typed, long superseded, long deferred) {
    checkRescaled(warehouse, typed.table());
    Relation rows = warehouse.toWarehouse(typed.rows().select(typed.layout().batch()));
    return new Staged(
        typed.table(), new StagedBatch(rows, typed.read(), superseded, typed.summary()), deferred);
  }

  /** A decimal may trade whole digits for decimals only if no stored value needs those digits. */
  private static void checkRescaled(Reading warehouse, Table next) {
    Layout stored = new Layout(warehouse.table());
    for (Column column : warehouse.table().columns()) {
      ColumnType type =
          next.columns().stream()
              .filter(same -> same.id() == column.id())
              .findFirst()
              .orElseThrow()
              .type();
      if (column.provisional() || !type.is(ColumnType.Kind.DECIMAL) || type.holds(column.type())) {
        continue;
      }
      Expr bound = constant(column.type(), sql -> "1" + "0".repeat(type.wholeDigits()));
      Expr tooLarge = function("abs", column.type(), List.of(Field.of(column))).ge(bound);
      if (Stream.of(Part.LOG, Part.OPEN, Part.CLOSED)
          .anyMatch(
              part -> warehouse.rows(stored, part, DateRange.ALL).where(tooLarge).count() > 0)) {
        throw Code.BAD_VALUE.because(
            "The column %s now has values with %d decimals, and no decimal holds both those and its stored values. Declare it as a string under 'columns'."
                .formatted(Problem.quote(column.name()), type.scale()));
      }
    }
  }
}
