/** The databases that hold copies. */
@NullMarked
package io.zipper.publish.target;

import org.jspecify.annotations.NullMarked;
