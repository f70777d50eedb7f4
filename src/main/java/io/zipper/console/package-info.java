/**
 * The pages. They only read; to load or cancel, their script calls the same API as everyone else.
 */
@NullMarked
package io.zipper.console;

import org.jspecify.annotations.NullMarked;
