package io.zipper.query;

import static io.zipper.sql.SqlText.commas;

import io.zipper.local.LocalSession;
import io.zipper.problem.Code;
import io.zipper.problem.Problem;
import io.zipper.sql.Cancellation;
import io.zipper.table.ColumnType;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.LocalDateTime;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.poi.ss.SpreadsheetVersion;
import org.apache.poi.ss.usermodel.CellStyle;
import org.apache.poi.ss.usermodel.Row;
import org.apache.poi.ss.usermodel.Sheet;
import org.apache.poi.util.DefaultTempFileCreationStrategy;
import org.apache.poi.util.TempFile;
import org.apache.poi.xssf.streaming.SXSSFWorkbook;

/**
 * Writes an answer as xlsx. Text is only ever text, and a value that Excel would change is written
 * as text too.
 */
final class Workbook {
  static final int MOST_ROWS = SpreadsheetVersion.EXCEL2007.getMaxRows() - 1;

  private static final int EXACT_DIGITS = 15;
  private static final Pattern EXCEL_DATE =
      Pattern.compile("(19|[2-9]\\d)\\d\\d-\\d\\d-\\d\\d(T\\d\\d:\\d\\d:\\d\\d)?");
  private static final Pattern UNWRITABLE =
      Pattern.compile("[\\x00-\\x08\\x0B\\x0C\\x0E-\\x1F\\uFFFE\\uFFFF]|_(?=x\\p{XDigit}{4}_)");

  private final SXSSFWorkbook book = new SXSSFWorkbook();
  private final CellStyle dateStyle = style("yyyy-mm-dd");
  private final CellStyle timeStyle = style("yyyy-mm-dd hh:mm:ss");

  private Workbook() {}

  static void write(LocalSession local, String rows, List<Cell> cells, Path file) {
    String texts =
        local.materialize(
            "sheet",
            "SELECT "
                + commas(cells, cell -> cell.text() + " AS t" + cells.indexOf(cell))
                + " FROM "
                + rows);
    if (local.one("SELECT count(*) FROM " + texts, row -> row.getLong(1)) > MOST_ROWS) {
      throw tooLarge("over " + MOST_ROWS + " rows");
    }
    // POI spools the sheet to a temporary file, which belongs in scratch with the rest.
    TempFile.withStrategy(
        new DefaultTempFileCreationStrategy(local.newFile("sheets").toFile()),
        () ->
            local.read(
                "FROM " + texts,
                result -> new Workbook().write(result, cells, file, local.cancellation())));
  }

  private Path write(ResultSet result, List<Cell> cells, Path file, Cancellation cancellation)
      throws SQLException {
    try (book) {
      Sheet sheet = book.createSheet("Zipper");
      sheet.createFreezePane(0, 1);
      sheet.setDefaultColumnWidth(20);
      Row header = sheet.createRow(0);
      for (int i = 0; i < cells.size(); i++) {
        set(header.createCell(i), cells.get(i).name(), ColumnType.STRING);
      }
      for (int number = 1; result.next(); number++) {
        cancellation.check();
        Row row = sheet.createRow(number);
        for (int i = 0; i < cells.size(); i++) {
          String text = result.getString(i + 1);
          if (text != null) {
            set(row.createCell(i), text, cells.get(i).type());
          }
        }
      }
      try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(file))) {
        book.write(out);
      }
      return file;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void set(org.apache.poi.ss.usermodel.Cell cell, String text, ColumnType type) {
    if (type.isNumber()
        && Character.isDigit(text.charAt(text.length() - 1))
        && new BigDecimal(text).stripTrailingZeros().precision() <= EXACT_DIGITS) {
      cell.setCellValue(Double.parseDouble(text));
    } else if (type.equals(ColumnType.BOOLEAN)) {
      cell.setCellValue(Boolean.parseBoolean(text));
    } else if (type.isTemporal() && EXCEL_DATE.matcher(text).matches()) {
      boolean hasTime = text.contains("T");
      cell.setCellValue(LocalDateTime.parse(hasTime ? text : text + "T00:00:00"));
      cell.setCellStyle(hasTime ? timeStyle : dateStyle);
    } else {
      String escaped =
          UNWRITABLE
              .matcher(text)
              .replaceAll(found -> "_x%04X_".formatted((int) found.group().charAt(0)));
      if (escaped.length() > SpreadsheetVersion.EXCEL2007.getMaxTextLength()) {
        throw tooLarge("a text of " + text.length() + " characters");
      }
      cell.setCellValue(escaped);
    }
  }

  private CellStyle style(String format) {
    CellStyle style = book.createCellStyle();
    style.setDataFormat(book.createDataFormat().getFormat(format));
    return style;
  }

  private static Problem tooLarge(String what) {
    return Code.TOO_LARGE.because(
        "The result has "
            + what
            + ", which a spreadsheet cannot hold. Narrow it, or ask for csv or parquet.");
  }
}
