package io.zipper.migration;

import static io.zipper.sql.SqlText.commas;

import io.zipper.run.LedgerFile;
import io.zipper.settings.Settings;
import io.zipper.settings.StartRefused;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Types;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import javax.sql.DataSource;
import org.springframework.boot.sql.init.dependency.DependsOnDatabaseInitialization;
import org.springframework.stereotype.Component;

/** Migrates the runs of format 1, whose embedded ledger was an H2 database. */
@Component
@DependsOnDatabaseInitialization
class H2Ledger {

  private static final String FILE = "ledger.mv.db";

  private final Path folder;
  private final LedgerFile ledgerFile;
  private final DataSource database;

  H2Ledger(Settings settings, LedgerFile ledgerFile, DataSource database) {
    this.folder = settings.dataDir().toAbsolutePath().normalize();
    this.ledgerFile = ledgerFile;
    this.database = database;
  }

  /** The file goes only once its runs are committed to the present ledger. */
  void takeOver() {
    if (!ledgerFile.isEmbedded() || Files.notExists(folder.resolve(FILE))) {
      return;
    }
    try (Connection ledger = database.getConnection()) {
      if (copy(folder.resolve("ledger"), ledger)) {
        Files.delete(folder.resolve(FILE));
      } else {
        ledgerFile.setAside(FILE);
      }
    } catch (IOException | SQLException e) {
      throw new StartRefused(
          "The runs in " + folder.resolve(FILE) + " cannot be taken over: " + e.getMessage(),
          "Check that the folder is writable, and its disk not full.");
    }
  }

  /**
   * Copies all runs that can be read, in one commit, and says whether those were all. Copying again
   * is harmless. It throws only if the new ledger fails.
   */
  private static boolean copy(Path database, Connection ledger) throws SQLException {
    ledger.setAutoCommit(false);
    boolean whole = true;
    String url =
        "jdbc:h2:file:"
            + database
            + ";MODE=MySQL;IFEXISTS=TRUE;ACCESS_MODE_DATA=r;TRACE_LEVEL_FILE=0";
    try (Connection old = DriverManager.getConnection(url);
        Statement statement = old.createStatement();
        ResultSet runs = statement.executeQuery("SELECT * FROM job_run ORDER BY seq")) {
      insert(runs, ledger);
    } catch (SQLException | RuntimeException | AssertionError e) {
      if (e.getClass().getName().startsWith("org.sqlite")) {
        throw e;
      }
      whole = false;
    }
    ledger.commit();
    return whole;
  }

  private static void insert(ResultSet runs, Connection ledger) throws SQLException {
    ResultSetMetaData columns = runs.getMetaData();
    List<String> names = new ArrayList<>();
    for (int i = 1; i <= columns.getColumnCount(); i++) {
      names.add(columns.getColumnName(i));
    }
    try (PreparedStatement insert =
        ledger.prepareStatement(
            "INSERT OR IGNORE INTO job_run (%s) VALUES (%s)"
                .formatted(String.join(", ", names), commas(names, name -> "?")))) {
      while (runs.next()) {
        for (int i = 1; i <= names.size(); i++) {
          insert.setObject(
              i,
              columns.getColumnType(i) == Types.TIMESTAMP
                  ? runs.getObject(i, LocalDateTime.class)
                  : runs.getObject(i));
        }
        insert.executeUpdate();
      }
    }
  }
}
