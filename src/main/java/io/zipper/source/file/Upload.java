package io.zipper.source.file;

import static io.zipper.sql.SqlText.commas;

import io.zipper.local.LocalSession;
import io.zipper.problem.Code;
import io.zipper.progress.Progress;
import io.zipper.stage.RawRows;
import io.zipper.table.Definition;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.Set;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.input.BOMInputStream;
import tools.jackson.core.JacksonException;

/**
 * A file that a caller sent, unpacked in scratch.
 *
 * @param hasHeader false for a Hive or DataX text file, which goes by the declared columns
 */
public record Upload(Path file, FileFormat format, Charset charset, boolean hasHeader) {

  /** The file's rows on the local engine. A header is known by the definition's key columns. */
  public RawRows read(LocalSession local, Definition definition, Progress progress) {
    RawRows rows =
        reading(() ->
            switch (format) {
              case CSV, TSV -> new DelimitedFile(this, local, definition, progress).read();
              case JSON, NDJSON ->
                  JsonFile.read(this, local, Set.copyOf(definition.nullText()), progress);
              case PARQUET -> ParquetFile.read(file, local, definition.zone());
              case XLSX -> XlsxFile.read(file, local, definition, progress);
            });
    if (definition.nullText().isEmpty()) {
      return rows;
    }
    String texts = commas(definition.nullText(), local.dialect()::string);
    return rows.withEach(column ->
        column.isText()
            ? column.readAs(
                "CASE WHEN NOT list_contains([%s], %s) THEN %s END"
                    .formatted(texts, column.expression(), column.expression()))
            : column);
  }

  /** The file as text. A byte-order mark names its own encoding. Bytes that do not decode fail. */
  public BufferedReader text() throws IOException {
    BOMInputStream bytes =
        BOMInputStream.builder()
            .setPath(file)
            .setByteOrderMarks(ByteOrderMark.UTF_8, ByteOrderMark.UTF_16LE, ByteOrderMark.UTF_16BE)
            .get();
    Charset actual = bytes.hasBOM() ? Charset.forName(bytes.getBOMCharsetName()) : charset;
    return new BufferedReader(
        new BoundedLines(new InputStreamReader(bytes, actual.newDecoder())), 1 << 16);
  }

  /** Work on the file. */
  public interface Work<T> {
    T run() throws IOException;
  }

  /** Does the work, and explains a failure to decode the file wherever a parser has wrapped it. */
  public <T> T reading(Work<T> work) {
    try {
      return work.run();
    } catch (IOException e) {
      throw explained(new UncheckedIOException(e));
    } catch (UncheckedIOException | JacksonException e) {
      throw explained(e);
    }
  }

  private RuntimeException explained(RuntimeException failure) {
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause instanceof CharacterCodingException) {
        return Code.BAD_FILE.because(
            "The file has bytes that are not %s. Name its encoding, as in charset=GBK or charset=Big5, or save it as UTF-8."
                .formatted(charset));
      }
    }
    return failure;
  }
}
