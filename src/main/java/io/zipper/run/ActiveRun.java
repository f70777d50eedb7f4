package io.zipper.run;

import io.zipper.progress.Progress;
import java.util.concurrent.CompletableFuture;

/** A run that this instance has taken and not yet ended. */
public final class ActiveRun {
  private final Progress progress = new Progress();
  private final CompletableFuture<Run> end = new CompletableFuture<>();
  private final WaitingRuns waiting;
  private final RunRequest request;
  private volatile Run run;

  ActiveRun(RunRequest request, Run run, WaitingRuns waiting) {
    this.waiting = waiting;
    this.request = request;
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

  public RunRequest request() {
    return request;
  }

  public Progress progress() {
    return progress;
  }

  WaitingRuns waiting() {
    return waiting;
  }

  /**
   * True for the first caller only: the worker that starts the run, or whoever cancels it first.
   */
  boolean claim() {
    return waiting.claim(this);
  }

  void advance(Run next) {
    run = next;
  }

  void finish(Run last) {
    run = last;
    end.complete(last);
  }
}
