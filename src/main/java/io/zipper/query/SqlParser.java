package io.zipper.query;

import io.zipper.sql.Cancellation;
import io.zipper.sql.SqlFailure;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Map;
import java.util.Properties;
import org.duckdb.DuckDBConnection;
import org.springframework.stereotype.Component;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.StreamWriteConstraints;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * DuckDB's own parser, in an empty database. The warehouse's is pinned to an older storage format,
 * and would leave out of a tree what that format lacks.
 */
@Component
class SqlParser implements AutoCloseable {
  // DuckDB's own limit on nesting comes first.
  private static final int DEEPEST = 20_000;
  private static final JsonMapper TREES =
      new JsonMapper(
          JsonFactory.builder()
              .streamReadConstraints(
                  StreamReadConstraints.builder().maxNestingDepth(DEEPEST).build())
              .streamWriteConstraints(
                  StreamWriteConstraints.builder().maxNestingDepth(DEEPEST).build())
              .build());

  private final DuckDBConnection instance;

  SqlParser() throws SQLException {
    Properties settings = new Properties();
    settings.putAll(
        Map.of(
            "storage_compatibility_version",
            "latest",
            "threads",
            "1",
            "async_threads",
            "0",
            "enable_external_access",
            "false",
            "autoload_known_extensions",
            "false"));
    instance = DriverManager.getConnection("jdbc:duckdb:", settings).unwrap(DuckDBConnection.class);
  }

  /** The tree of the text's statements, or of why it has none. */
  JsonNode parse(String text, Cancellation cancellation) {
    return TREES.readTree(call("json_serialize_sql", text, cancellation));
  }

  String unparse(JsonNode tree, Cancellation cancellation) {
    return call("json_deserialize_sql", TREES.writeValueAsString(tree), cancellation);
  }

  private String call(String function, String argument, Cancellation cancellation) {
    try (Connection connection = instance.duplicate();
        PreparedStatement statement =
            connection.prepareStatement("SELECT " + function + "(CAST(? AS VARCHAR))")) {
      statement.setString(1, argument);
      try (ResultSet result = cancellation.during(statement::cancel, statement::executeQuery)) {
        result.next();
        return result.getString(1);
      }
    } catch (SQLException e) {
      throw new SqlFailure(e);
    }
  }

  @Override
  public void close() throws SQLException {
    instance.close();
  }
}
