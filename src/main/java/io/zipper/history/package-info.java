/** How a table's history is stored and shown, the same in every warehouse. */
@NullMarked
package io.zipper.history;

import org.jspecify.annotations.NullMarked;
