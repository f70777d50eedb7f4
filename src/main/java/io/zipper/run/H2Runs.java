package io.zipper.run;

import static io.zipper.sql.Sql.commas;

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

/** Migrates the runs of an H2 ledger. */
final class H2Runs {
  private H2Runs() {}

  /**
   * Copies all runs that can be read, in one commit, and says whether those were all. Copying again
   * is harmless. It throws only if the new ledger fails.
   */
  static boolean copy(Path database, Connection ledger) throws SQLException {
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
