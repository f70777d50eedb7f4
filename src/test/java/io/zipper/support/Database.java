package io.zipper.support;

import java.net.URI;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;

/** A database server of the tests' own. */
public record Database(String url, String user, String password) {

  /** Runs statements, which semicolons at the end of a line separate. */
  public void run(String statements) {
    try (Connection connection = connect();
        Statement statement = connection.createStatement()) {
      statement.setEscapeProcessing(false);
      for (String sql : statements.split(";\\s*(\n|$)", 0)) {
        statement.execute(sql);
      }
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Each row as text, with spaces between its values. */
  public List<String> lines(String query) {
    try (Connection connection = connect()) {
      return lines(connection, query);
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  public static List<String> lines(Connection connection, String query) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet result = statement.executeQuery(query)) {
      List<String> lines = new ArrayList<>();
      while (result.next()) {
        StringJoiner line = new StringJoiner(" ");
        for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
          line.add(result.getString(i));
        }
        lines.add(line.toString());
      }
      return lines;
    }
  }

  public Connection connect() throws SQLException {
    return DriverManager.getConnection(url, user, password);
  }

  public boolean isPostgres() {
    return url.startsWith("jdbc:postgresql:");
  }

  public int port() {
    return URI.create(url.substring("jdbc:".length())).getPort();
  }

  /** The same database, reached on another port. */
  public Database via(int otherPort) {
    return new Database(url.replace(":" + port(), ":" + otherPort), user, password);
  }

  /** The service's settings for it, under a prefix such as {@code spring.datasource}. */
  public List<String> settings(String prefix) {
    return List.of(
        "--" + prefix + ".url=" + url,
        "--" + prefix + ".username=" + user,
        "--" + prefix + ".password=" + password);
  }
}
