/** Whole databases: their tables are discovered, defined and loaded together. */
@NullMarked
package io.zipper.group;

import org.jspecify.annotations.NullMarked;
