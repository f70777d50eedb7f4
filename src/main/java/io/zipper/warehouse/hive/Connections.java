package io.zipper.warehouse.hive;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.zipper.problem.Code;
import io.zipper.settings.Settings;
import io.zipper.sql.Cancellation;
import io.zipper.sql.Endpoint;
import io.zipper.sql.SqlFailure;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Deque;
import java.util.Optional;
import java.util.concurrent.ConcurrentLinkedDeque;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps sessions open between uses, since a new one can cost a cluster many seconds. */
final class Connections implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Connections.class);
  private static final int MOST_IDLE = 4;

  private final Settings.Cluster cluster;
  private final Deque<Link> idle = new ConcurrentLinkedDeque<>();

  /** An open connection, and what is at its other end. */
  record Link(Connection connection, Server server) {}

  Connections(Settings.Cluster cluster) {
    this.cluster = cluster;
  }

  /** A session that has just answered. */
  HiveSession open(Cancellation cancellation, String workPrefix) {
    for (Link link = idle.pollFirst(); link != null; link = idle.pollFirst()) {
      try {
        if (link.connection().isValid(5)) {
          return new HiveSession(link, this, cancellation, workPrefix);
        }
      } catch (SQLException e) {
        LOG.debug("An idle connection had died", e);
      }
      discard(link);
    }
    return openNew(cancellation, workPrefix);
  }

  HiveSession openNew(Cancellation cancellation, String workPrefix) {
    Endpoint endpoint =
        new Endpoint(
            withTimeout(requireNonNull(cluster.url())), cluster.username(), cluster.password());
    try {
      Connection connection =
          DriverManager.getConnection(
              endpoint.url(),
              requireNonNullElse(endpoint.username(), ""),
              requireNonNullElse(endpoint.password(), ""));
      Link link = new Link(connection, Server.of(connection));
      link.server().settings().forEach(setting -> set(connection, setting));
      return new HiveSession(link, this, cancellation, workPrefix);
    } catch (SQLException e) {
      // Without its cause, which repeats the URL.
      throw Code.WAREHOUSE_FAILED.because(
          "The warehouse could not be reached: %s. Check that it is up, and zipper.warehouse.url, .username and .password."
              .formatted(endpoint.scrub(new SqlFailure(e).reason())));
    }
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

  void release(Link link) {
    idle.addFirst(link);
    if (idle.size() > MOST_IDLE) {
      Optional.ofNullable(idle.pollLast()).ifPresent(Connections::discard);
    }
  }

  private static void discard(Link link) {
    try {
      link.connection().close();
    } catch (SQLException e) {
      LOG.debug("The connection was already gone", e);
    }
  }

  @Override
  public void close() {
    idle.forEach(Connections::discard);
  }
}
