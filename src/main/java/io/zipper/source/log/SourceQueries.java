package io.zipper.source.log;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.zipper.problem.Code;
import io.zipper.problem.Problem;
import io.zipper.source.jdbc.Databases;
import io.zipper.source.jdbc.Sources;
import io.zipper.table.Definition;
import io.zipper.table.Shard;
import io.zipper.table.SourceName;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Asks a source about itself, on one connection that is opened when it is needed. */
public final class SourceQueries implements AutoCloseable {
  private static final int LONGEST_SILENCE_MILLIS = 60_000;

  private final String name;
  private final Databases databases;
  private final Sources sources;
  private volatile @Nullable Connection connection;

  /** A row of an answer. A NULL, or a column that this server lacks, is empty. */
  public record Answer(Map<String, String> cells) {
    public String text(String column) {
      return cells.getOrDefault(column, "");
    }

    public long number(String column) {
      return text(column).isEmpty() ? 0 : Long.parseLong(text(column));
    }

    public boolean is(String column) {
      return Set.of("t", "1", "ON").contains(text(column));
    }
  }

  /** Work on the connection. */
  public interface Work<T> {
    T on(Connection connection) throws SQLException;
  }

  public SourceQueries(String name, Databases databases, Sources sources) {
    this.name = name;
    this.databases = databases;
    this.sources = sources;
  }

  /** The same source on a connection of its own, for statements that may wait. */
  public SourceQueries another() {
    return new SourceQueries(name, databases, sources);
  }

  /** The patterns of a definition's shards in this source. */
  public List<Shard> patternsOf(Definition definition) {
    return requireNonNull(definition.source()).tables().stream()
        .filter(shard -> shard.connection().equals(name))
        .toList();
  }

  /** The tables that these match now. */
  public List<SourceName> shardsOf(Definition definition) {
    return sources.inventory(name).matching(patternsOf(definition));
  }

  /** A connection that the caller closes. */
  public Connection connect(Map<String, String> settings) {
    try {
      return databases.connect(name, settings);
    } catch (SQLException e) {
      throw sources.explain(name, e, false);
    }
  }

  public Problem explain(SQLException failure) {
    return sources.explain(name, failure, true);
  }

  /** The refusal of a table that this source does not let Zipper follow. */
  public Problem cannotFollow(String cause, String remedy) {
    return Code.CANNOT_FOLLOW.because(
        "The source '%s' cannot be followed, since %s. %s".formatted(name, cause, remedy));
  }

  public String quote(String identifier) {
    return databases.quote(name, identifier);
  }

  public String quote(SourceName table) {
    return quote(table.schema()) + "." + quote(table.table());
  }

  /** The work is repeated if a connection that lay idle turns out to be dead. */
  public synchronized <T> T ask(Work<T> work) {
    Connection open = connection;
    boolean wasIdle = open != null;
    try {
      if (open == null) {
        open = connect(Map.of());
        connection = open;
        open.setNetworkTimeout(Runnable::run, LONGEST_SILENCE_MILLIS);
      }
      return work.on(open);
    } catch (SQLException e) {
      Problem problem = explain(e);
      // A grant that mends a refusal reaches only new connections.
      close();
      if (wasIdle && problem.code() == Code.SOURCE_CUT) {
        return ask(work);
      }
      throw problem;
    }
  }

  /** Runs a statement, and gives its rows if it has any. */
  public List<Answer> rows(String sql, Object... values) {
    return ask(open -> rows(open, sql, values));
  }

  public static List<Answer> rows(Connection connection, String sql, Object... values)
      throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      for (int i = 0; i < values.length; i++) {
        statement.setObject(i + 1, values[i]);
      }
      List<Answer> rows = new ArrayList<>();
      for (ResultSet result = statement.execute() ? statement.getResultSet() : null;
          result != null && result.next(); ) {
        Map<String, String> cells = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
          cells.put(
              result.getMetaData().getColumnLabel(i), requireNonNullElse(result.getString(i), ""));
        }
        rows.add(new Answer(cells));
      }
      return rows;
    }
  }

  public Answer one(String sql, Object... values) {
    return rows(sql, values).getFirst();
  }

  /** The result of the work, unless the account lacks a grant for it. */
  public static <T> T granted(Supplier<T> work, Supplier<Problem> otherwise) {
    try {
      return work.get();
    } catch (Problem e) {
      throw e.code() == Code.SOURCE_DENIED ? otherwise.get() : e;
    }
  }

  /** It also ends a statement that another thread waits for. */
  @Override
  public void close() {
    Connection open = connection;
    connection = null;
    if (open != null) {
      Databases.hangUp(open);
    }
  }
}
