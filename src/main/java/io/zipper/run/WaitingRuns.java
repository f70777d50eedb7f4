package io.zipper.run;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * A table's waiting runs that came one after another, with no other work between them. Whoever
 * takes a run out of them decides its end: a worker, a cancellation or an earlier run's commit.
 */
final class WaitingRuns {
  private final Set<ActiveRun> waiting = new LinkedHashSet<>();
  private boolean scattered;

  synchronized void add(ActiveRun active) {
    waiting.add(active);
  }

  /** True for the first caller only. */
  synchronized boolean claim(ActiveRun active) {
    return waiting.remove(active);
  }

  /** Claims the runs and takes them past the point of no return, if all of them still wait. */
  synchronized boolean seal(List<ActiveRun> activeRuns) {
    if (!waiting.containsAll(activeRuns)) {
      return false;
    }
    activeRuns.forEach(active -> active.progress().cancellation().seal());
    activeRuns.forEach(waiting::remove);
    return true;
  }

  /** The runs that may share the commit of the one whose turn it is, in order. */
  synchronized List<ActiveRun> group() {
    return scattered ? List.of() : List.copyOf(waiting);
  }

  /** From now on, each of its runs commits alone. */
  synchronized void scatter() {
    scattered = true;
  }

  synchronized boolean isScattered() {
    return scattered;
  }
}
