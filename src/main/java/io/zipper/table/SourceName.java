package io.zipper.table;

/**
 * A table in a source.
 *
 * @param schema on MySQL, its database
 */
public record SourceName(String schema, String table) {
  @Override
  public String toString() {
    return schema + "." + table;
  }
}
