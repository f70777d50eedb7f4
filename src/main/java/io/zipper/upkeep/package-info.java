/** Looking after tables: definitions, verifying, purging, erasing, backup and compaction. */
@NullMarked
package io.zipper.upkeep;

import org.jspecify.annotations.NullMarked;
