package io.zipper.engine;

import io.zipper.table.DateRange;

/**
 * Edits to the log that go with a write, but are not its batch. They are made first.
 *
 * @param edits a relation of entries that go ({@code direction} -1) and come (1)
 * @param dates those of all these entries
 */
public record Amendment(String edits, DateRange dates) {}
