package io.zipper.support;

import io.zipper.ZipperApplication;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.springframework.boot.SpringApplication;
import org.springframework.context.ConfigurableApplicationContext;

/** The service, in the tests' own JVM. */
public record Zipper(ConfigurableApplicationContext context, Path dataDir)
    implements AutoCloseable {
  private static Zipper shared;

  public static Zipper start(Path dataDir, List<String> settings) {
    List<String> all =
        new ArrayList<>(
            List.of(
                "--server.port=0", "--zipper.data-dir=" + dataDir, "--logging.level.root=warn"));
    all.addAll(settings);
    return new Zipper(
        SpringApplication.run(ZipperApplication.class, all.toArray(String[]::new)), dataDir);
  }

  public static Zipper start(String... settings) {
    return start(Processes.folder("data"), List.of(settings));
  }

  /**
   * A service with these settings, and the connection {@code shop} if there is a MySQL to be had.
   */
  public static Zipper withShop(List<String> settings) {
    List<String> all = new ArrayList<>(settings);
    if (Servers.hasMySql()) {
      all.addAll(Servers.mySql().settings("zipper.connections.shop"));
    }
    return start(Processes.folder("data"), all);
  }

  /** One service with default settings, for all the tests that need no other. */
  public static synchronized Zipper shared() {
    if (shared == null) {
      shared = withShop(List.of());
    }
    return shared;
  }

  public Api api() {
    return new Api(
        "http://127.0.0.1:" + context.getEnvironment().getProperty("local.server.port"), null);
  }

  @Override
  public void close() {
    context.close();
  }
}
