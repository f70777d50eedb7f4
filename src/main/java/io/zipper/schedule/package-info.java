/** Loads that Zipper starts by itself. */
@NullMarked
package io.zipper.schedule;

import org.jspecify.annotations.NullMarked;
