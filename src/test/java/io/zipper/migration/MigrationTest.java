package io.zipper.migration;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.zipper.history.Layout;
import io.zipper.local.LocalEngine;
import io.zipper.local.LocalSession;
import io.zipper.sql.Cancellation;
import io.zipper.support.Processes;
import io.zipper.support.Zipper;
import io.zipper.support.ZipperProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.springframework.util.FileSystemUtils;

/** What a release stored opens whole. */
class MigrationTest {
  @Test
  void formatOneOpensWholeAndANewerOneIsRefused() throws IOException {
    Path folder = Processes.unpack(Files.newInputStream(FormatFixture.BACKUP));
    try (Zipper zipper = Zipper.start(folder, List.of())) {
      assertThat(FormatFixture.answers(zipper.api()))
          .isEqualTo(Files.readString(FormatFixture.ANSWERS));
      FormatFixture.assertWhole(zipper);
      try (LocalSession bench =
          zipper.context().getBean(LocalEngine.class).open(new Cancellation())) {
        bench.execute("UPDATE zipper.format SET version = " + (Layout.FORMAT + 1));
      }
    }
    assertThatThrownBy(() -> Zipper.start(folder, List.of("--logging.level.org=off")))
        .rootCause()
        .hasMessageContaining("newer Zipper");
  }

  /** Each life is killed as soon as its log shows a later statement of the migration. */
  @Test
  void aKillDuringTheMigrationLosesNothing() throws IOException {
    try (ZipperProcess service =
        new ZipperProcess(List.of(), List.of("--logging.level.io.zipper.sql=debug"))) {
      service.kill();
      FileSystemUtils.deleteRecursively(service.dataDir());
      Files.move(Processes.unpack(Files.newInputStream(FormatFixture.BACKUP)), service.dataDir());
      for (String statement :
          List.of(
              "SELECT version FROM", "UPDATE zipper.format", "DELETE FROM zipper.fixture__log")) {
        Files.delete(service.log());
        service.launch();
        await()
            .atMost(Duration.ofMinutes(1))
            .pollInterval(Duration.ofMillis(1))
            .until(() -> {
              String log = Files.readString(service.log(), ISO_8859_1);
              // The kill before may have come too late.
              return log.contains(statement) || log.contains("Started ZipperApplication");
            });
        service.kill();
      }
      try (Zipper zipper = Zipper.start(service.dataDir(), List.of())) {
        assertThat(FormatFixture.answers(zipper.api()))
            .isEqualTo(Files.readString(FormatFixture.ANSWERS));
        FormatFixture.assertWhole(zipper);
      }
    }
  }
}
