/** Keeps a table's versions as a real table in MySQL, MariaDB or PostgreSQL. */
@NullMarked
package io.zipper.publish;

import org.jspecify.annotations.NullMarked;
