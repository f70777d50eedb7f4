/**
 * What the engine needs of a warehouse: the stored layout, a consistent read and an atomic publish.
 */
@NullMarked
package io.zipper.warehouse;

import org.jspecify.annotations.NullMarked;
