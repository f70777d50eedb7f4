/** Where tables are kept: a consistent read, and an atomic commit. */
@NullMarked
package io.zipper.warehouse;

import org.jspecify.annotations.NullMarked;
