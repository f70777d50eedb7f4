package io.zipper.table;

import com.fasterxml.jackson.annotation.JsonInclude;
import org.jspecify.annotations.Nullable;

/**
 * How far a table has got in its source's log, and how far its copies have got in its own commits.
 * Both are committed with the rows that they cover.
 *
 * @param sourcePosition the rows hold every change up to here, in the source's own spelling
 * @param changeSetsAfter each commit after this revision has left its change set; none if nothing
 *     needs them
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record Replication(@Nullable String sourcePosition, @Nullable Long changeSetsAfter) {

  public static final Replication NONE = new Replication(null, null);

  public Replication at(String position) {
    return new Replication(position, changeSetsAfter);
  }

  public Replication keepingChangeSetsAfter(@Nullable Long revision) {
    return new Replication(sourcePosition, revision);
  }
}
