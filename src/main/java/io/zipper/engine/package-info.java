/**
 * The history rule as SQL, written once for every warehouse. It knows nothing of HTTP or Spring.
 */
@NullMarked
package io.zipper.engine;

import org.jspecify.annotations.NullMarked;
