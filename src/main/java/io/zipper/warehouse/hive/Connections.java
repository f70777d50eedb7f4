package io.zipper.warehouse.hive;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.zaxxer.hikari.HikariDataSource;
import io.zipper.problem.Code;
import io.zipper.problem.Problem;
import io.zipper.settings.Settings;
import io.zipper.sql.Cancellation;
import io.zipper.sql.Endpoint;
import io.zipper.sql.SqlFailure;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** A pool of sessions, since a new one can cost a cluster many seconds. */
final class Connections implements AutoCloseable {

  private static final Logger LOG = LoggerFactory.getLogger(Connections.class);

  // Runs and queries have bounds of their own, so nobody waits here for another's connection.
  private static final int MOST_OPEN = 256;
  private static final long POLL_MILLIS = 250;

  private final Endpoint endpoint;
  private final HikariDataSource pool = new HikariDataSource();
  private volatile Server server = Server.HIVE;
  private volatile @Nullable SQLException lastRefusal;

  Connections(Settings.Cluster cluster) {
    this.endpoint =
        new Endpoint(
            withTimeout(requireNonNull(cluster.url())), cluster.username(), cluster.password());
    pool.setPoolName("warehouse");
    pool.setDataSource(
        new DriverManagerDataSource() {
          @Override
          public Connection getConnection() throws SQLException {
            return connect();
          }
        });
    pool.setMinimumIdle(0);
    pool.setMaximumPoolSize(MOST_OPEN);
    pool.setInitializationFailTimeout(-1);
    pool.setConnectionTimeout(POLL_MILLIS);
    // What cut one connection has mostly cut all, and the pool tests none that was used a moment
    // ago.
    pool.setExceptionOverride(
        new BrokenTransport(() -> pool.getHikariPoolMXBean().softEvictConnections()));
  }

  /** The kind of server, once a session has been opened. */
  Server server() {
    return server;
  }

  /** It waits for as long as the server takes to connect, and no longer once that has refused. */
  HiveSession open(Cancellation cancellation, String workPrefix) {
    SQLException earlier = lastRefusal;
    while (true) {
      try {
        return new HiveSession(pool.getConnection(), server, cancellation, workPrefix);
      } catch (SQLTransientConnectionException stillConnecting) {
        SQLException refusal = lastRefusal;
        if (refusal != null && !refusal.equals(earlier)) {
          throw unreachable(refusal);
        }
        cancellation.check();
      } catch (SQLException e) {
        throw unreachable(e);
      }
    }
  }

  /** A session that has no past, and is not kept. */
  HiveSession openNew(Cancellation cancellation, String workPrefix) {
    try {
      return new HiveSession(connect(), server, cancellation, workPrefix);
    } catch (SQLException e) {
      throw unreachable(e);
    }
  }

  private Connection connect() throws SQLException {
    try {
      Connection connection =
          DriverManager.getConnection(
              endpoint.url(),
              requireNonNullElse(endpoint.username(), ""),
              requireNonNullElse(endpoint.password(), ""));
      server = Server.of(connection);
      server.settings().forEach(setting -> set(connection, setting));
      return connection;
    } catch (SQLException | RuntimeException e) {
      // Without its cause, which repeats the URL.
      SQLException refusal = new SQLException(endpoint.scrub(String.valueOf(e.getMessage())));
      lastRefusal = refusal;
      throw refusal;
    }
  }

  private static Problem unreachable(SQLException refusal) {
    return Code.WAREHOUSE_FAILED.because(
        "The warehouse could not be reached: %s. Check that it is up, and zipper.warehouse.url, .username and .password."
            .formatted(new SqlFailure(refusal).reason()));
  }

  /**
   * A working server answers a poll every few seconds, however long its job. A silent one is given
   * up.
   */
  private static String withTimeout(String url) {
    return url.contains("socketTimeout=")
        ? url
        : url.replaceFirst("^(jdbc:hive2://[^/;?#]*)/?([^?#]*)", "$1/$2;socketTimeout=600000");
  }

  /** A server may be too old for a setting, or forbid it. */
  private static void set(Connection connection, String setting) {
    try (Statement statement = connection.createStatement()) {
      statement.execute("SET " + setting);
    } catch (SQLException e) {
      LOG.warn("The warehouse refused the setting {}: {}", setting, e.getMessage());
    }
  }

  @Override
  public void close() {
    pool.close();
  }
}
