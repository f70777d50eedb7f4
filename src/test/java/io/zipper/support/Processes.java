package io.zipper.support;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import org.opentest4j.TestAbortedException;
import org.springframework.util.FileSystemUtils;

/** Starts the servers that tests need, and ends them with the JVM. */
public final class Processes {
  private Processes() {}

  public static int freePort() {
    try (ServerSocket probe = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return probe.getLocalPort();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** A folder that is deleted when the JVM ends. */
  public static Path folder(String purpose) {
    try {
      Path folder = Files.createTempDirectory("zipper-" + purpose);
      Runtime.getRuntime()
          .addShutdownHook(new Thread(() -> FileSystemUtils.deleteRecursively(folder.toFile())));
      return folder;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static Optional<Path> onPath(String program) {
    return Arrays.stream(
            (System.getenv("PATH") + File.pathSeparator + "/usr/sbin").split(File.pathSeparator))
        .map(folder -> Path.of(folder, program))
        .filter(Files::isExecutable)
        .findFirst();
  }

  public static Process start(Path log, List<String> command) {
    try {
      Process process =
          new ProcessBuilder(command)
              .redirectErrorStream(true)
              .redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile()))
              .start();
      Runtime.getRuntime().addShutdownHook(new Thread(() -> kill(process)));
      return process;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** kill -9, of the process and its children. */
  public static void kill(Process process) {
    process.descendants().forEach(ProcessHandle::destroyForcibly);
    process.destroyForcibly().onExit().join();
  }

  public static void run(Path log, List<String> command) {
    if (start(log, command).onExit().join().exitValue() != 0) {
      throw new IllegalStateException(command + " failed: " + read(log));
    }
  }

  /** Waits until the probe stops throwing. */
  public static void awaitReady(Process process, Path log, Callable<?> probe) {
    await()
        .atMost(Duration.ofMinutes(10))
        .ignoreExceptions()
        .until(() -> !process.isAlive() || probe.call() != null);
    if (!process.isAlive()) {
      throw new IllegalStateException("It did not start: " + read(log));
    }
  }

  public static String read(Path log) {
    try {
      return new String(Files.readAllBytes(log), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * Skips the test, saying why in one line. Under CI=true nothing may be skipped, so there it
   * fails.
   */
  public static RuntimeException unavailable(String reason) {
    if ("true".equals(System.getenv("CI"))) {
      return new IllegalStateException(reason);
    }
    if (System.setProperty("skipped " + reason, "yes") == null) {
      System.out.println("SKIPPED: " + reason);
    }
    return new TestAbortedException(reason);
  }

  /** A data folder with the files of a backup. */
  public static Path unpack(InputStream backup) throws IOException {
    Path folder = folder("restored");
    try (ZipInputStream zip = new ZipInputStream(backup)) {
      for (ZipEntry file = zip.getNextEntry(); file != null; file = zip.getNextEntry()) {
        Files.copy(zip, folder.resolve(file.getName()));
      }
    }
    return folder;
  }
}
