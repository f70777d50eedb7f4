/** The demo: generated tables, loaded as any upload is. */
@NullMarked
package io.zipper.demo;

import org.jspecify.annotations.NullMarked;
