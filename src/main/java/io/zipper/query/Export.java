package io.zipper.query;

import static io.zipper.sql.Sql.TRUE;
import static io.zipper.sql.SqlText.commas;

import io.zipper.local.DuckDbDialect;
import io.zipper.local.LocalSession;
import io.zipper.source.file.FileFormat;
import io.zipper.sql.Dialect;
import io.zipper.table.ColumnType;
import io.zipper.warehouse.Reading;
import java.nio.file.Path;
import java.util.List;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Writes a whole answer to a file. Every format is written from its start to its end, so it can be
 * sent as it grows.
 */
record Export(FileFormat format, boolean verbatim, Path file) {
  // What a spreadsheet would run, unless it is only a signed number or a phone number.
  private static final String FORMULA = "(?s)\\s*[=+@-].*|[\\t\\r].*";
  private static final String HARMLESS = "[+-][\\d ().,-]*|[+-][\\d.]+[eE][+-]?\\d+";

  /** One more than the format holds, if it has a limit. */
  @Nullable Integer mostRows() {
    return format == FileFormat.XLSX ? Workbook.MOST_ROWS + 1 : null;
  }

  void write(Reading reading, Query query) {
    if (query.whenEmpty() != null) {
      Page.of(reading, query, 1, null);
    }
    write(reading.local(), query.rows(reading, TRUE, mostRows()), query.cells(), query.json());
  }

  /** Writes the rows of a table of the local engine, as these cells or as that JSON. */
  void write(LocalSession local, String rows, List<Cell> cells, String json) {
    Dialect sql = local.dialect();
    BiConsumer<String, String> copyAs =
        (columns, options) ->
            local.execute(
                "COPY (SELECT %s FROM %s) TO %s (USE_TMP_FILE false, %s)"
                    .formatted(columns, rows, local.literal(file), options));
    switch (format) {
      case XLSX -> Workbook.write(local, rows, cells, file);
      case PARQUET ->
          copyAs.accept(
              commas(cells, cell -> cell.value() + " AS " + sql.quote(cell.name())),
              "FORMAT parquet");
      case CSV ->
          copyAs.accept(
              commas(
                  cells,
                  cell ->
                      csvText(cell, sql)
                          + " AS "
                          + sql.quote(verbatim ? cell.name() : defused(cell.name()))),
              "FORMAT csv, HEADER true");
      default -> copyAs.accept(json, DuckDbDialect.PLAIN_LINES);
    }
  }

  private String csvText(Cell cell, Dialect sql) {
    if (verbatim || !cell.type().equals(ColumnType.STRING)) {
      return cell.text();
    }
    // The first byte rules out most text without a pattern. DuckDB would make an IN list a join for
    // each column.
    String text = cell.text();
    return "CASE WHEN ascii(%1$s) > 64 OR ascii(%1$s) BETWEEN 46 AND 60 THEN %1$s WHEN %2$s AND NOT %3$s THEN '''' || %1$s ELSE %1$s END"
        .formatted(text, sql.matches(text, FORMULA), sql.matches(text, HARMLESS));
  }

  private static String defused(String heading) {
    return heading.matches(FORMULA) && !heading.matches(HARMLESS) ? "'" + heading : heading;
  }
}
