package io.zipper.upkeep;

import io.zipper.workbench.Workbench;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.TimeUnit;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;

/**
 * Has the embedded database write out its recent rows, which bounds its memory and the time of a
 * recovery.
 */
@Component
class Checkpoints {
  private static final Duration INTERVAL = Duration.ofSeconds(30);

  // A checkpoint writes a whole block for each table that changed, however little.
  private static final long WORTH_A_CHECKPOINT = 16 << 20;

  private final Workbench workbench;
  private final Clock clock;
  private Instant due;

  Checkpoints(Workbench workbench, Clock clock) {
    this.workbench = workbench;
    this.clock = clock;
    this.due = clock.instant().plus(INTERVAL);
  }

  /**
   * Once one is due it is tried often, since among busy tables there is seldom a moment with no
   * commit.
   */
  @Scheduled(fixedDelay = 200, timeUnit = TimeUnit.MILLISECONDS)
  void tryWhenDue() {
    if (clock.instant().isAfter(due)
        && (workbench.logBytes() < WORTH_A_CHECKPOINT || workbench.checkpoint())) {
      due = clock.instant().plus(INTERVAL);
    }
  }
}
