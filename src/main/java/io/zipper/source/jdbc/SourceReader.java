package io.zipper.source.jdbc;

import io.zipper.progress.Progress;
import io.zipper.warehouse.Reading;
import java.util.function.Function;

/** Gives a pull its view of a source. */
public interface SourceReader {

  /** Does work on one consistent view of the pull's source. */
  <T> T read(Pull pull, Reading warehouse, Progress progress, Function<SourceView, T> work);
}
