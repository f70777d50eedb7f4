package io.zipper.run;

import io.zipper.table.Counts;
import io.zipper.table.Receipt;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * The runs that wait directly behind the one whose turn it is. It may take them along in its own
 * commit, and then they all end alike, and none of them can be cancelled any more.
 */
public final class Followers {
  private final Ticket leader;
  private final Clock clock;
  private final List<Ticket> taken = new ArrayList<>();
  private List<Counts> counts = List.of();

  Followers(Ticket leader, Clock clock) {
    this.leader = leader;
    this.clock = clock;
  }

  /** The run that waits behind the last one taken. */
  public Optional<Ticket> next() {
    return (taken.isEmpty() ? leader : taken.get(taken.size() - 1)).behind();
  }

  /** Takes the {@link #next} run along, and says whether it was still waiting. */
  public boolean take(Ticket next) {
    leader.progress().cancellation().seal();
    // Before the claim, so that no cancellation succeeds on a run that goes on.
    next.progress().cancellation().seal();
    if (!next.claim()) {
      return false;
    }
    next.advance(next.run().started(clock));
    taken.add(next);
    return true;
  }

  List<Ticket> taken() {
    return taken;
  }

  /** Notes each taken run's counts, and gives its receipt. */
  List<Receipt> receipts(List<Counts> rows) {
    counts = rows;
    return taken.stream().map(ticket -> new Receipt(ticket.run().id(), countsOf(ticket))).toList();
  }

  Counts countsOf(Ticket ticket) {
    return counts.get(taken.indexOf(ticket));
  }
}
