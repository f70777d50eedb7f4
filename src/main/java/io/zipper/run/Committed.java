package io.zipper.run;

import io.zipper.table.Counts;
import io.zipper.table.Table;

/** Published after a commit of followed changes, which is no run and has no place in the ledger. */
public record Committed(Table table, Counts rows) {}
