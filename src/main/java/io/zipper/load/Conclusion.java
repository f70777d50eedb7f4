package io.zipper.load;

import static io.zipper.history.plan.KeyEffect.EFFECT;

import io.zipper.history.Layout;
import io.zipper.history.plan.KeyEffect;
import io.zipper.history.plan.Plan;
import io.zipper.run.Outcome;
import io.zipper.run.Run;
import io.zipper.run.RunContext;
import io.zipper.sql.Field;
import java.util.List;

/** The end of every write: a commit, or for a dry run a look at what it would have been. */
final class Conclusion {
  private static final int SAMPLE_SIZE = 20;

  private Conclusion() {}

  static Outcome of(RunContext context, Plan plan, boolean dryRun) {
    if (!dryRun) {
      return context.commit(plan.change(), new Outcome(plan.counts(), plan.effect()));
    }
    List<Field> keys = new Layout(plan.change().table()).keys();
    List<Run.KeyChange> sample =
        plan.effects().orderBy(keys).limit(SAMPLE_SIZE).fetch(Field.concat(keys, EFFECT)).stream()
            .map(row ->
                new Run.KeyChange(
                    keys.stream().map(key -> row.text(key).orElseThrow()).toList(),
                    KeyEffect.of(row, EFFECT).toString()))
            .toList();
    return new Outcome(plan.counts(), plan.effect(), sample);
  }
}
