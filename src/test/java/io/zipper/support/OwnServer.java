package io.zipper.support;

import java.nio.file.Path;
import java.util.List;

/** A database server that a test may stop and start. */
public final class OwnServer implements AutoCloseable {
  private final Database database;
  private final List<String> command;
  private final Path log;
  private Process process;

  OwnServer(Database database, List<String> command, Path log, Process process) {
    this.database = database;
    this.command = command;
    this.log = log;
    this.process = process;
  }

  public Database database() {
    return database;
  }

  /** A clean stop, since the tests' servers do not flush each commit. */
  public void stop() {
    if (database.isPostgres()) {
      String server =
          process
                  .children()
                  .filter(_ -> command.getFirst().equals("runuser"))
                  .findFirst()
                  .orElse(process.toHandle())
                  .pid()
              + "";
      // A fast shutdown, which does not wait for clients.
      Processes.run(log, List.of("sh", "-c", "kill -INT " + server));
    } else {
      database.run("SHUTDOWN");
    }
    process.onExit().join();
  }

  public void start() {
    process = Processes.start(log, command);
    Processes.awaitReady(process, log, () -> database.lines("SELECT 1"));
  }

  @Override
  public void close() {
    Processes.kill(process);
  }
}
