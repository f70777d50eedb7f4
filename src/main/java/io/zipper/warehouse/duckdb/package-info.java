/**
 * The embedded warehouse: three DuckDB tables for each zipper table, changed in one transaction.
 */
@NullMarked
package io.zipper.warehouse.duckdb;

import org.jspecify.annotations.NullMarked;
