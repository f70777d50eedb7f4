package io.zipper.workbench;

import com.sun.management.OperatingSystemMXBean;
import java.io.File;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Properties;
import org.duckdb.DuckDBConnection;
import org.jspecify.annotations.Nullable;

/** Starts DuckDB within its bounds, and confined to its database and the scratch folder. */
final class Instance {
  // Pinned, so that a newer driver does not write a format that this release could not reopen.
  private static final String STORAGE_VERSION = "v2.0.0";

  private Instance() {}

  static DuckDBConnection open(@Nullable Path database, Workbench.Bounds bounds, Path scratchRoot)
      throws SQLException {
    Properties settings = new Properties();
    settings.setProperty("autoinstall_known_extensions", "false");
    settings.setProperty("autoload_known_extensions", "false");
    settings.setProperty("enable_external_file_cache", "false");
    // With these threads DuckDB writes a file's pieces out of order, and a download is sent as it
    // grows.
    settings.setProperty("async_threads", "0");
    settings.setProperty("storage_compatibility_version", STORAGE_VERSION);

    settings.setProperty("temp_directory", scratchRoot.resolve("spill").toString());
    long memory =
        bounds.memoryLimit() == null ? machineMemory() / 2 : bounds.memoryLimit().toBytes();
    settings.setProperty("memory_limit", memory + "B");
    // Only a backstop: a checkpoint that waits for a sort does not compress rows that are about to
    // move.
    settings.setProperty("checkpoint_threshold", Math.min(memory / 4, 1L << 30) + "B");
    if (bounds.spillLimit() != null) {
      settings.setProperty("max_temp_directory_size", bounds.spillLimit().toBytes() + "B");
    }
    String url = "jdbc:duckdb:" + (database == null ? "" : database.toAbsolutePath());
    DuckDBConnection connection =
        DriverManager.getConnection(url, settings).unwrap(DuckDBConnection.class);
    try (Statement statement = connection.createStatement()) {
      statement.execute("SET GLOBAL TimeZone = 'UTC'");
      statement.execute(
          "SET allowed_directories = ["
              + DuckDbDialect.INSTANCE.string(scratchRoot + File.separator)
              + "]");
      statement.execute("SET enable_external_access = false");
      statement.execute("SET lock_configuration = true");
    }
    return connection;
  }

  private static long machineMemory() {
    return ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize();
  }
}
