package io.zipper.source.jdbc;

import static java.util.Objects.requireNonNull;

import io.zipper.problem.Code;
import io.zipper.problem.Problem;
import io.zipper.sql.Endpoint;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.TreeMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The databases that the service's settings name, as sources and as the targets of copies. */
public final class Databases {
  private static final Logger LOG = LoggerFactory.getLogger(Databases.class);
  private static final int LONGEST_SILENCE_MILLIS = 3_600_000;

  private final Map<String, Endpoint> endpoints;

  public Databases(Map<String, Endpoint> endpoints) {
    this.endpoints = new TreeMap<>(endpoints);
    names().forEach(this::vendor);
  }

  public Set<String> names() {
    return Collections.unmodifiableSet(endpoints.keySet());
  }

  /** Refuses, with that code, a name that the settings lack. */
  public void checkNamed(String name, Code code) {
    if (!endpoints.containsKey(name)) {
      throw code.because(
          "The service has no connection %s; it has %s. Correct the name, or start it with zipper.connections.<name>.url."
              .formatted(Problem.quote(name), names()));
    }
  }

  private Endpoint endpoint(String name) {
    checkNamed(name, Code.NO_SOURCE);
    return requireNonNull(endpoints.get(name));
  }

  public boolean isPostgres(String name) {
    return vendor(name) instanceof Postgres;
  }

  Vendor vendor(String name) {
    return Vendor.of(String.valueOf(endpoint(name).url()))
        .orElseThrow(() ->
            new IllegalArgumentException(
                "zipper.connections.%s.url must start with jdbc:mysql: (for MariaDB too) or jdbc:postgresql:"
                    .formatted(name)));
  }

  /** A name as that database's statements spell it. */
  public String quote(String name, String identifier) {
    return vendor(name).quote(identifier);
  }

  public Connection connect(String name) throws SQLException {
    return connect(name, Map.of());
  }

  /** With further settings for the driver. */
  public Connection connect(String name, Map<String, String> further) throws SQLException {
    Endpoint endpoint = endpoint(name);
    Vendor vendor = vendor(name);
    Properties settings = new Properties();
    vendor
        .defaultSettings()
        .forEach((setting, value) -> {
          if (!endpoint.url().contains(setting + "=")) {
            settings.setProperty(setting, value);
          }
        });
    settings.putAll(vendor.requiredSettings());
    settings.putAll(further);
    Optional.ofNullable(endpoint.username()).ifPresent(user -> settings.setProperty("user", user));
    Optional.ofNullable(endpoint.password())
        .ifPresent(password -> settings.setProperty("password", password));
    Connection connection = DriverManager.getConnection(endpoint.url(), settings);
    // The vendor's short time-out is for the greeting. A statement may be silent for much longer.
    if (settings.containsKey("socketTimeout")) {
      connection.setNetworkTimeout(Runnable::run, LONGEST_SILENCE_MILLIS);
    }
    return connection;
  }

  /**
   * Ends a connection at once. Closing it would first read the rest of a result that was given up.
   */
  public static void hangUp(Connection connection) {
    try {
      connection.abort(Runnable::run);
    } catch (SQLException _) {
      LOG.debug("The connection was already gone");
    }
  }

  /** The first line of a driver's message, without the database's URL or password. */
  public String said(String name, Throwable failure) {
    return endpoint(name)
        .scrub(String.valueOf(failure.getMessage()).lines().findFirst().orElse(""));
  }
}
