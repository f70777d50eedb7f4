package io.zipper.table;

/** A run's proof of commit. It is stored with the data, so the warehouse can say what succeeded. */
public record Receipt(String runId, Counts rows) {}
