package io.zipper.run;

import static io.zipper.support.Rows.D1;
import static io.zipper.support.Rows.D2;
import static io.zipper.support.Rows.D3;
import static io.zipper.support.Rows.lines;
import static io.zipper.support.Rows.one;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.zipper.settings.Settings;
import io.zipper.support.Processes;
import io.zipper.support.Reply;
import io.zipper.support.TestTable;
import io.zipper.support.Zipper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The embedded ledger is small, and whatever becomes of it, the history is served. */
class LedgerTest {
  @ParameterizedTest
  @ValueSource(strings = {"missing", "garbage", "cut"})
  void aLedgerThatIsLostIsRebuiltFromTheWarehouse(String fate) throws IOException {
    Path folder = Processes.folder("data");
    Path file = folder.resolve(Settings.LEDGER_FILE);
    TestTable table;
    String id;
    try (Zipper zipper = Zipper.start(folder, List.of())) {
      table = zipper.api().table();
      id = table.full(D1, one("A")).ok().json().get("id").asString();
    }
    switch (fate) {
      case "missing" -> Files.delete(file);
      case "garbage" -> Files.writeString(file, "no database".repeat(999));
      default ->
          Files.write(file, Arrays.copyOf(Files.readAllBytes(file), (int) Files.size(file) / 2));
    }
    try (Zipper zipper = Zipper.start(folder, List.of())) {
      Reply run = zipper.api().get("/runs/" + id);
      assertThat(run.counts() + " " + run.json().get("date").asString()).isEqualTo("1 0 0 0 " + D1);
      assertThat(run.warnings()).contains("rebuilt");
      assertThat(zipper.api().get("/actuator/health").ok().text().contains("damaged"))
          .isEqualTo(!fate.equals("missing"));
      table.on(zipper.api()).full(D2, one("B")).ok();
    }
  }

  @Test
  void aDamagedLedgerOfFormatOneIsSetAside() throws IOException {
    Path folder = Processes.folder("data");
    Files.writeString(
        folder.resolve("ledger.mv.db"), "H:2,block:9,blockSize:1000,chunk:7".repeat(999));
    try (Zipper zipper = Zipper.start(folder, List.of())) {
      zipper.api().table().full(D1, one("A")).ok();
      assertThat(zipper.api().get("/actuator/health").ok().text()).contains("ledger.mv.db.damaged");
    }
  }

  @Test
  void oldRunsArePrunedButNotTheLastSuccess() {
    try (Zipper zipper =
        Zipper.start("--zipper.retention-interval=100ms", "--zipper.runs.keep-most=2")) {
      TestTable table = zipper.api().table();
      List.of(D1, D2).forEach(date -> table.full(date, one("A")).ok());
      List.of(1, 2, 3).forEach(again -> table.full(D3, List.of()).is(422));
      await()
          .until(() ->
              lines(zipper.api().get("/runs").json().get("runs").values(), "date")
                  .equals(List.of(D3, D3, D2)));
    }
    try (Zipper zipper =
        Zipper.start("--zipper.retention-interval=100ms", "--zipper.runs.keep-for=1s")) {
      zipper.api().table().post("verify").ok();
      await().until(() -> zipper.api().get("/runs").json().get("runs").isEmpty());
    }
  }
}
