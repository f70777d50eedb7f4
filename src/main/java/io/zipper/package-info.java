/** The application and its wiring. */
@NullMarked
package io.zipper;

import org.jspecify.annotations.NullMarked;
