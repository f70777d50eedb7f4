package io.zipper.settings;

import java.nio.file.Path;
import java.util.Map;
import org.springframework.boot.EnvironmentPostProcessor;
import org.springframework.boot.SpringApplication;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.MapPropertySource;

/** Puts the ledger in the data folder, unless the settings name a database for it. */
final class LedgerLocation implements EnvironmentPostProcessor {
  // Each commit reaches the disk, deleted text is overwritten, and no second service can open the
  // file.
  private static final String DURABLE =
      "?journal_mode=WAL&synchronous=FULL&secure_delete=true&locking_mode=EXCLUSIVE";

  @Override
  public void postProcessEnvironment(
      ConfigurableEnvironment environment, SpringApplication application) {
    Path file =
        Path.of(environment.getRequiredProperty("zipper.data-dir"), Settings.LEDGER_FILE)
            .toAbsolutePath()
            .normalize();
    Map<String, Object> defaults =
        environment.containsProperty("spring.datasource.url")
            ? Map.of(
                "spring.flyway.locations",
                "classpath:db/migration/mysql",
                "spring.datasource.hikari.connection-timeout",
                5_000)
            : Map.of(
                "spring.flyway.locations",
                "classpath:db/migration/sqlite",
                "spring.datasource.url",
                "jdbc:sqlite:" + file + DURABLE,
                "spring.datasource.hikari.maximum-pool-size",
                1,
                // Its one connection may wait for a backup's copy.
                "spring.datasource.hikari.connection-timeout",
                60_000);

    environment.getPropertySources().addLast(new MapPropertySource("ledger", defaults));
  }
}
