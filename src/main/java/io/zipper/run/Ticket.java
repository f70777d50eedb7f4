package io.zipper.run;

import io.zipper.progress.Progress;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** A run that this instance has taken and not yet ended. */
public final class Ticket {
  private final Progress progress = new Progress();
  private final CompletableFuture<Run> end = new CompletableFuture<>();
  private final AtomicBoolean claimed = new AtomicBoolean();
  private final Order order;
  private volatile Run run;
  private volatile @Nullable Ticket behind;

  Ticket(Order order, Run run) {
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

  /** The table's next run, if it has come. */
  Optional<Ticket> behind() {
    return Optional.ofNullable(behind);
  }

  void precede(Ticket next) {
    behind = next;
  }

  /**
   * True for the first caller only: the worker that starts the run, or whoever cancels it first.
   */
  boolean claim() {
    return !claimed.getAndSet(true);
  }

  void advance(Run next) {
    run = next;
  }

  void finish(Run last) {
    run = last;
    end.complete(last);
  }
}
