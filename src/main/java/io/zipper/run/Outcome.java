package io.zipper.run;

import io.zipper.table.Counts;
import io.zipper.table.Effect;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a run that succeeded reports.
 *
 * @param effect none for upkeep, which writes no date
 * @param sample only a dry run has one
 */
public record Outcome(Counts rows, @Nullable Effect effect, @Nullable List<Run.KeyChange> sample) {
  public static final Outcome NOTHING = new Outcome(Counts.NONE, Effect.NONE);

  public Outcome(Counts rows, @Nullable Effect effect) {
    this(rows, effect, null);
  }
}
