/** Reads logs into files, and turns what has gathered into a write. */
@NullMarked
package io.zipper.follow.capture;

import org.jspecify.annotations.NullMarked;
