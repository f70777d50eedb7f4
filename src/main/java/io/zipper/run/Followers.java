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
public final class Followers {
  private final Ticket leader;
  private final Clock clock;
  private final List<Ticket> taken = new ArrayList<>();
  private final List<Run> started = new ArrayList<>();
  private List<Outcome> outcomes = List.of();

  Followers(Ticket leader, Clock clock) {
    this.leader = leader;
    this.clock = clock;
    leader.progress().cancellation().sealWith(this::seal);
  }

  /** The run that waits behind the last one taken. */
  public Optional<Ticket> next() {
    return leader.line().followers().stream().filter(ticket -> !taken.contains(ticket)).findFirst();
  }

  /** Takes the {@link #next} run along. */
  public void take(Ticket next) {
    taken.add(next);
    started.add(next.run().started(clock));
  }

  private void seal() {
    if (!leader.line().seal(taken)) {
      throw Code.CANCELLED.because("A run that was to share this commit was cancelled.");
    }
    for (int i = 0; i < taken.size(); i++) {
      taken.get(i).advance(started.get(i));
    }
  }

  List<Ticket> taken() {
    return taken;
  }

  /** Notes what each taken run did. */
  void note(List<Outcome> inOrder) {
    outcomes = inOrder;
  }

  Outcome outcomeOf(Ticket ticket) {
    return outcomes.get(taken.indexOf(ticket));
  }
}
