/** PostgreSQL's logical replication. */
@NullMarked
package io.zipper.source.log.postgres;

import org.jspecify.annotations.NullMarked;
