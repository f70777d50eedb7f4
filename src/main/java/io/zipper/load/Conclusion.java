package io.zipper.load;

import static io.zipper.sql.Sql.commas;
import static io.zipper.sql.Sql.fill;

import io.zipper.engine.Plan;
import io.zipper.run.Outcome;
import io.zipper.run.Run;
import io.zipper.run.RunContext;
import io.zipper.sql.Field;
import io.zipper.sql.Session;
import io.zipper.warehouse.Layout;
import java.util.ArrayList;
import java.util.List;

/** The end of every write: a commit, or for a dry run a look at what it would have been. */
final class Conclusion {
  private static final int SAMPLE_SIZE = 20;

  private Conclusion() {}

  static Outcome of(RunContext context, Plan plan, boolean dryRun) {
    if (!dryRun) {
      return context.commit(plan.change(), new Outcome(plan.counts(), plan.effect()));
    }
    Session session = context.warehouse().session();
    List<Field> keys = new Layout(plan.change().table()).keys();
    String query =
        fill(
            "SELECT effect, {texts} FROM (SELECT * FROM ({effects}) e ORDER BY {keys} LIMIT"
                + " {limit}) sampled",
            "texts",
            commas(keys, key -> session.dialect().text(key.name(), key.type())),
            "effects",
            plan.effects(),
            "keys",
            Field.list(keys),
            "limit",
            SAMPLE_SIZE);
    return new Outcome(
        plan.counts(),
        plan.effect(),
        session.list(
            query,
            row -> {
              List<String> key = new ArrayList<>();
              for (int i = 0; i < keys.size(); i++) {
                key.add(row.getString(i + 2));
              }
              return new Run.KeyChange(key, row.getString(1));
            }));
  }
}
