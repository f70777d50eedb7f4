/** Typed SQL, rendered as named steps for whichever engine runs it. */
@NullMarked
package io.zipper.sql;

import org.jspecify.annotations.NullMarked;
