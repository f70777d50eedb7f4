package io.zipper.source.file;

import static io.zipper.sql.SqlText.allOf;
import static io.zipper.sql.SqlText.commas;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.zipper.local.LocalSession;
import io.zipper.problem.Code;
import io.zipper.problem.Limits;
import io.zipper.progress.Progress;
import io.zipper.source.Grid;
import io.zipper.sql.Dialect;
import io.zipper.sql.Field;
import io.zipper.stage.RawRows;
import io.zipper.table.Definition;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.commons.csv.CSVException;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;
import org.apache.commons.io.input.BoundedReader;
import org.apache.commons.io.input.ProxyReader;

/**
 * CSV, TSV and Hive text. A clean file goes straight to DuckDB's parallel reader. Any other goes
 * row by row through a parser that is slower, but takes untidy files and names the line that is
 * wrong.
 */
final class DelimitedFile {
  private static final List<String> SEPARATORS = List.of("\u0001", ", ", ",", "; ", ";", "\t", "|");
  private static final String HIVE_NULL = "\\N";
  private static final int TAIL_BYTES = 4_096;
  private static final int LONG_LINE_BYTES = 1 << 20;
  private static final int HEAD_CHARS = 1 << 20;

  private final Upload upload;
  private final LocalSession local;
  private final Definition definition;
  private final Progress progress;

  /** The row that shows which separator the file uses: its header, or its first if it has none. */
  private record Lead(String separator, long line, List<String> cells) {}

  DelimitedFile(Upload upload, LocalSession local, Definition definition, Progress progress) {
    this.upload = upload;
    this.local = local;
    this.definition = definition;
    this.progress = progress;
  }

  RawRows read() throws IOException {
    if (!upload.hasHeader() && definition.columns().isEmpty()) {
      throw Code.BAD_REQUEST.because(
          "header=false goes by the declared columns. List them all under 'columns', in the file's"
              + " order.");
    }
    Lead lead = new Lead(upload.format() == FileFormat.TSV ? "\t" : ",", 0, List.of());
    for (String separator : SEPARATORS) {
      Optional<Lead> found = findLead(separator);
      if (found.isPresent() && found.get().cells().size() > lead.cells().size()) {
        lead = found.get();
      }
    }
    boolean clean =
        upload.hasHeader()
            && lead.line() == 1
            && lead.separator().length() == 1
            && upload.charset().equals(UTF_8)
            && !mayEndInTotal()
            && !endsInLongLine();
    return clean ? direct(lead) : rowByRow(lead);
  }

  private boolean mayEndInTotal() throws IOException {
    return tail(TAIL_BYTES).lines().anyMatch(Grid::startsLikeTotal);
  }

  /** DuckDB's reader refuses any other line that outgrows its buffer, but drops a last one. */
  private boolean endsInLongLine() throws IOException {
    return Files.size(upload.file()) > LONG_LINE_BYTES
        && tail(LONG_LINE_BYTES).strip().lines().limit(2).count() < 2;
  }

  private String tail(int length) throws IOException {
    try (InputStream bytes = Files.newInputStream(upload.file())) {
      bytes.skipNBytes(Math.max(0, Files.size(upload.file()) - length));
      return new String(bytes.readAllBytes(), UTF_8);
    }
  }

  private Optional<Lead> findLead(String separator) throws IOException {
    try (CSVParser parser = format(separator).parse(new BoundedReader(upload.text(), HEAD_CHARS))) {
      for (CSVRecord row : parser) {
        List<String> cells = row.toList();
        if (upload.hasHeader()
            ? Grid.isHeader(definition, cells)
            : cells.size() == definition.columns().size()) {
          Lead lead = new Lead(separator, parser.getCurrentLineNumber(), cells);
          // A space belongs to the separator only if the header and the first row both have it.
          boolean fits =
              separator.length() == 1
                  || (upload.hasHeader()
                      && cells.size() > 1
                      && parser.stream().limit(1).anyMatch(first -> first.size() > 1));
          return Optional.of(lead).filter(_ -> fits);
        }
        if (row.getRecordNumber() > Grid.HEADER_SEARCH_ROWS) {
          break;
        }
      }
    } catch (UncheckedIOException e) {
      // Quotes that make no sense with this separator only mean that it is not the file's.
      if (!(e.getCause() instanceof CSVException)) {
        throw e;
      }
    }
    return Optional.empty();
  }

  private CSVFormat format(String separator) {
    // Hive and DataX never quote, so a quote in their files is data.
    boolean quotes = upload.hasHeader() || separator.equals(",") || separator.equals(";");
    return CSVFormat.RFC4180
        .builder()
        .setDelimiter(separator)
        .setQuote(quotes ? Character.valueOf('"') : null)
        .get();
  }

  /** In a file that pads its separators, a cell may still lack the space, or have several. */
  private CSVFormat rowFormat(String separator) {
    return format(separator.substring(0, 1))
        .builder()
        .setIgnoreSurroundingSpaces(separator.length() > 1)
        .get();
  }

  private RawRows direct(Lead header) throws IOException {
    Dialect sql = local.dialect();
    List<Field> fields = Grid.textFields(header.cells().size());
    List<Integer> positions = IntStream.range(0, fields.size()).boxed().toList();
    long size = Files.size(upload.file());
    // DuckDB clears a 32 MB buffer by default, which is most of the cost of a small load.
    String buffers =
        size < 1 << 20
            ? "max_line_size = %d, buffer_size = %d,".formatted(size + 1024, 2 * (size + 1024))
            : "";
    String isBlank =
        allOf(
            fields,
            field -> "(%s IS NULL OR (%s < '!' AND trim(%s) = ''))".formatted(field, field, field));
    String repeatsHeader =
        fields.size() == 1
            ? "FALSE"
            : allOf(
                positions,
                i ->
                    sql.same(
                        fields.get(i).name(),
                        "nullif(" + sql.string(header.cells().get(i)) + ", '')"));
    String relation =
        """
        (FROM read_csv(%s, auto_detect = false, header = true, delim = %s, quote = '"', escape = '"', %s columns = {%s})
         WHERE NOT %s AND NOT %s)\
        """
            .formatted(
                local.literal(upload.file()),
                sql.string(header.separator()),
                buffers,
                commas(fields, field -> field + ": 'VARCHAR'"),
                isBlank,
                repeatsHeader);
    return new RawRows(local, relation, Grid.textColumns(header.cells()))
        .recovering(failure -> upload.reading(() -> rowByRow(header)));
  }

  private RawRows rowByRow(Lead lead) throws IOException {
    List<String> declared = upload.hasHeader() ? null : List.copyOf(definition.columns().keySet());
    long line = 1;
    try (RowLimit text = new RowLimit(upload.text());
        CSVParser parser = rowFormat(lead.separator()).parse(text);
        Grid grid = new Grid(local, definition, declared, progress)) {
      for (CSVRecord row : parser) {
        List<String> cells = row.toList();
        grid.add(
            line,
            upload.hasHeader()
                ? cells
                : cells.stream().map(cell -> cell.equals(HIVE_NULL) ? "" : cell).toList(),
            false);
        line = parser.getCurrentLineNumber() + 1;
        text.startRow(line);
      }
      return grid.finish();
    } catch (UncheckedIOException e) {
      if (e.getCause() instanceof CSVException) {
        throw Code.BAD_FILE.because(
            ("Line %d has a quoted cell that is never closed, or text after its closing quote. Mend"
                    + " the line; a quote inside a quoted cell is written twice.")
                .formatted(line));
      }
      throw e;
    }
  }

  /** Stops a quote that is never closed from pulling the rest of the file into memory. */
  private static final class RowLimit extends ProxyReader {
    private long line = 1;
    private long length;

    RowLimit(Reader text) {
      super(text);
    }

    void startRow(long firstLine) {
      line = firstLine;
      length = 0;
    }

    @Override
    protected void afterRead(int count) {
      length += count;
      if (length > Limits.ROW_BYTES) {
        throw Limits.tooLong("The row at line " + line);
      }
    }
  }
}
