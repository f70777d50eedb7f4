package io.zipper.sql;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A connection to one engine, with the work tables made on it. One thread uses it at a time. */
public abstract class Session implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Session.class);
  private static final int FETCH_SIZE = 10_000;

  private final Connection connection;
  private final Dialect dialect;
  private final Cancellation cancellation;

  /** Makes something of a result, or of its current row. */
  public interface ResultReader<T> {
    T read(ResultSet result) throws SQLException;
  }

  protected Session(Connection connection, Dialect dialect, Cancellation cancellation) {
    this.connection = connection;
    this.dialect = dialect;
    this.cancellation = cancellation;
  }

  /** Computes a query once, and names a relation that holds its rows until the session closes. */
  public abstract String materialize(String purpose, String query);

  /** Says that its statements will be about a table of that many columns. */
  public void expectColumns(int count) {}

  @Override
  public abstract void close();

  public final Dialect dialect() {
    return dialect;
  }

  public final Cancellation cancellation() {
    return cancellation;
  }

  protected final Connection connection() {
    return connection;
  }

  public final void execute(String sql) {
    run(sql, statement -> statement.execute(sql));
  }

  /** Runs a statement, and returns the number of rows that the engine says it changed. */
  public final long update(String sql) {
    return run(sql, statement -> statement.executeLargeUpdate(sql));
  }

  /** Hands the whole result to the reader, before its first row. */
  public final <T> T read(String query, ResultReader<T> reader) {
    return run(
        query,
        statement -> {
          statement.setFetchSize(FETCH_SIZE);
          try (ResultSet result = statement.executeQuery(query)) {
            return reader.read(result);
          }
        });
  }

  public final <T> List<T> list(String query, ResultReader<T> rowReader) {
    return read(
        query,
        result -> {
          List<T> rows = new ArrayList<>();
          while (result.next()) {
            rows.add(rowReader.read(result));
          }
          return rows;
        });
  }

  /** The one row of a query that aggregates. */
  public final <T> T one(String query, ResultReader<T> rowReader) {
    return list(query, rowReader).getFirst();
  }

  /**
   * How many different values the fields, which are never NULL, take in a relation of that many
   * rows.
   */
  public long countDistinct(Relation relation, List<Field> fields, long rows) {
    return relation.select(fields).distinct().count();
  }

  private interface Call<T> {
    T with(Statement statement) throws SQLException;
  }

  private <T> T run(String sql, Call<T> call) {
    long start = System.nanoTime();
    try (Statement statement = connection.createStatement()) {
      return cancellation.during(statement::cancel, () -> call.with(statement));
    } catch (SQLException e) {
      throw new SqlFailure(e);
    } finally {
      LOG.debug("{} ms: {}", (System.nanoTime() - start) / 1_000_000, sql);
    }
  }
}
