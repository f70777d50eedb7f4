/**
 * Questions about a table's history. Each is SQL for the warehouse, and all share one path to a
 * page or a file.
 */
@NullMarked
package io.zipper.query;

import org.jspecify.annotations.NullMarked;
