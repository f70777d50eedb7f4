package io.zipper.load;

import io.zipper.run.ActiveRun;
import io.zipper.run.Run;
import io.zipper.source.jdbc.SharedView;
import io.zipper.source.jdbc.Sources;
import io.zipper.table.Batches;
import io.zipper.table.BusinessDate;
import io.zipper.table.DateRange;
import io.zipper.table.Table;
import io.zipper.table.Timeline;
import java.time.Period;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Service;

/** Pulls several tables for a date, all from one consistent view of their source. */
@Service
public class JointLoads {
  // Enough to keep the source busy while others commit, and few enough to leave the queue to other
  // callers.
  private static final int AT_ONCE = 3;

  private final Loads loads;
  private final Sources sources;

  /** One table's part. */
  public record Part(Table table, BusinessDate date, @Nullable Period fullEvery) {

    /** Whether only a full pull would be right, or one is due. */
    boolean isFull() {
      Batches batches = table.batches();
      if (batches.newest().isEmpty() || table.definition().changedAt().isEmpty()) {
        return true;
      }
      if (fullEvery == null || batches.isBackdated(date)) {
        return false;
      }
      Timeline timeline = table.timeline();
      return batches
          .fullsIn(
              new DateRange(
                  timeline.next(timeline.dateOf(timeline.start(date).minus(fullEvery).toInstant())),
                  date))
          .isEmpty();
    }
  }

  JointLoads(Loads loads, Sources sources) {
    this.loads = loads;
    this.sources = sources;
  }

  /** The runs, once all have ended. One that fails holds back no other. */
  public List<Run> run(List<Part> parts, LoadOptions options, String caller) {
    List<ActiveRun> runs = new ArrayList<>();
    try (SharedView view = sources.share()) {
      try {
        for (Part part : parts) {
          if (runs.size() >= AT_ONCE) {
            runs.get(runs.size() - AT_ONCE).await();
          }
          runs.add(
              loads.load(
                  part.table(),
                  new LoadRequest(
                      part.isFull(), DateRange.of(part.date()), false, false, options, null),
                  view,
                  caller,
                  null));
        }
      } finally {
        runs.forEach(ActiveRun::await);
      }
    }
    return runs.stream().map(ActiveRun::await).toList();
  }
}
