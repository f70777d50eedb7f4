package io.zipper.history.plan;

import static io.zipper.sql.Sql.countRows;
import static io.zipper.sql.Sql.integer;
import static io.zipper.sql.Sql.min;

import io.zipper.sql.Assignment;
import io.zipper.sql.Field;
import io.zipper.sql.Relation;
import io.zipper.sql.Sql;
import io.zipper.table.ColumnType;
import java.util.ArrayList;
import java.util.List;

/** The rows that only one of two relations has. */
public final class Difference {

  /** Whether a row is of the second relation. */
  static final Field COMES = Field.flag("comes");

  private Difference() {}

  /** Neither may hold a row twice. The fields that are carried are kept, but not compared. */
  public static Relation between(Relation before, Relation after, List<Field> carried) {
    Field side = new Field("side", ColumnType.INT);
    List<Assignment> kept = new ArrayList<>(List.of(Sql.sum(side).as(side)));
    carried.forEach(field -> kept.add(min(field).as(field)));
    Field copies = new Field("copies", ColumnType.BIGINT);
    kept.add(countRows().as(copies));
    return before
        .with(integer(-1).as(side))
        .unionAll(after.with(integer(1).as(side)))
        .named("both_sides")
        .groupBy(before.fields().stream().filter(field -> !carried.contains(field)).toList(), kept)
        .where(copies.eq(integer(1)))
        .with(side.gt(integer(0)).as(COMES))
        .select(Field.concat(before.fields(), COMES));
  }
}
