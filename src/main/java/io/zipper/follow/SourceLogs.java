package io.zipper.follow;

import io.zipper.local.LocalEngine;
import io.zipper.run.Notes;
import io.zipper.source.jdbc.Databases;
import io.zipper.source.jdbc.Sources;
import io.zipper.source.log.SourceLog;
import io.zipper.source.log.SourceQueries;
import io.zipper.source.log.mysql.Binlog;
import io.zipper.source.log.postgres.PostgresLog;
import io.zipper.table.FollowState;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import org.springframework.stereotype.Component;

/** Each connection's log. */
@Component
class SourceLogs implements AutoCloseable {
  private final Databases databases;
  private final Sources sources;
  private final LocalEngine localEngine;
  private final Notes notes;
  private final Map<String, SourceLog> logs = new ConcurrentHashMap<>();

  SourceLogs(Databases databases, Sources sources, LocalEngine localEngine, Notes notes) {
    this.databases = databases;
    this.sources = sources;
    this.localEngine = localEngine;
    this.notes = notes;
  }

  SourceLog of(String connection) {
    return logs.computeIfAbsent(
        connection,
        _ -> {
          SourceQueries queries = new SourceQueries(connection, databases, sources);
          return databases.isPostgres(connection)
              ? new PostgresLog(readerOf(connection), queries, localEngine::newScratch)
              : new Binlog(queries, localEngine::newScratch);
        });
  }

  /** It is random, so that two installations can follow one database. */
  synchronized String readerOf(String connection) {
    return notes
        .find(Notes.Kind.READER, connection, String.class)
        .orElseGet(() -> {
          String name =
              "zipper_" + HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextLong());
          notes.put(Notes.Kind.READER, connection, name);
          return name;
        });
  }

  /** Takes the names that a table's state has, in case the ledger was lost. */
  synchronized void recall(FollowState state) {
    state
        .logs()
        .forEach((connection, log) -> {
          if (notes.find(Notes.Kind.READER, connection, String.class).isEmpty()) {
            notes.put(Notes.Kind.READER, connection, log.reader());
          }
        });
  }

  boolean has(String connection) {
    return databases.names().contains(connection);
  }

  /** The connections in which something may have been left behind. */
  List<String> everUsed() {
    return notes.names(Notes.Kind.READER).stream().filter(this::has).toList();
  }

  @Override
  public void close() {
    logs.values().forEach(SourceLog::close);
  }
}
