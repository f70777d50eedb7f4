/** Reads uploaded files. */
@NullMarked
package io.zipper.source.file;

import org.jspecify.annotations.NullMarked;
