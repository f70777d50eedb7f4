/** The service's settings. */
@NullMarked
package io.zipper.settings;

import org.jspecify.annotations.NullMarked;
