package io.zipper.source.jdbc;

import io.zipper.problem.Problem;
import io.zipper.table.Shard;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** One consistent view of a database, from which any number of pulls read in turn. */
final class DatabaseView implements AutoCloseable {
  private static final int MOST_VIEWS = 3;

  private final Connection connection;
  private final Vendor vendor;
  private final Function<SQLException, Problem> explanation;
  private final Statement statement;
  private boolean isRead;

  DatabaseView(Connection connection, Vendor vendor, Function<SQLException, Problem> explanation) {
    this.connection = connection;
    this.vendor = vendor;
    this.explanation = explanation;
    try {
      // Closed with the connection: closing it first would read a cancelled result to its end.
      this.statement = connection.createStatement();
      statement.setEscapeProcessing(false);
      vendor.begin(connection);
    } catch (SQLException e) {
      close();
      throw explain(e);
    }
  }

  Vendor vendor() {
    return vendor;
  }

  Statement statement() {
    return statement;
  }

  Problem explain(SQLException failure) {
    return explanation.apply(failure);
  }

  /** The pull's table, its query, or those of its shards that match these patterns. */
  Map<Pull, SourceTable> open(Pull pull, List<Shard> patterns) {
    try {
      for (int views = 1; ; views++) {
        vendor.startPull(statement, pull.offset(), pull.source().query() == null);
        Map<Pull, SourceTable> tables = new LinkedHashMap<>();
        for (Pull part : pull.source().hasShards() ? shardsOf(pull, patterns) : List.of(pull)) {
          tables.put(part, SourceTable.open(statement, vendor, part));
        }
        if (vendor.isViewWhole(statement)) {
          isRead = true;
          return tables;
        }
        if (views == MOST_VIEWS || isRead) {
          throw new SQLException("its table was rewritten meanwhile", "40001");
        }
        connection.rollback();
        vendor.begin(connection);
      }
    } catch (SQLException e) {
      throw explain(e);
    }
  }

  private List<Pull> shardsOf(Pull pull, List<Shard> patterns) throws SQLException {
    return vendor.inventory(connection).matching(patterns).stream()
        .map(shard -> new Pull(pull.definition(), pull.dates(), shard))
        .toList();
  }

  /**
   * Lets the next pull go on after one that failed. If the connection is lost, that one hears of
   * it.
   */
  void recover() {
    try {
      vendor.abandonPull(statement);
    } catch (SQLException _) {
      close();
    }
  }

  @Override
  public void close() {
    Databases.hangUp(connection);
  }
}
