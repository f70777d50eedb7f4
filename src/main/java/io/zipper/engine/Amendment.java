package io.zipper.engine;

import io.zipper.sql.Field;
import io.zipper.table.DateRange;
import io.zipper.warehouse.Layout;
import java.util.List;
import java.util.Map;

/**
 * Edits to the log that go with a write, but are not its batch. They are made first.
 *
 * @param edits a relation of entries that go ({@code direction} -1) and come (1)
 * @param dates those of all these entries
 */
public record Amendment(String edits, DateRange dates) {

  /**
   * A query for edits by which the entries go, and those that meet the condition come back as live
   * or not.
   */
  public static String settingLive(List<Field> fields, String entries, boolean live, String stays) {
    String going = "(SELECT %s FROM %s e)".formatted(Field.list(fields), entries);
    String coming =
        "(SELECT %s FROM %s e WHERE %s)"
            .formatted(Field.select(fields, "e", Map.of(Layout.LIVE, live)), entries, stays);
    return StoredRows.going(going) + " UNION ALL " + StoredRows.coming(coming);
  }
}
