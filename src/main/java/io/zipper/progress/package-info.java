/** How running work reports where it is, and learns that it should stop. */
@NullMarked
package io.zipper.progress;

import org.jspecify.annotations.NullMarked;
