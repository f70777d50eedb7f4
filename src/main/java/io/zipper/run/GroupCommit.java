package io.zipper.run;

import io.zipper.problem.Code;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * The runs that wait behind the one whose turn it is. It may take the first of them along in its
 * own commit. Until then they still wait, so a failure or a cancellation costs them nothing.
 */
public final class GroupCommit {
  private final ActiveRun leader;
  private final Clock clock;
  private final List<ActiveRun> taken = new ArrayList<>();
  private final List<Run> started = new ArrayList<>();
  private List<Outcome> outcomes = List.of();

  GroupCommit(ActiveRun leader, Clock clock) {
    this.leader = leader;
    this.clock = clock;
    leader.progress().cancellation().sealWith(this::seal);
  }

  /** The run that waits behind the last one taken. */
  public Optional<ActiveRun> next() {
    return leader.waiting().group().stream().filter(active -> !taken.contains(active)).findFirst();
  }

  /** Takes the {@link #next} run along. */
  public void take(ActiveRun next) {
    taken.add(next);
    started.add(next.run().started(clock));
  }

  private void seal() {
    if (!leader.waiting().seal(taken)) {
      throw Code.CANCELLED.because("A run that was to share this commit was cancelled.");
    }
    for (int i = 0; i < taken.size(); i++) {
      taken.get(i).advance(started.get(i));
    }
  }

  List<ActiveRun> taken() {
    return taken;
  }

  /** Notes what each taken run did. */
  void note(List<Outcome> inOrder) {
    outcomes = inOrder;
  }

  Outcome outcomeOf(ActiveRun active) {
    return outcomes.get(taken.indexOf(active));
  }
}
