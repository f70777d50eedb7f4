/** Sources' own logs of changes, and what is the same for all of them. */
@NullMarked
package io.zipper.source.log;

import org.jspecify.annotations.NullMarked;
