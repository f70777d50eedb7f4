/**
 * Hive and Spark as the warehouse. Nothing that a reader can see is ever overwritten: each commit
 * writes partitions of its own, and creating one view makes them the table's.
 */
@NullMarked
package io.zipper.warehouse.hive;

import org.jspecify.annotations.NullMarked;
