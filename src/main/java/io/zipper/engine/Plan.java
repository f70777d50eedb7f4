package io.zipper.engine;

import io.zipper.table.Counts;
import io.zipper.warehouse.Change;

/**
 * What a write would do. Nothing has changed until the warehouse publishes it.
 *
 * @param counts the batch against the state before its date
 * @param changedKeys keys whose row in the date's snapshot would come, go or differ
 * @param lostKeys those that would go without a row that deletes them
 * @param effects a query for those keys, each with its effect: inserted, updated or deleted
 */
public record Plan(Change change, Counts counts, long changedKeys, long lostKeys, String effects) {}
