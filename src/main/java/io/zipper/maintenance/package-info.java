/** Keeping what is stored sound and small: verify, purge, erase, backup and compaction. */
@NullMarked
package io.zipper.maintenance;

import org.jspecify.annotations.NullMarked;
