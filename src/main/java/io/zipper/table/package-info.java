/** What a table is: its definition, columns, calendar and loaded dates. All of it immutable. */
@NullMarked
package io.zipper.table;

import org.jspecify.annotations.NullMarked;
