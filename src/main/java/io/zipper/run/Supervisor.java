package io.zipper.run;

import io.zipper.problem.Code;
import io.zipper.problem.Problem;
import io.zipper.settings.Settings;
import jakarta.annotation.PostConstruct;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.springframework.context.SmartLifecycle;
import org.springframework.stereotype.Component;

/** Looks after runs from start-up to shutdown: recovery, the heartbeat, and a clean stop. */
@Component
class Supervisor implements SmartLifecycle {
  private static final int BEATS_PER_TAKEOVER = 10;

  private final Runner runner;
  private final Ledger ledger;
  private final Leases leases;
  private final TableQueues queues;

  private final Settings.Runs settings;
  // Two threads, so that a warehouse that hangs in recovery cannot stop the heartbeat.
  private final ScheduledExecutorService timer = Executors.newScheduledThreadPool(2);
  private final List<Future<?>> routines = new CopyOnWriteArrayList<>();

  Supervisor(
      Runner runner,
      Ledger ledger,
      Leases leases,
      TableQueues queues,
      Recovery recovery,
      Settings settings) {
    Runner.quietly("rebuild the ledger", recovery::rebuildIfEmpty);
    this.runner = runner;
    this.ledger = ledger;
    this.leases = leases;
    this.queues = queues;
    this.settings = settings.runs();
  }

  /** Runs before the first request, so that none sees a run that a crash left open. */
  @PostConstruct
  void recover() {
    Runner.quietly("settle abandoned runs", runner::recover);
  }

  @Override
  public void start() {
    long millis = settings.takeoverAfter().toMillis() / BEATS_PER_TAKEOVER;
    routines.add(
        timer.scheduleWithFixedDelay(
            () -> Runner.quietly("beat", this::beat), millis, millis, TimeUnit.MILLISECONDS));
    routines.add(
        timer.scheduleWithFixedDelay(this::recover, millis, millis, TimeUnit.MILLISECONDS));
  }

  /** Also shares progress with, and takes cancellations from, the other instances. */
  private void beat() {
    leases.beat();
    leases.releasePending();
    Collection<ActiveRun> activeRuns = runner.activeRuns();
    List<String> cancelled = activeRuns.isEmpty() ? List.of() : ledger.cancelRequests();
    for (ActiveRun active : activeRuns) {
      Run run = active.run();
      if (cancelled.contains(run.id())) {
        runner.cancel(active);
      } else if (run.status() == Run.Status.RUNNING) {
        ledger.update(run);
      }
    }
  }

  /** Stops before the web server does, so that each waiting caller gets its answer. */
  @Override
  public void stop() {
    runner.refuseNewRuns();
    Problem stopping =
        Code.INTERRUPTED.because("The service stopped, and the run changed nothing. Retry it.");
    runner.activeRuns().stream()
        .filter(active -> active.run().status() == Run.Status.QUEUED)
        .forEach(active -> runner.stop(active, stopping));
    if (!queues.drain(settings.shutdownGrace())) {
      runner.activeRuns().forEach(active -> runner.stop(active, stopping));
      queues.drain(settings.shutdownGrace());
    }
    routines.clear();

    timer.shutdown();
  }

  @Override
  public boolean isRunning() {
    return !routines.isEmpty();
  }
}
