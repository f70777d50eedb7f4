package io.zipper.migration;

import static io.zipper.support.Rows.D3;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.zipper.history.Layout;
import io.zipper.local.LocalEngine;
import io.zipper.local.LocalSession;
import io.zipper.sql.Cancellation;
import io.zipper.support.Processes;
import io.zipper.support.TestTable;
import io.zipper.support.Zipper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What a release stored opens whole. */
class MigrationTest {
  @Test
  void formatOneOpensWholeAndANewerOneIsRefused() throws IOException {
    Path folder = Processes.unpack(Files.newInputStream(FormatFixture.BACKUP));
    try (Zipper zipper = Zipper.start(folder, List.of())) {
      assertThat(FormatFixture.answers(zipper.api()))
          .isEqualTo(Files.readString(FormatFixture.ANSWERS));
      TestTable table = new TestTable(zipper.api(), FormatFixture.TABLE);
      table.revert(D3).ok();
      // The fixture does not say which of its events is the newest.
      String anHourEarlier = FormatFixture.EVENT.replace("32800000", "29200000");
      table.events("canal", anHourEarlier.replace("'n':'4'", "'n':'3'")).ok();
      table.events("canal", FormatFixture.EVENT).ok();
      assertThat(table.lines("journal?key=4", "n", "_effective"))
          .containsExactlyInAnyOrder("4.00 true", "3.00 false");
      table.post("verify").ok();
      try (LocalSession bench =
          zipper.context().getBean(LocalEngine.class).open(new Cancellation())) {
        bench.execute("UPDATE zipper.format SET version = " + (Layout.FORMAT + 1));
      }
    }
    assertThatThrownBy(() -> Zipper.start(folder, List.of("--logging.level.org=off")))
        .rootCause()
        .hasMessageContaining("newer Zipper");
  }
}
