/** Fits a live source, which shows only its present, to the history that a table already has. */
@NullMarked
package io.zipper.history.pull;

import org.jspecify.annotations.NullMarked;
