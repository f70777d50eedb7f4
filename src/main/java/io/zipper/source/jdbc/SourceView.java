package io.zipper.source.jdbc;

import io.zipper.stage.RawColumn;
import io.zipper.stage.RawRows;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One consistent view of a table's source. */
public interface SourceView {
  /** The columns that a pull has a use for. */
  List<RawColumn> columns();

  /** The source's table as change events name it, if it is one in a database. */
  Optional<String> tableName();

  /** The label of each shard that it reads. */
  default List<String> shards() {
    return List.of();
  }

  /** The rows that changed in the window; with none, all rows. */
  Pulled rows(Pull.@Nullable Window window);

  /**
   * Every row's key, with the column that marks it as deleted. It is asked for before any rows are.
   */
  RawRows keys();

  /**
   * At least the rows of these keys, or nothing if the source cannot pick them out.
   *
   * @param keys the text of each part, or NULL where that is not known
   */
  Optional<RawRows> rowsOf(List<List<@Nullable String>> keys);

  /** How many rows changed at that wall time or later, as far as the source can tell. */
  long countSince(LocalDateTime wall);
}
