package io.zipper;

import static io.zipper.support.Rows.D1;
import static io.zipper.support.Rows.one;
import static org.assertj.core.api.Assertions.assertThat;

import io.zipper.support.Api;
import io.zipper.support.Processes;
import io.zipper.support.Rows;
import io.zipper.support.TestTable;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The packaged jar, whose class path is not that of the other tests. */
class JarIT {
  @Test
  void itStartsWithNoWarningAndKeepsAHistory() {
    Path folder = Processes.folder("jar");
    Path log = folder.resolve("log");
    int port = Processes.freePort();
    Api api = new Api("http://127.0.0.1:" + port, null);
    Process process =
        Processes.start(
            log,
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-jar",
                "target/zipper.jar",
                "--server.port=" + port,
                "--zipper.data-dir=" + folder.resolve("data")));
    try {
      Processes.awaitReady(process, log, () -> api.get("/actuator/health/readiness").ok());
      TestTable table = api.table();
      table.full(D1, one("A")).ok();
      assertThat(Rows.lines(api.sql("FROM " + table.name()).rows(), "v")).containsExactly("A");
      table.get("snapshot?format=xlsx").ok();
      api.get("/").ok();
      assertThat(Processes.read(log)).doesNotContain("WARN", "SLF4J");
    } finally {
      Processes.kill(process);
    }
  }
}
