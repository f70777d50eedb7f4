package io.zipper.table;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How far a table has got in its source's log, and which of its own commits a copy can catch up on.
 * Both are committed with the rows that they cover.
 *
 * @param follow none unless the table follows a log, and has had its snapshot
 * @param shards the labels of those that its source had when it was last read
 * @param backlog none unless the table is published and has columns
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record Replication(
    @Nullable FollowState follow,
    @Nullable SourceDdl sourceDdl,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) @JsonSetter(nulls = Nulls.AS_EMPTY)
        List<String> shards,
    @Nullable Backlog backlog) {
  public static final Replication NONE = new Replication(null, null, List.of(), null);

  public SourceDdl ddl() {
    return requireNonNullElse(sourceDdl, SourceDdl.NONE);
  }

  Replication following(@Nullable FollowState next) {
    return new Replication(next, sourceDdl, shards, backlog);
  }

  Replication withShards(List<String> next) {
    return new Replication(follow, sourceDdl, next, backlog);
  }

  Replication with(SourceDdl next) {
    return new Replication(follow, next.equals(SourceDdl.NONE) ? null : next, shards, backlog);
  }

  public Replication with(@Nullable Backlog next) {
    return new Replication(follow, sourceDdl, shards, next);
  }
}
