package io.zipper.stage;

import static io.zipper.sql.SqlText.commas;

import io.zipper.problem.Problem;
import io.zipper.sql.Field;
import io.zipper.sql.Relation;
import io.zipper.table.Table;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Reads some columns of raw rows as types, by the same rules as a load, and keeps the rows as they
 * are.
 */
public final class Facts {
  private Facts() {}

  /**
   * A relation with the wanted values, beside what is carried along.
   *
   * @param rowNumber a field of the raw rows that numbers them from zero
   */
  public static Relation read(
      RawRows raw, Table table, Map<Field, RawColumn> wanted, Field rowNumber) {
    Map<RawColumn, Spelling> spellings = Map.of();
    while (true) {
      Conversions conversions = new Conversions(raw, table, false, spellings);
      String values =
          commas(
              wanted.entrySet(),
              field ->
                  conversions.read(field.getValue(), field.getKey().type(), true)
                      + " AS "
                      + field.getKey());
      String rows = conversions.relation(List.of(rowNumber.name()));
      Optional<Problem> refusal =
          conversions.fallible().stream()
              .flatMap(index ->
                  raw
                      .session()
                      .list(
                          "SELECT %s + 1, %s FROM %s c WHERE %s ORDER BY 1 LIMIT 1"
                              .formatted(
                                  rowNumber,
                                  conversions.shown(index),
                                  rows,
                                  conversions.misfits(index)),
                          row -> conversions.refusal(index, row.getLong(1), row.getString(2), ""))
                      .stream())
              .findFirst();
      if (refusal.isEmpty()) {
        return Relation.of(
            raw.session(),
            "facts",
            "(SELECT %s, %s FROM %s c)".formatted(rowNumber, values, rows),
            Field.concat(List.copyOf(wanted.keySet()), rowNumber));
      }
      spellings = spellings.isEmpty() ? conversions.findSpellings() : Map.of();
      if (spellings.isEmpty()) {
        throw refusal.get();
      }
    }
  }
}
