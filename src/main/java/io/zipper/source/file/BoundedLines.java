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
    int end = offset + count;
    for (int i = offset; i < end && !started; i++) {
      started = !Character.isWhitespace(buffer[i]);
      // A JSON array is often one line, and its parser has limits of its own.
      lifted = buffer[i] == '[';
    }
    // A line that ends within one buffer is short, so only the one that runs on is measured.
    int start = end;
    while (start > offset && buffer[start - 1] != '\n' && buffer[start - 1] != '\r') {
      start--;
    }
    lineLength = (start > offset ? 0 : lineLength) + end - start;
    if (!lifted && lineLength > Limits.ROW_BYTES) {
      throw Limits.tooLong("A line of the file");
    }
    return count;
  }
}
