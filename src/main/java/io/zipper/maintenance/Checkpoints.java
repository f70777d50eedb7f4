package io.zipper.maintenance;

import io.zipper.local.LocalEngine;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.concurrent.TimeUnit;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;

/**
 * Has the embedded database write out its recent rows, which bounds its memory and the time of a
 * recovery. It waits for a pause in the writes if it can, since a checkpoint holds them up, and
 * compresses rows that a sort may be about to move.
 */
@Component
class Checkpoints {
  private static final Duration PAUSE = Duration.ofSeconds(15);
  private static final Duration LONGEST_WAIT = Duration.ofMinutes(5);
  // A checkpoint writes a whole block for each table that changed, however little.
  private static final long WORTH_A_CHECKPOINT = 16 << 20;

  private final LocalEngine localEngine;
  private final InstantSource clock;
  private long logBytes;
  private Instant lastWrite;
  private Instant lastSmall;
  private Instant lastCheckpoint;

  Checkpoints(LocalEngine localEngine, InstantSource clock) {
    this.localEngine = localEngine;
    this.clock = clock;
    this.lastWrite = clock.instant();
    this.lastSmall = lastWrite;
    this.lastCheckpoint = lastWrite;
  }

  /** It is tried often, since among busy tables there is seldom a moment with no commit. */
  @Scheduled(fixedDelay = 200, timeUnit = TimeUnit.MILLISECONDS)
  void tryWhenDue() {
    Instant now = clock.instant();
    long bytes = localEngine.logBytes();
    if (bytes < Math.max(logBytes, WORTH_A_CHECKPOINT)) {
      lastSmall = now;
    }
    if (bytes != logBytes) {
      logBytes = bytes;
      lastWrite = now;
    }
    boolean timely =
        now.isAfter(lastWrite.plus(PAUSE)) || now.isAfter(lastSmall.plus(LONGEST_WAIT));
    boolean due = localEngine.isLogNearlyFull() || (timely && bytes >= WORTH_A_CHECKPOINT);
    // The pause after the last one keeps a failing checkpoint from being tried without end.
    if (due && now.isAfter(lastCheckpoint.plus(PAUSE)) && localEngine.checkpoint()) {
      lastCheckpoint = clock.instant();
      lastSmall = lastCheckpoint;
    }
  }
}
