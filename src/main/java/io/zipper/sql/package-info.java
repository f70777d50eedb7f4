/** Composing and running SQL, whichever engine runs it. */
@NullMarked
package io.zipper.sql;

import org.jspecify.annotations.NullMarked;
