package io.zipper.run;

import io.zipper.table.StoredJson;
import java.util.List;
import java.util.Optional;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Small documents in the ledger, where all instances see them. No history depends on one. */
@Component
public class Notes {
  private final JdbcClient jdbc;

  public enum Kind {
    /** By connection: the name by which the source knows Zipper. */
    READER,

    /** By connection: how far its log has been read for tables without changes. */
    IDLE,

    /** What the following instance tells the others, what they ask of it, and what it answers. */
    STATUS,
    REQUEST,
    ANSWER,

    /** By name: a group's definition and tables. */
    GROUP,

    /** By table or group: its last firing that succeeded. */
    FIRING
  }

  Notes(JdbcClient jdbc) {
    this.jdbc = jdbc;
  }

  public <T> Optional<T> find(Kind kind, String name, Class<T> type) {
    return jdbc.sql("SELECT body FROM zipper_note WHERE kind = ? AND name = ?")
        .params(kind.name(), name)
        .query((row, _) -> StoredJson.MAPPER.readValue(row.getString(1), type))
        .optional();
  }

  public List<String> names(Kind kind) {
    return jdbc.sql("SELECT name FROM zipper_note WHERE kind = ?")
        .param(kind.name())
        .query((row, _) -> row.getString(1))
        .list();
  }

  public void put(Kind kind, String name, Object body) {
    jdbc.sql("REPLACE INTO zipper_note (kind, name, body) VALUES (?, ?, ?)")
        .params(kind.name(), name, StoredJson.MAPPER.writeValueAsString(body))
        .update();
  }

  public void remove(Kind kind, String name) {
    jdbc.sql("DELETE FROM zipper_note WHERE kind = ? AND name = ?")
        .params(kind.name(), name)
        .update();
  }
}
