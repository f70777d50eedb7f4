/** Keeps tables' history from their sources' logs. */
@NullMarked
package io.zipper.follow;

import org.jspecify.annotations.NullMarked;
