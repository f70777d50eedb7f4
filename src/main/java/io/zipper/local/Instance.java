package io.zipper.local;

import java.io.File;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Properties;
import org.duckdb.DuckDBConnection;
import org.jspecify.annotations.Nullable;

/** Starts DuckDB within its bounds, and confined to its database and the scratch folder. */
final class Instance {
  // Pinned, so that a newer driver does not write a format that this release could not reopen.
  // Later formats pack text so that reading a few rows of it takes four times as long.
  private static final String STORAGE_VERSION = "v1.2.0";

  private Instance() {}

  static DuckDBConnection open(
      @Nullable Path database, LocalEngine.Bounds bounds, long memoryBytes, Path scratchRoot)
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
    settings.setProperty("memory_limit", memoryBytes + "B");
    settings.setProperty("checkpoint_threshold", bounds.logBytes() + "B");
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
      statement.execute("SET allowed_configs = ['memory_limit']");
      statement.execute("SET lock_configuration = true");
    }
    return connection;
  }

  /** Says whether the limit took. */
  static boolean limitMemory(Connection instance, long bytes) {
    try (Statement statement = instance.createStatement()) {
      statement.execute("SET memory_limit = '" + bytes + "B'");
      return true;
    } catch (SQLException e) {
      return false;
    }
  }
}
