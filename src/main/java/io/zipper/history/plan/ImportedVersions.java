package io.zipper.history.plan;

import io.zipper.sql.Relation;

/**
 * What an imported table already knows about its versions, which spares replaying most of them.
 * Only a table whose columns are all tracked can use it.
 *
 * @param entries the batch's rows, in which each that puts a key has its version's end as {@code
 *     till}
 * @param doubtfulKeys the keys in which an entry might not start a version
 */
public record ImportedVersions(Relation entries, Relation doubtfulKeys) {}
