package io.zipper.source.file;

import io.zipper.problem.Limits;
import java.io.FilterReader;
import java.io.IOException;
import java.io.Reader;

/** Refuses a line past the row limit while it is being read, before any parser has buffered it. */
final class BoundedLines extends FilterReader {
  private long lineLength;
  private boolean lifted;
  private boolean started;

  BoundedLines(Reader in) {
    super(in);
  }

  @Override
  public int read(char[] buffer, int offset, int length) throws IOException {
    int count = super.read(buffer, offset, length);
    for (int i = offset; i < offset + count && !lifted; i++) {
      if (!started && !Character.isWhitespace(buffer[i])) {
        started = true;
        // A JSON array is often one line, and its parser has limits of its own.
        lifted = buffer[i] == '[';
      }
      lineLength = buffer[i] == '\n' || buffer[i] == '\r' ? 0 : lineLength + 1;
    }
    if (lineLength > Limits.ROW_BYTES) {
      throw Limits.tooLong("A line of the file");
    }
    return count;
  }
}
