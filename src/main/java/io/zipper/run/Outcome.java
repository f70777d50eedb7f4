package io.zipper.run;

import io.zipper.table.Counts;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a run that succeeded reports. Only a dry run has a sample. */
public record Outcome(Counts rows, @Nullable List<Run.KeyChange> sample) {
  public static final Outcome NOTHING = new Outcome(Counts.NONE, null);
}
