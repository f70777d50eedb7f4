package io.zipper.engine;

import io.zipper.table.Counts;
import io.zipper.table.Effect;
import io.zipper.warehouse.Change;

/**
 * What a write would do. Nothing has changed until the warehouse publishes it.
 *
 * @param counts the batch against the state before its date
 * @param lostKeys keys that would leave the date's snapshot without a row that deletes them
 * @param effects a query for the keys of the effect, each with its own: inserted, updated or
 *     deleted
 */
public record Plan(Change change, Counts counts, Effect effect, long lostKeys, String effects) {}
