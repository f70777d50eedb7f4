package io.zipper.stage;

import io.zipper.engine.StagedBatch;
import io.zipper.problem.Code;
import io.zipper.problem.Problem;
import io.zipper.progress.Progress;
import io.zipper.sql.Field;
import io.zipper.table.Column;
import io.zipper.table.ColumnType;
import io.zipper.table.DateRange;
import io.zipper.table.Definition;
import io.zipper.table.Table;
import io.zipper.warehouse.Layout;
import io.zipper.warehouse.Op;
import io.zipper.warehouse.Part;
import io.zipper.warehouse.Reading;
import java.util.Arrays;
import java.util.List;

/**
 * A batch that is ready for the engine.
 *
 * @param table the table with the columns that the batch brings
 * @param deferred the rows that changed after the batch's last date
 */
public record Staged(Table table, StagedBatch batch, long deferred) {

  /** Types and checks the rows, picks each key's latest, and puts the result in the warehouse. */
  public static Staged rows(Reading warehouse, RawRows raw, BatchSpec spec, Progress progress) {
    TypedRows typed = TypedRows.of(warehouse.table(), raw, spec, progress);
    Definition.Source source = typed.table().definition().source();
    if (spec.kind() == BatchSpec.Kind.LIVE_PULL && source != null && source.hasOneRowForEachKey()) {
      TypedRows unique = Ranking.requireUnique(typed);
      return of(
          warehouse,
          spec.full() ? unique : withoutDeferred(unique, "FALSE"),
          0,
          unique.summary().deferred());
    }
    // Only a full batch needs to note that it says nothing about a key, and only if it has no
    // earlier row.
    String keys = Field.list(new Layout(typed.table()).keys());
    TypedRows dated =
        withoutDeferred(
            typed,
            spec.full() ? "min(op) OVER (PARTITION BY " + keys + ") = " + Op.DEFER : "FALSE");
    TypedRows ranked = Ranking.decide(dated, spec.span().isOneDate());
    long superseded =
        ranked.equals(dated)
            ? 0
            : ranked.session().count("(SELECT op FROM " + ranked.relation() + " b WHERE NOT live)");
    return of(warehouse, ranked, superseded, typed.summary().deferred());
  }

  private static TypedRows withoutDeferred(TypedRows typed, String unless) {
    return typed.summary().deferred() == 0
        ? typed
        : typed.with(
            "SELECT * FROM (SELECT b.*, %s AS noted FROM %s b) d WHERE op <> %s OR noted"
                .formatted(unless, typed.relation(), Op.DEFER));
  }

  /** Puts rows in the warehouse that already have at most one live row for each key and date. */
  public static Staged of(Reading warehouse, TypedRows typed) {
    return of(warehouse, typed, 0, 0);
  }

  private static Staged of(Reading warehouse, TypedRows typed, long superseded, long deferred) {
    checkRescaled(warehouse, typed.table());
    List<Field> fields = new Layout(typed.table()).batch();
    String rows = "(SELECT " + Field.list(fields) + " FROM " + typed.relation() + " b)";
    return new Staged(
        typed.table(),
        new StagedBatch(
            typed.session().equals(warehouse.session()) ? rows : warehouse.fromLocal(rows, fields),
            typed.read(),
            superseded,
            typed.summary()),
        deferred);
  }

  /** A decimal may trade whole digits for decimals only if no stored value needs those digits. */
  private static void checkRescaled(Reading warehouse, Table next) {
    Layout stored = new Layout(warehouse.table());
    for (Column column : warehouse.table().columns()) {
      ColumnType type = next.column(column.name()).orElseThrow().type();
      if (column.provisional() || !type.is(ColumnType.Kind.DECIMAL) || type.holds(column.type())) {
        continue;
      }
      String tooLarge =
          "(SELECT 1 AS one FROM %s r WHERE abs("
              + Field.of(column)
              + ") >= 1"
              + "0".repeat(type.wholeDigits())
              + ")";
      if (Arrays.stream(Part.values())
          .anyMatch(
              part ->
                  warehouse
                          .session()
                          .count(tooLarge.formatted(warehouse.rows(stored, part, DateRange.ALL)))
                      > 0)) {
        throw Code.BAD_VALUE.because(
            "The column %s now has values with %d decimals, and no decimal holds both those and its stored values. Declare it as a string under 'columns'."
                .formatted(Problem.quote(column.name()), type.scale()));
      }
    }
  }
}
