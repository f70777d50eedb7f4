package io.zipper.history.plan;

import io.zipper.history.Change;
import io.zipper.sql.Relation;
import io.zipper.table.Counts;
import io.zipper.table.Effect;

/**
 * What a write would do. Nothing has changed until the warehouse commits it.
 *
 * @param counts the batch against the state before its date
 * @param lostKeys keys that would leave the date's snapshot without a row that deletes them
 * @param effects the keys of the effect, each with its {@link KeyEffect}
 */
public record Plan(Change change, Counts counts, Effect effect, long lostKeys, Relation effects) {}
