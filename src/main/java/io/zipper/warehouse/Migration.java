package io.zipper.warehouse;

import io.zipper.history.Change;
import io.zipper.history.StoredTable;
import io.zipper.table.Table;
import tools.jackson.databind.JsonNode;

/**
 * Brings a table that an earlier release stored to the present format. A warehouse commits the
 * result once, before anything else sees the table.
 */
public interface Migration {

  /** The table that such a description stands for. */
  Table describe(JsonNode stored);

  /** What must change in the rows of the table, once it is described so. */
  Change rewrite(StoredTable table);
}
