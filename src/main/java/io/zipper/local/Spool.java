package io.zipper.local;

import static io.zipper.sql.SqlText.commas;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.zipper.problem.Limits;
import io.zipper.sql.Dialect;
import io.zipper.sql.Field;
import io.zipper.sql.Relation;
import io.zipper.sql.Session;
import io.zipper.sql.Sql;
import io.zipper.table.ColumnType;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Rows on their way from Java into the local engine. They go through a file that DuckDB's parallel
 * reader takes, which is several times faster than any row-by-row API and keeps the heap flat.
 */
public final class Spool implements Closeable {
  private static final int SMALLEST_READ_BUFFER = 1 << 16;
  private static final int LARGEST_READ_BUFFER = 1 << 23;

  private static final Field ROW_END = Field.flag("row_end");

  private final Path file;
  private final OutputStream out;
  private byte[] buffer = new byte[1 << 17];
  private int length;
  private int rowStart;
  private int longestRow;
  private long size;
  private long rows;

  public Spool(Path file) throws IOException {
    this.file = file;
    this.out = Files.newOutputStream(file);
  }

  public void add(@Nullable String text) {
    add(text == null ? null : text.getBytes(UTF_8));
  }

  /** Adds a cell of UTF-8. NULL is an empty cell, and the empty text is a quoted one. */
  public void add(byte @Nullable [] text) {
    if (text == null) {
      reserve(1);
    } else {
      if (text.length > Limits.CELL_BYTES) {
        throw Limits.tooLong("A cell of row " + (rows + 1));
      }
      reserve(2 * text.length + 3);
      if (needsQuotes(text)) {
        addQuoted(text);
      } else {
        System.arraycopy(text, 0, buffer, length, text.length);
        length += text.length;
      }
    }
    buffer[length++] = ',';
  }

  private static boolean needsQuotes(byte[] text) {
    for (byte b : text) {
      if (b <= ',' && (b == ',' || b == '"' || b == '\n' || b == '\r')) {
        return true;
      }
    }
    // A byte-order mark at the start of the file would be skipped.
    return text.length == 0 || text[0] == (byte) 0xEF;
  }

  private void addQuoted(byte[] text) {
    buffer[length++] = '"';
    for (byte b : text) {
      if (b == '"') {
        buffer[length++] = '"';
      }
      buffer[length++] = b;
    }
    buffer[length++] = '"';
  }

  private void reserve(int bytes) {
    if (length - rowStart > Limits.ROW_BYTES) {
      throw Limits.tooLong("Row " + (rows + 1));
    }
    if (length + bytes > buffer.length) {
      buffer = Arrays.copyOf(buffer, Math.max(length + bytes, buffer.length * 3 / 2));
    }
  }

  public void endRow() throws IOException {
    // The comma after the last cell opens one more, so that no row is ever a blank line.
    reserve(1);
    buffer[length++] = '\n';
    longestRow = Math.max(longestRow, length - rowStart);
    rows++;
    if (length > 1 << 16) {
      flush();
    }
    rowStart = length;
  }

  private void flush() throws IOException {
    out.write(buffer, 0, length);
    size += length;
    length = 0;
  }

  public long rows() {
    return rows;
  }

  /** Ends the file, and gives its rows. */
  public Relation finish(Session session, List<Field> fields) throws IOException {
    return Relation.of(session, "spooled", finish(fields), Field.concat(fields, ROW_END))
        .select(fields);
  }

  /** The same, where each binary cell was added as base64. */
  public Relation finishWithBase64(Session session, List<Field> fields) throws IOException {
    List<Field> binary =
        fields.stream().filter(field -> field.type().equals(ColumnType.BINARY)).toList();
    UnaryOperator<Field> encoded = field -> new Field(field.name() + "_base64", ColumnType.STRING);
    return finish(
            session,
            fields.stream()
                .map(field -> binary.contains(field) ? encoded.apply(field) : field)
                .toList())
        .with(
            binary,
            field ->
                Sql.function("from_base64", field.type(), List.of(encoded.apply(field))).as(field))
        .select(fields);
  }

  /** Ends the file, and spells a table that reads its cells as these fields. */
  public String finish(List<Field> fields) throws IOException {
    close();
    Dialect sql = DuckDbDialect.INSTANCE;
    int longestLine = Math.max(longestRow + 2, SMALLEST_READ_BUFFER / 4);
    return """
    read_csv(%s, auto_detect = false, header = false, delim = ',', quote = '"', escape = '"',
             new_line = '\\n', allow_quoted_nulls = false, max_line_size = %d, buffer_size = %d, columns = {%s})\
    """
        .formatted(
            sql.string(file.toString()),
            longestLine,
            Math.max(4L * longestLine, Math.min(size, LARGEST_READ_BUFFER)),
            commas(
                Field.concat(fields, ROW_END),
                field -> field + ": '" + sql.type(field.type()) + "'"));
  }

  @Override
  public void close() throws IOException {
    try (out) {
      if (length > 0) {
        flush();
      }
    }
  }
}
