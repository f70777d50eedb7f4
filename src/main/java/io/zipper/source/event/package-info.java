/**
 * Reads Canal and Debezium change events, so that a row has the values that a pull would give it.
 */
@NullMarked
package io.zipper.source.event;

import org.jspecify.annotations.NullMarked;
