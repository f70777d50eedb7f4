package io.zipper.run;

import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;

/** Pauses between attempts, which double from the first to the longest. */
public final class Backoff {
  private final Duration first;
  private final Duration longest;
  private Duration pause = Duration.ZERO;
  private Instant due = Instant.MIN;

  public Backoff(Duration first, Duration longest) {
    this.first = first;
    this.longest = longest;
  }

  public synchronized void failed(Instant now) {
    pause = pause.isZero() ? first : Collections.min(List.of(pause.multipliedBy(2), longest));
    due = now.plus(pause);
  }

  public synchronized void succeeded() {
    pause = Duration.ZERO;
    due = Instant.MIN;
  }

  public synchronized boolean isDue(Instant now) {
    return !now.isBefore(due);
  }
}
