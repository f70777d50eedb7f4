package io.zipper.table;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.swagger.v3.oas.annotations.media.Schema;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Where a table's copy is kept. */
@Schema(description = "Keeps the zipper table as a real table in MySQL, MariaDB or PostgreSQL.")
@JsonInclude(JsonInclude.Include.NON_NULL)
public record Publish(
    @Schema(description = "A name under `zipper.connections`.") String connection,
    @Schema(
            description =
                "The copy's name, optionally with its schema. By default, the table's own.")
        @Nullable String table) {
  /** The column of a copy that tells the open versions. */
  public static final String IS_CURRENT = "is_current";

  /** The primary key of a copy. */
  public static final String VERSION_ID = "version_id";

  /** The copy's name, with its schema if it has one. */
  public String nameFor(TableName published) {
    return table == null ? published.value() : table;
  }

  /** Whether a copy has a column of its own by that name. */
  static boolean adds(String column) {
    return List.of(IS_CURRENT, VERSION_ID).contains(Definition.fold(column));
  }
}
