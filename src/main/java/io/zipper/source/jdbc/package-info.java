/** Pulls rows from a database, or reads them where they lie in the warehouse. */
@NullMarked
package io.zipper.source.jdbc;

import org.jspecify.annotations.NullMarked;
