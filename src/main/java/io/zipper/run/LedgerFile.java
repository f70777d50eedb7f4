package io.zipper.run;

import com.zaxxer.hikari.HikariDataSource;
import io.zipper.settings.Settings;
import io.zipper.settings.StartRefused;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Clock;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.apache.commons.io.FileUtils;
import org.flywaydb.core.Flyway;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.flyway.autoconfigure.FlywayMigrationStrategy;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.stereotype.Component;

/**
 * The file of the embedded ledger. The history does not depend on it, so one that is damaged is set
 * aside, and the service starts with a new one.
 */
@Component
public class LedgerFile implements FlywayMigrationStrategy {
  private static final Logger LOG = LoggerFactory.getLogger(LedgerFile.class);
  private static final String SET_ASIDE = ".damaged-";
  private static final int SQLITE_BUSY = 5;
  private static final int SQLITE_CORRUPT = 11;
  // A missing table, a malformed page, and a file that is no database. A full disk is no damage.
  private static final Set<Integer> SQLITE_DAMAGE = Set.of(1, SQLITE_CORRUPT, 26);

  private final Path folder;
  private final HikariDataSource pool;
  private final Clock clock;

  LedgerFile(Settings settings, DataSource database, Clock clock) throws SQLException {
    this.folder = settings.dataDir().toAbsolutePath().normalize();
    this.pool = database.unwrap(HikariDataSource.class);
    this.clock = clock;
  }

  /** If not, the ledger is in MySQL, and there is no file. */
  public boolean isEmbedded() {
    return pool.getJdbcUrl().startsWith("jdbc:sqlite:");
  }

  @Override
  public void migrate(Flyway flyway) {
    if (!isEmbedded()) {
      flyway.migrate();
      return;
    }
    try {
      Files.createDirectories(folder);
      checkOrSetAside();
      flyway.migrate();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (SQLException e) {
      throw new StartRefused(
          "The ledger in " + folder + " cannot be opened: " + e.getMessage(),
          e.getErrorCode() == SQLITE_BUSY
              ? "Another service is using that folder. Give each its own zipper.data-dir."
              : "Check that the folder is writable, and its disk not full.");
    }
  }

  private void checkOrSetAside() throws SQLException, IOException {
    Path file = folder.resolve(Settings.LEDGER_FILE);
    try (Connection ledger = DriverManager.getConnection("jdbc:sqlite:" + file);
        Statement statement = ledger.createStatement()) {
      try (ResultSet verdict = statement.executeQuery("PRAGMA quick_check(1)")) {
        if (!verdict.next() || !verdict.getString(1).equals("ok")) {
          throw new SQLException("its pages do not add up", "", SQLITE_CORRUPT);
        }
      }
      if (Files.size(file) == 0) {
        // Only a new file takes this. With it, pruned runs give their disk back.
        statement.execute("PRAGMA auto_vacuum = FULL");
      }
    } catch (SQLException e) {
      if (!SQLITE_DAMAGE.contains(e.getErrorCode())) {
        throw e;
      }
      setAside(Settings.LEDGER_FILE + "-wal");
      setAside(Settings.LEDGER_FILE);
    }
  }

  /** Moves a damaged file of the ledger out of the way, and says so. */
  public void setAside(String name) throws IOException {
    if (Files.exists(folder.resolve(name))) {
      Path aside =
          Files.move(folder.resolve(name), folder.resolve(name + SET_ASIDE + clock.millis()));
      LOG.warn(
          "The ledger was damaged, and is set aside as {}. The history is whole, but earlier runs"
              + " may be missing from /runs.",
          aside);
    }
  }

  /** The names of the damaged ledgers in the data folder. */
  public List<String> setAside() {
    return Stream.ofNullable(
            folder
                .toFile()
                .list((parent, name) -> name.startsWith("ledger.") && name.contains(SET_ASIDE)))
        .flatMap(Stream::of)
        .sorted()
        .toList();
  }

  /**
   * Removes from the disk what was deleted from the ledger, and the damaged ledgers that may still
   * hold it.
   */
  public void wipeDeleted() {
    if (isEmbedded()) {
      new JdbcTemplate(pool).execute("PRAGMA wal_checkpoint(TRUNCATE)");
    }
    setAside().forEach(name -> FileUtils.deleteQuietly(folder.resolve(name).toFile()));
  }

  public void copyTo(Path file) {
    new JdbcTemplate(pool).update("VACUUM INTO ?", file.toString());
  }
}
