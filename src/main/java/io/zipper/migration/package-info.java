/**
 * Brings what a release stored in format 1 to the present format. No other package knows format 1.
 */
@NullMarked
package io.zipper.migration;

import org.jspecify.annotations.NullMarked;
