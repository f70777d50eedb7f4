/** The binlog of MySQL and MariaDB. */
@NullMarked
package io.zipper.source.log.mysql;

import org.jspecify.annotations.NullMarked;
