/** Runs: the ledger that records them, the queue that orders them, and recovery after a crash. */
@NullMarked
package io.zipper.run;

import org.jspecify.annotations.NullMarked;
