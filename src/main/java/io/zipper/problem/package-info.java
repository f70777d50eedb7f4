/** Refusals and failures, each with a stable code and a remedy. */
@NullMarked
package io.zipper.problem;

import org.jspecify.annotations.NullMarked;
