/** Defining, describing and dropping tables. */
@NullMarked
package io.zipper.catalog;

import org.jspecify.annotations.NullMarked;
