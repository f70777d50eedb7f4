package io.zipper.source.jdbc;

import io.zipper.stage.RawRows;
import io.zipper.table.BusinessDate;
import java.util.Optional;

/**
 * The rows that a pull read.
 *
 * @param emptyDate the first date for which a dated source had none
 */
public record Pulled(RawRows rows, Optional<BusinessDate> emptyDate) {}
