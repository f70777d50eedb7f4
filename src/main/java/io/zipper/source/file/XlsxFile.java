package io.zipper.source.file;

import static java.util.Objects.requireNonNullElse;

import io.zipper.local.LocalSession;
import io.zipper.problem.Code;
import io.zipper.problem.Problem;
import io.zipper.progress.Progress;
import io.zipper.source.Grid;
import io.zipper.source.TypeGuess;
import io.zipper.stage.RawRows;
import io.zipper.table.Definition;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import javax.xml.parsers.ParserConfigurationException;
import org.apache.poi.ooxml.POIXMLException;
import org.apache.poi.openxml4j.exceptions.OpenXML4JException;
import org.apache.poi.openxml4j.exceptions.OpenXML4JRuntimeException;
import org.apache.poi.openxml4j.opc.OPCPackage;
import org.apache.poi.openxml4j.opc.PackageAccess;
import org.apache.poi.ss.usermodel.Comment;
import org.apache.poi.ss.usermodel.DataFormatter;
import org.apache.poi.ss.usermodel.DateUtil;
import org.apache.poi.ss.util.CellReference;
import org.apache.poi.ss.util.NumberToTextConverter;
import org.apache.poi.util.XMLHelper;
import org.apache.poi.xssf.eventusermodel.ReadOnlySharedStringsTable;
import org.apache.poi.xssf.eventusermodel.XSSFReader;
import org.apache.poi.xssf.eventusermodel.XSSFSheetXMLHandler;
import org.apache.poi.xssf.usermodel.XSSFRelation;
import org.apache.xmlbeans.XmlException;
import org.jspecify.annotations.Nullable;
import org.openxmlformats.schemas.spreadsheetml.x2006.main.CTWorkbookPr;
import org.openxmlformats.schemas.spreadsheetml.x2006.main.WorkbookDocument;
import org.xml.sax.Attributes;
import org.xml.sax.InputSource;
import org.xml.sax.SAXException;
import org.xml.sax.XMLReader;

/** The one sheet of a workbook that holds the table, streamed row by row. */
final class XlsxFile {
  private XlsxFile() {}

  static RawRows read(Path file, LocalSession local, Definition definition, Progress progress) {
    try (OPCPackage workbook = OPCPackage.open(file.toFile(), PackageAccess.READ)) {
      XSSFReader parts = new XSSFReader(workbook);
      ReadOnlySharedStringsTable strings = sharedStrings(workbook);
      CellText cellText = new CellText(startsIn1904(parts));
      Map<String, RawRows> tables = new LinkedHashMap<>();
      Problem noHeader =
          Code.BAD_FILE.because("The workbook has no sheet. Save it again as .xlsx.");
      XSSFReader.SheetIterator sheets = parts.getSheetIterator();
      while (sheets.hasNext()) {
        try (InputStream sheet = sheets.next();
            Grid grid = new Grid(local, definition, null, progress)) {
          try {
            XMLReader xml = XMLHelper.newXMLReader();
            Rows rows = new Rows(grid);
            xml.setContentHandler(
                new XSSFSheetXMLHandler(parts.getStylesTable(), strings, rows, cellText, false) {
                  @Override
                  public void startElement(
                      String uri, String name, String qualified, Attributes attributes)
                      throws SAXException {
                    if (name.equals("c")) {
                      rows.isNumber = requireNonNullElse(attributes.getValue("t"), "n").equals("n");
                    }
                    super.startElement(uri, name, qualified, attributes);
                  }
                });
            xml.parse(new InputSource(sheet));
            tables.put(sheets.getSheetName(), grid.finish());
          } catch (Problem e) {
            // A sheet without the header is a cover or notes.
            if (grid.hasHeader()) {
              throw e;
            }
            noHeader = noHeader.code() == Code.MISSING_COLUMN ? noHeader : e;
          }
        }
      }
      if (tables.size() > 1) {
        throw Code.BAD_FILE.because(
            "The sheets %s all have the key columns. Send a workbook with only the one to load."
                .formatted(tables.keySet()));
      }
      if (tables.isEmpty()) {
        throw noHeader;
      }
      return tables.values().iterator().next();
    } catch (IOException
        | SAXException
        | XmlException
        | ParserConfigurationException
        | OpenXML4JException
        | OpenXML4JRuntimeException
        | POIXMLException
        | IllegalArgumentException e) {
      throw Code.BAD_FILE.because(
          "The file cannot be read as an xlsx workbook. Save it as .xlsx without a password, and"
              + " send it unchanged.",
          e);
    }
  }

  /**
   * Cells refer to these in any order, so they are held on the heap, at up to thrice their size.
   */
  private static ReadOnlySharedStringsTable sharedStrings(OPCPackage workbook)
      throws IOException, SAXException {
    long most = Runtime.getRuntime().maxMemory() / 4;
    if (workbook.getPartsByContentType(XSSFRelation.SHARED_STRINGS.getContentType()).stream()
        .anyMatch(part -> part.getSize() > most)) {
      throw Code.TOO_LARGE.because(
          "The workbook has over %d MiB of text, which is a quarter of the service's heap. Save it as CSV, or raise -Xmx."
              .formatted(most >> 20));
    }
    return new ReadOnlySharedStringsTable(workbook, false);
  }

  private static boolean startsIn1904(XSSFReader parts)
      throws IOException, XmlException, OpenXML4JException {
    try (InputStream xml = parts.getWorkbookData()) {
      CTWorkbookPr settings = WorkbookDocument.Factory.parse(xml).getWorkbook().getWorkbookPr();
      return settings != null && settings.getDate1904();
    }
  }

  /** Spells a number by its value and not by its display, which may round it. Dates become ISO. */
  private static final class CellText extends DataFormatter {
    private final boolean startsIn1904;

    CellText(boolean startsIn1904) {
      super(Locale.ROOT);
      this.startsIn1904 = startsIn1904;
    }

    @Override
    public String formatRawCellContents(double value, int formatIndex, String format) {
      if (DateUtil.isADateFormat(formatIndex, format) && DateUtil.isValidExcelDate(value)) {
        LocalDateTime time = DateUtil.getLocalDateTime(value, startsIn1904);
        if (value < 1) {
          return DateTimeFormatter.ISO_LOCAL_TIME.format(time);
        }
        boolean wholeDay = time.toLocalTime().equals(LocalTime.MIDNIGHT) && !format.contains(":");
        return wholeDay
            ? time.toLocalDate().toString()
            : DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(time).replace('T', ' ');
      }

      // Excel's own spelling keeps 15 digits, and other writers store whole numbers of 16.
      if (Math.abs(value) >= 1e15 && value == Math.rint(value) && Math.abs(value) <= 0x1p53) {
        return Long.toString((long) value);
      }
      // A code such as 001 is a number whose format puts the zeros back.
      boolean padded = format.matches("00+") && value == Math.rint(value);
      return padded
          ? super.formatRawCellContents(value, formatIndex, format)
          : TypeGuess.plain(NumberToTextConverter.toText(value));
    }
  }

  private static final class Rows implements XSSFSheetXMLHandler.SheetContentsHandler {
    private final Grid grid;
    private final List<String> cells = new ArrayList<>();

    private boolean isNumber;

    Rows(Grid grid) {
      this.grid = grid;
    }

    @Override
    public void startRow(int row) {
      cells.clear();
    }

    @Override
    public void cell(@Nullable String reference, @Nullable String text, @Nullable Comment comment) {
      int column = reference == null ? cells.size() : new CellReference(reference).getCol();
      while (cells.size() < column) {
        cells.add("");
      }
      String cell = text == null ? "" : text.replaceFirst("^ERROR:#", "#");
      cells.add(isNumber && cell.indexOf(':') < 0 ? grid.asWritten(cells.size(), cell) : cell);
    }

    @Override
    public void endRow(int row) {
      try {
        grid.add(row + 1L, cells, true);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
