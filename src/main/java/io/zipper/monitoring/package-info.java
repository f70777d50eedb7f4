/** What actuator shows: health, and metrics for each table. */
@NullMarked
package io.zipper.monitoring;

import org.jspecify.annotations.NullMarked;
