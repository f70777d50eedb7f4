package io.zipper.stage;

import io.zipper.engine.Posts;
import io.zipper.engine.StagedBatch;
import io.zipper.progress.Progress;
import io.zipper.sql.Field;
import io.zipper.table.Table;
import io.zipper.warehouse.Layout;
import io.zipper.warehouse.Op;
import io.zipper.warehouse.Reading;
import java.util.List;

/**
 * A batch that is ready for the engine.
 *
 * @param table the table with the columns that the batch brings
 */
public record Staged(Table table, StagedBatch batch) {

  /** Types and checks the rows, picks each key's latest, and puts the result in the warehouse. */
  public static Staged rows(Reading warehouse, RawRows raw, Intake intake, Progress progress) {
    Table table = warehouse.table();
    TypedRows typed = TypedRows.of(table, raw, intake, progress);
    long deferred = typed.census().deferred();
    if (deferred > 0) {
      progress.warn(
          "%d rows changed after %s, and are left for a later load."
              .formatted(deferred, table.show(intake.dates().to())));
      // Only a full batch needs to note that it says nothing about a key.
      if (!intake.full()) {
        typed = typed.with("SELECT * FROM " + typed.relation() + " b WHERE op <> " + Op.DEFER);
      }
    }
    return of(warehouse, Ranking.decide(typed, intake.dates().isOneDate()));
  }

  /** Stages the events of one or more posts, which have the same columns. */
  public static Staged events(Reading warehouse, List<TypedRows> posts) {
    TypedRows first = posts.get(0);
    return of(
        warehouse,
        posts.size() == 1
            ? first
            : first.with(
                Posts.joined(
                    new Layout(first.table()), posts.stream().map(TypedRows::relation).toList())));
  }

  static Staged of(Reading warehouse, TypedRows typed) {
    List<Field> fields = new Layout(typed.table()).batch();
    String rows = "(SELECT " + Field.list(fields) + " FROM " + typed.relation() + " b)";

    return new Staged(
        typed.table(),
        new StagedBatch(
            typed.session().equals(warehouse.session()) ? rows : warehouse.fromBench(rows, fields),
            typed.read(),
            typed.census()));
  }
}
