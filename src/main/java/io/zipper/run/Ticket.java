package io.zipper.run;

import io.zipper.progress.Progress;
import java.util.concurrent.CompletableFuture;

/** A run that this instance has taken and not yet ended. */
public final class Ticket {
  private final Progress progress = new Progress();
  private final CompletableFuture<Run> end = new CompletableFuture<>();
  private final Line line;
  private final Order order;
  private volatile Run run;

  Ticket(Order order, Run run, Line line) {
    this.line = line;
    this.order = order;
    this.run = run;
  }

  /** The run as it is now. */
  public Run run() {
    return run.showing(progress);
  }

  /** Waits for the run to end. */
  public Run await() {
    return end.join();
  }

  public Order order() {
    return order;
  }

  public Progress progress() {
    return progress;
  }

  Line line() {
    return line;
  }

  /**
   * True for the first caller only: the worker that starts the run, or whoever cancels it first.
   */
  boolean claim() {
    return line.claim(this);
  }

  void advance(Run next) {
    run = next;
  }

  void finish(Run last) {
    run = last;
    end.complete(last);
  }
}
