package io.zipper.load;

import io.zipper.engine.Write;
import io.zipper.source.file.Upload;
import io.zipper.table.DateRange;
import org.jspecify.annotations.Nullable;

/**
 * A load as it was asked for.
 *
 * @param dates more than one only for an incremental catch-up
 * @param upload none to pull from the table's source
 */
public record LoadRequest(
    boolean full, DateRange dates, boolean replace, LoadOptions options, @Nullable Upload upload) {

  Write.Mode mode() {
    return full ? Write.Mode.FULL : replace ? Write.Mode.REPLACE : Write.Mode.OVERLAY;
  }
}
