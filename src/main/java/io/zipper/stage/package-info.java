/** Turns rows as any source gives them into one typed and checked batch. */
@NullMarked
package io.zipper.stage;

import org.jspecify.annotations.NullMarked;
