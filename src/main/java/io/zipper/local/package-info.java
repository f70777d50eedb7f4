/**
 * The embedded DuckDB in which files are read, typed and written, whichever warehouse is in use.
 */
@NullMarked
package io.zipper.local;

import org.jspecify.annotations.NullMarked;
