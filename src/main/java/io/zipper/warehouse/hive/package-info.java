/**
 * Hive and Spark as the warehouse. Nothing that a reader can see is ever overwritten: each commit
 * writes partitions of its own, and one ALTER VIEW publishes them.
 */
@NullMarked
package io.zipper.warehouse.hive;

import org.jspecify.annotations.NullMarked;
