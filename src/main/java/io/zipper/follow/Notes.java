package io.zipper.follow;

import io.zipper.table.StoredJson;
import java.util.List;
import java.util.Optional;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/**
 * What following keeps in the ledger, where other instances see it too. No history depends on a
 * note.
 */
@Component
class Notes {
  private final JdbcClient jdbc;

  enum Kind {
    /** By connection: the name by which the source knows Zipper. */
    READER,

    /** By connection: see {@link IdlePositions}. */
    IDLE,

    /** The rest are for {@link OtherInstances}. */
    STATUS,
    REQUEST,
    ANSWER
  }

  Notes(JdbcClient jdbc) {
    this.jdbc = jdbc;
  }

  <T> Optional<T> find(Kind kind, String name, Class<T> type) {
    return jdbc.sql("SELECT body FROM follow_note WHERE kind = ? AND name = ?")
        .params(kind.name(), name)
        .query((row, _) -> StoredJson.MAPPER.readValue(row.getString(1), type))
        .optional();
  }

  List<String> names(Kind kind) {
    return jdbc.sql("SELECT name FROM follow_note WHERE kind = ?")
        .param(kind.name())
        .query((row, _) -> row.getString(1))
        .list();
  }

  void put(Kind kind, String name, Object body) {
    jdbc.sql("REPLACE INTO follow_note (kind, name, body) VALUES (?, ?, ?)")
        .params(kind.name(), name, StoredJson.MAPPER.writeValueAsString(body))
        .update();
  }

  void remove(Kind kind, String name) {
    jdbc.sql("DELETE FROM follow_note WHERE kind = ? AND name = ?")
        .params(kind.name(), name)
        .update();
  }
}
