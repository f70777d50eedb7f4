package io.zipper.table;

import com.fasterxml.jackson.annotation.JsonInclude;
import org.jspecify.annotations.Nullable;

/**
 * How far a table has got in its source's log, and which of its own commits a copy can catch up on.
 * Both are committed with the rows that they cover.
 *
 * @param sourcePosition the rows hold every change up to here, in the source's own spelling
 * @param backlog none unless the table is published and has columns
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record Replication(@Nullable String sourcePosition, @Nullable Backlog backlog) {
  public static final Replication NONE = new Replication(null, null);

  public Replication at(String position) {
    return new Replication(position, backlog);
  }

  public Replication with(@Nullable Backlog next) {
    return new Replication(sourcePosition, next);
  }
}
