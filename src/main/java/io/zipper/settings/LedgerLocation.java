package io.zipper.settings;

import java.nio.file.Path;
import java.util.Map;
import org.springframework.boot.EnvironmentPostProcessor;
import org.springframework.boot.SpringApplication;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.MapPropertySource;

/**
 * Gives the embedded ledger's URL the data folder as an absolute path, since H2 refuses a bare
 * relative one.
 */
final class LedgerLocation implements EnvironmentPostProcessor {
  @Override
  public void postProcessEnvironment(
      ConfigurableEnvironment environment, SpringApplication application) {
    String folder =
        Path.of(environment.getRequiredProperty("zipper.data-dir"))
            .toAbsolutePath()
            .normalize()
            .toString();
    environment
        .getPropertySources()
        .addLast(new MapPropertySource("ledger", Map.of("zipper.ledger-dir", folder)));
  }
}
