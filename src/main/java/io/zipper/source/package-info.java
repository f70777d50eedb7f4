/** Where rows come from. Each kind of source ends as the same raw rows. */
@NullMarked
package io.zipper.source;

import org.jspecify.annotations.NullMarked;
