package io.zipper.query;

import static io.zipper.sql.Sql.TRUE;
import static io.zipper.sql.SqlText.commas;

import io.zipper.local.LocalSession;
import io.zipper.source.file.FileFormat;
import io.zipper.sql.Dialect;
import io.zipper.table.ColumnType;
import io.zipper.warehouse.Reading;
import java.nio.file.Path;
import java.util.function.BiConsumer;

/**
 * Writes a whole answer to a file. Every format is written from its start to its end, so it can be
 * sent as it grows.
 */
final class Export {
  // What a spreadsheet would run, unless it is only a signed number or a phone number.
  private static final String FORMULA = "(?s)\\s*[=+@-].*|[\\t\\r].*";
  private static final String HARMLESS = "[+-][\\d ().,-]*|[+-][\\d.]+[eE][+-]?\\d+";

  private Export() {}

  static void write(Reading reading, Query query, FileFormat format, boolean verbatim, Path file) {
    LocalSession local = reading.local();
    Dialect sql = local.dialect();
    if (query.whenEmpty() != null) {
      Page.of(reading, query, 1, null);
    }
    String rows =
        query.rows(reading, TRUE, format == FileFormat.XLSX ? Workbook.MOST_ROWS + 1 : null);
    BiConsumer<String, String> copyAs =
        (columns, options) ->
            local.execute(
                "COPY (SELECT %s FROM %s) TO %s (USE_TMP_FILE false, %s)"
                    .formatted(columns, rows, local.literal(file), options));
    switch (format) {
      case XLSX -> Workbook.write(local, rows, query.cells(), file);
      case PARQUET ->
          copyAs.accept(
              commas(query.cells(), cell -> cell.value() + " AS " + sql.quote(cell.name())),
              "FORMAT parquet");
      case CSV ->
          copyAs.accept(
              commas(
                  query.cells(),
                  cell ->
                      csvText(cell, verbatim, sql)
                          + " AS "
                          + sql.quote(verbatim ? cell.name() : defused(cell.name()))),
              "FORMAT csv, HEADER true");
      default ->
          copyAs.accept(
              query.json(),
              "FORMAT csv, HEADER false, QUOTE '', ESCAPE '', DELIMITER " + sql.string("\u0001"));
    }
  }

  private static String csvText(Cell cell, boolean verbatim, Dialect sql) {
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
