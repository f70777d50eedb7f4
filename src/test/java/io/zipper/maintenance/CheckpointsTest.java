package io.zipper.maintenance;

import static org.assertj.core.api.Assertions.assertThat;

import io.zipper.local.LocalEngine;
import io.zipper.local.LocalSession;
import io.zipper.sql.Cancellation;
import java.nio.file.Path;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.util.unit.DataSize;

/** When the embedded database writes out its write-ahead log. */
class CheckpointsTest {
  private Instant now = Instant.EPOCH;

  @Test
  void aCheckpointWaitsForAPauseButNotForEver(@TempDir Path folder) {
    try (LocalEngine localEngine =
            new LocalEngine(
                folder,
                folder.resolve("test.duckdb"),
                new LocalEngine.Bounds(DataSize.ofGigabytes(1), null));
        LocalSession bench = localEngine.open(new Cancellation())) {
      Checkpoints checkpoints = new Checkpoints(localEngine, () -> now);
      String much = "INSERT INTO filler SELECT repeat('x', 1000) FROM range(20000)";
      bench.execute("CREATE TABLE filler (text VARCHAR)");
      after(3_600, checkpoints);

      bench.execute(much);
      after(1, checkpoints);
      after(14, checkpoints);
      assertThat(localEngine.logBytes()).isPositive();
      after(2, checkpoints);
      assertThat(localEngine.logBytes()).isZero();

      bench.execute(much);
      int seconds = 0;
      for (; localEngine.logBytes() > 0 && seconds < 600; seconds += 10) {
        bench.execute("INSERT INTO filler VALUES ('x')");
        after(10, checkpoints);
      }
      assertThat(seconds).isBetween(290, 320);
    }
  }

  private void after(int seconds, Checkpoints checkpoints) {
    now = now.plusSeconds(seconds);
    checkpoints.tryWhenDue();
  }
}
