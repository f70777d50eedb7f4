package io.zipper;

import io.zipper.local.Admission;
import io.zipper.local.LocalEngine;
import io.zipper.settings.Settings;
import io.zipper.settings.StartRefused;
import io.zipper.source.jdbc.Databases;
import io.zipper.source.jdbc.Sources;
import io.zipper.warehouse.Migration;
import io.zipper.warehouse.Warehouse;
import io.zipper.warehouse.duckdb.DuckDbWarehouse;
import io.zipper.warehouse.hive.HiveWarehouse;
import java.nio.file.Path;
import java.time.Clock;
import java.time.ZoneId;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Makes the parts that know nothing of Spring from the service's settings. */
@Configuration(proxyBeanMethods = false)
class Wiring {
  @Bean
  Clock clock() {
    return Clock.system(ZoneId.systemDefault());
  }

  @Bean
  Admission admission(LocalEngine localEngine) {
    return localEngine.admission();
  }

  @Bean
  LocalEngine localEngine(Settings settings) {
    Path database =
        settings.warehouse().url() == null
            ? settings.dataDir().resolve(Settings.WAREHOUSE_FILE)
            : null;
    return new LocalEngine(settings.dataDir(), database, settings.duckdb());
  }

  @Bean
  Warehouse warehouse(Settings settings, LocalEngine localEngine, Migration migration) {
    Settings.Cluster cluster = settings.warehouse();
    if (cluster.url() == null) {
      return new DuckDbWarehouse(localEngine, migration);
    }
    if (!cluster.url().startsWith("jdbc:hive2:")) {
      throw new StartRefused(
          "zipper.warehouse.url is not a jdbc:hive2: URL.",
          "Correct it, or remove it to use the embedded warehouse.");
    }
    return new HiveWarehouse(cluster, localEngine, migration);
  }

  @Bean
  Databases databases(Settings settings) {
    return new Databases(settings.connections());
  }

  @Bean
  Sources sources(Databases databases) {
    return new Sources(databases);
  }
}
