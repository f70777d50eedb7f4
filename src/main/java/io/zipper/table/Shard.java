package io.zipper.table;

import io.swagger.v3.oas.annotations.media.Schema;
import org.apache.commons.io.FilenameUtils;
import org.apache.commons.io.IOCase;

/** One table of a source or, with a star in its name, all that match. */
@Schema(description = "A table, or with `*` all that match, in one connection.")
public record Shard(String connection, String table) {

  /**
   * Whether a name matches a pattern, in which a star stands for any text. Case does not matter.
   */
  public static boolean matches(String pattern, String name) {
    return FilenameUtils.wildcardMatch(
        name.replace('?', '\0'), pattern.replace('?', '\0'), IOCase.INSENSITIVE);
  }

  /** A pattern that names no schema matches only in the connection's own. */
  public boolean covers(SourceName name, String ownSchema) {
    String[] parts = table.split("\\.", 2);
    boolean isLike =
        parts.length == 2
            ? matches(parts[0], name.schema()) && matches(parts[1], name.table())
            : name.schema().equals(ownSchema) && matches(table, name.table());
    return isLike
        && (table.contains("*")
            || table.equals(parts.length == 2 ? name.toString() : name.table()));
  }

  /** What {@code shardColumn} holds for a table's rows. */
  public static String label(String connection, SourceName table) {
    return connection + "." + table;
  }
}
