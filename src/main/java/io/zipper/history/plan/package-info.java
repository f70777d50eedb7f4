/**
 * The history rule: what a write does to the log and the states. It knows no engine, HTTP or
 * Spring.
 */
@NullMarked
package io.zipper.history.plan;

import org.jspecify.annotations.NullMarked;
