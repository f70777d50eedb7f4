/**
 * The order of a key's change events, which is that of the source's log, and the dates that follow
 * from it.
 */
@NullMarked
package io.zipper.source.event.order;

import org.jspecify.annotations.NullMarked;
