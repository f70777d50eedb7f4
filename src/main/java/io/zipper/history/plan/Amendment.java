package io.zipper.history.plan;

import io.zipper.table.DateRange;

/**
 * Edits to the log that go with a write, but are not its batch. They are made first.
 *
 * @param dates those of all the entries that they touch
 */
public record Amendment(LogEdits edits, DateRange dates) {}
