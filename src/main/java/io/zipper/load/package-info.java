/** Writes: loads, catch-ups, reverts, change events and imports, and the guards around them. */
@NullMarked
package io.zipper.load;

import org.jspecify.annotations.NullMarked;
