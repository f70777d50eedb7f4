package io.zipper.source;

import static io.zipper.support.Rows.D1;
import static io.zipper.support.Rows.D3;
import static io.zipper.support.Rows.row;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.zipper.source.file.FileFormat;
import io.zipper.support.Api;
import io.zipper.support.Reply;
import io.zipper.support.TestTable;
import io.zipper.support.Zipper;
import io.zipper.support.ZipperProcess;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.Charset;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.zip.GZIPOutputStream;
import org.apache.poi.ss.usermodel.CellStyle;
import org.apache.poi.ss.usermodel.Row;
import org.apache.poi.ss.usermodel.Sheet;
import org.apache.poi.xssf.usermodel.XSSFWorkbook;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Files as people save them give the same result as clean ones, or a message that names the cause.
 */
class FileTest {
  private static final String LOAD = "loads/full?date=" + D1;
  private static final String XLSX = FileFormat.XLSX.mediaType();

  private final Api api = Zipper.shared().api();

  private TestTable shop() {
    return api.table("'columns': {'id': 'string', 'name': 'string', 'day': 'date'}");
  }

  private static void assertClean(TestTable table) {
    assertThat(table.lines("snapshot", "id", "name", "day"))
        .containsExactly("001 北京 2024-01-31", "002 NULL NULL");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "id,name,day\n001,北京,2024-01-31\n002,,\n",
        "\uFEFFid,name,day\r\n001,北京,2024-01-31\r\n002,\"\",\"\"",
        "id,name,day\r\n001,北京,2024-01-31\n002,,\r",
        "id, name, day\n001, \"北京\", 2024-01-31\n002, , \n",
        "id, name, day\n001,\"北京\", 2024-01-31\n002,,\n",
        "id;  name; day\n001; 北京 ; 2024-01-31\n002;     ;\n",
        "id;name;day\n\n001;北京;2024/1/31\n;;\n  \n002;;\n",
        "Shops, as exported\n\"by day\"\n\n Day ,ID,NAME\n2024年1月31日,001,北京\n,002,\n",
        "sep=\t\nid\tname\tday\t\n001\t北京\t20240131\t\nid\tname\tday\t\n002\t\t\t\n",
        "id,name,day\n001,北京,2024-01-31 00:00:00\nid,name,day\n002,,\n"
      })
  void untidyTextReadsAsClean(String file) {
    TestTable table = shop();
    table.csv(LOAD, file).ok();
    assertClean(table);
  }

  @ParameterizedTest
  @ValueSource(strings = {"GBK", "Big5"})
  void otherCharsetsMustBeNamed(String charset) {
    byte[] file = "id,name,day\n001,北京,2024-01-31\n002,,\n".getBytes(Charset.forName(charset));
    TestTable table = shop();
    table.post(LOAD, "text/csv", file).refused(422, "bad-file", "charset=");
    table.post(LOAD + "&charset=" + charset, "text/csv", file).ok();
    assertThat(table.post(LOAD, "text/csv; charset=" + charset, file).counts())
        .isEqualTo("2 0 0 0");
    assertClean(table);
  }

  @ParameterizedTest
  @ValueSource(strings = {"\u0001", "\t", ","})
  void hiveTextGoesByTheDeclaredColumns(String separator) {
    TestTable table = shop();
    table
        .csv(LOAD + "&header=false", "001|北京|2024-01-31\n002|\\N|\\N\n".replace("|", separator))
        .ok();
    assertClean(table);
  }

  @Test
  void quotesHoldInAFileThatPadsOnlySomeSeparators() {
    TestTable table = shop();
    table.csv(LOAD, "id, name, day\n1, \" Ana\", \n2,\"Li, Na\", 2024-01-31\n").ok();
    assertThat(table.lines("snapshot", "id", "name", "day"))
        .containsExactly("1  Ana NULL", "2 Li, Na 2024-01-31");
  }

  @Test
  void aHiveFileNeedsNoExtension() {
    TestTable table = shop();
    String form =
        """
        --b\r
        Content-Disposition: form-data; name="file"; filename="000000_0"\r
        \r
        001\t北京\t2024-01-31
        002\t\\N\t\\N\r
        --b--\r
        """;
    table
        .post(LOAD + "&header=false", "multipart/form-data; boundary=b", form.getBytes(UTF_8))
        .ok();
    assertClean(table);
  }

  @Test
  void aCodeThatStartsLikeATotalIsData() {
    assertThat(api.table().csv(LOAD, "id,v,n\nA-1,a,2\nSUM-41,,2\n").counts()).isEqualTo("2 0 0 0");
  }

  @Test
  void aGzippedFileInAFormGoesByItsName() throws IOException {
    ByteArrayOutputStream form = new ByteArrayOutputStream();
    form.write(
        "--b\r\nContent-Disposition: form-data; name=\"file\"; filename=\"a.jsonl.gz\"\r\n\r\n"
            .getBytes(UTF_8));
    form.write(
        gzip(
            "{\"id\":\"001\",\"name\":\"北京\",\"day\":\"2024-01-31\"}\n\n{\"ID\":\"002\"}\n"
                .getBytes(UTF_8)));
    form.write("\r\n--b--\r\n".getBytes(UTF_8));
    TestTable table = shop();
    table.post(LOAD, "multipart/form-data; boundary=b", form.toByteArray()).ok();
    assertClean(table);
  }

  private static byte[] gzip(byte[] bytes) throws IOException {
    ByteArrayOutputStream zipped = new ByteArrayOutputStream();
    try (OutputStream out = new GZIPOutputStream(zipped)) {
      out.write(bytes);
    }
    return zipped.toByteArray();
  }

  @Test
  void aWorkbookIsReadByValueAndPastItsCoverSheet() throws IOException {
    ByteArrayOutputStream file = new ByteArrayOutputStream();
    try (XSSFWorkbook book = new XSSFWorkbook()) {
      book.createSheet("Notes").createRow(0).createCell(0).setCellValue("Exported weekly");
      Sheet sheet = book.createSheet("Shops");
      Row header = sheet.createRow(2);
      List.of("id", "name", "day")
          .forEach(name -> header.createCell(header.getPhysicalNumberOfCells()).setCellValue(name));
      Function<String, CellStyle> style =
          format -> {
            CellStyle made = book.createCellStyle();
            made.setDataFormat(book.createDataFormat().getFormat(format));
            return made;
          };
      for (int id = 1; id <= 2; id++) {
        sheet.createRow(2 + id).createCell(0).setCellValue(id);
        sheet.getRow(2 + id).getCell(0).setCellStyle(style.apply("000"));
      }
      sheet.getRow(3).createCell(1).setCellValue("北京");
      sheet.getRow(3).createCell(2).setCellValue(LocalDate.of(2024, 1, 31));
      sheet.getRow(3).getCell(2).setCellStyle(style.apply("d/m/yy"));
      book.write(file);
    }
    TestTable table = shop();
    table.post(LOAD, XLSX, file.toByteArray()).ok();
    assertClean(table);
  }

  @Test
  void aWorkbookKeepsAllSixteenDigitsOfANumber() throws IOException {
    ByteArrayOutputStream file = new ByteArrayOutputStream();
    try (XSSFWorkbook book = new XSSFWorkbook()) {
      Sheet sheet = book.createSheet();
      sheet.createRow(0).createCell(0).setCellValue("id");
      sheet.createRow(1).createCell(0).setCellValue(6_222_021_234_567_891d);
      book.write(file);
    }
    TestTable table = api.table();
    table.post(LOAD, XLSX, file.toByteArray()).ok();
    assertThat(table.lines("snapshot", "id")).containsExactly("6222021234567891");
  }

  @ParameterizedTest
  @EnumSource(names = {"CSV", "NDJSON", "PARQUET", "XLSX"})
  void everyDownloadCanBeImportedAgain(FileFormat format) {
    String types =
        "'columns': {'id': 'bigint', 'n': 'decimal(20,2)', 'at': 'timestamp', 'ok': 'boolean'},"
            + " 'intervals': 'closed'";
    TestTable table = api.table(types);
    table
        .csv(
            LOAD,
            "id,v,n,at,ok\n9007199254740993,\"=1+1, \"\"x\"\"\ny\",-0.5,2024-03-01 10:00,true\n")
        .ok();
    table
        .csv(
            "loads/full?date=" + D3,
            "id,v,n,at,ok\n"
                + "9007199254740993,_x000A_\u0002,123456789012345678.25,2024-03-01"
                + " 10:00:00.5,false\n")
        .ok();
    TestTable copy = api.table(types);
    byte[] file =
        table
            .get("versions?verbatim=true&format=" + format.name().toLowerCase(Locale.ROOT))
            .ok()
            .response()
            .body();
    copy.post("import", format.mediaType(), file).ok();
    assertThat(copy.rows("versions")).hasSize(2).isEqualTo(table.rows("versions"));
  }

  @Test
  void aDbtSnapshotIsCutToTheGrain() {
    TestTable table = api.table();
    Reply run =
        table.csv(
            "import?startColumn=dbt_valid_from&endColumn=dbt_valid_to",
            """
            id,v,dbt_scd_id,dbt_updated_at,dbt_valid_from,dbt_valid_to
            1,A,x,,2024-03-01 02:00:00,2024-03-02 02:00:00
            1,B,y,,2024-03-02 02:00:00,2024-03-02 09:00:00
            1,C,z,,2024-03-02 09:00:00,
            """);
    assertThat(run.warnings()).contains("1 versions were left out", "3 versions have a time finer");
    table.csv("loads/full?date=" + D3, "id,v\n1,C\n").ok();
    assertThat(table.spans("v")).containsExactly("A 1-2", "C 2-");
  }

  @Test
  void aVersionThatDbtMarksAsDeletedIsAGap() {
    TestTable table = api.table();
    table
        .csv(
            "import?startColumn=dbt_valid_from&endColumn=dbt_valid_to",
            """
            id,v,dbt_valid_from,dbt_valid_to,dbt_is_deleted
            1,A,2024-03-01,2024-03-02,False
            1,A,2024-03-02,,True
            2,A,2024-03-01,2024-03-02,False
            2,A,2024-03-02,2024-03-03,True
            2,A,2024-03-03,,False
            """)
        .ok();
    table.csv("loads/full?date=2024-03-04", "id,v\n2,A\n").ok();
    assertThat(table.spans("id", "v")).containsExactly("1 A 1-2", "2 A 1-2", "2 A 3-");
    table.post("verify").ok();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          int          | ' +007 '                  | 7
          int          | 5.00                      | 5
          int          | 2.5                       |
          int          | 2147483648                |
          int          | 1_000                     |
          int          | 0x1F                      |
          bigint       | 1.23457E+11               |
          decimal(4,2) | .5                        | 0.50
          decimal(4,2) | 1.500                     | 1.50
          decimal(4,2) | 1.505                     |
          decimal(4,2) | 100                       |
          decimal(8,2) | 1,234                     |
          decimal(2,2) | -0.25                     | -0.25
          decimal(8,2) | 1.23450E+03               | 1234.50
          decimal(8,2) | 1.23456789E+03            |
          double       | 1e3                       | 1000.0
          double       | 9007199254740993          |
          double       | 1e999                     |
          double       | 0.12345678901234567890123 |
          boolean      | Y                         | true
          boolean      | 2                         |
          date         | 2024.1.5                  | 2024-01-05
          date         | 01/02/2024                |
          date         | 2024-02-30                |
          date         | 2024-01-05 10:00          |
          timestamp    | 2024/1/5 9:05             | 2024-01-05T09:05:00
          timestamp    | 2024-01-05T16:00:00Z      | 2024-01-06T00:00:00
          timestamp    | 2024-02-30T16:00:00Z      |
          double       | 0.30000000000000004       | 0.30000000000000004
          timestamp    | 2024-01-05 10:00 +09:00   | 2024-01-05T09:00:00
          timestamp    | 2024-01-05 10:00:00.1234567 |
          binary       | not base64!               |
          """)
  void aValueFitsExactlyOrIsRefused(String type, String text, String expected) {
    TestTable table = api.table("'zone': 'Asia/Shanghai', 'columns': {'v': '" + type + "'}");
    Reply reply = table.csv(LOAD, "id,v\n1,\"" + text + "\"\n");
    if (expected == null) {
      reply.refused(422, "bad-value", "row 1", "'v'", text);
    } else {
      reply.ok();
      assertThat(table.lines("snapshot", "v")).containsExactly(expected);
    }
  }

  @Test
  void dataThatOnlyLooksUntidyIsKept() {
    Map.of(
            "id\nred\nid\n",
            List.of("id", "red"),
            "id, v\na ,x\n",
            List.of("a "),
            "id,v\n综合计划部,\n",
            List.of("综合计划部"))
        .forEach((file, keys) -> {
          TestTable table = api.table();
          table.csv(LOAD, file).ok();
          assertThat(table.lines("snapshot", "id")).isEqualTo(keys);
        });
  }

  @Test
  void aBrokenFileIsRefusedByItsCause() throws IOException {
    TestTable table = api.table();
    table.csv(LOAD, "id,v\n1,\"a\nb\"\n\n2,b,c\n").refused(422, "bad-file", "Line 5", "3 cells");
    table.csv(LOAD, "id,v\n1,a\n2\n").refused(422, "bad-file", "Line 3");
    table.csv(LOAD, "id,v\n1,\"a\n2,b\n").refused(422, "bad-file", "Line 2", "never closed");
    table.csv(LOAD, "1,a\n2,b\n").refused(422, "missing-column", "header=false");
    table.csv(LOAD, "id,v,V\n1,a,b\n").refused(422, "column-clash");
    table
        .csv(LOAD, "id,start_date\n1,a\n")
        .refused(422, "column-clash", "startColumn", "endColumn");
    table.csv(LOAD, "id,,v\n1,x,a\n").refused(422, "bad-file", "without a heading");
    table.csv(LOAD, "id,v,n\n1,a,2\nTotal,,2\n").refused(422, "bad-file", "line 3", "totals");
    table.csv(LOAD, "").refused(422, "bad-file", "empty");
    table.csv(LOAD, "id" + ",c".repeat(2_000)).refused(413, "too-large", "columns");
    table.csv(LOAD, "id,v\n1," + "x".repeat(17 << 20)).refused(413, "too-large", "cell");
    table
        .post(LOAD, "application/json", "[{\"id\":1},".getBytes(UTF_8))
        .refused(422, "bad-file", "line 1");
    table
        .post(LOAD, "application/json", "[1]".getBytes(UTF_8))
        .refused(422, "bad-file", "not an object");
    table
        .post(LOAD, FileFormat.PARQUET.mediaType(), "id,v\n1,a\n1,b\n".getBytes(UTF_8))
        .refused(422, "bad-file", "Parquet");
    table.post(LOAD, XLSX, "id,v".getBytes(UTF_8)).refused(422, "bad-file", "xlsx");
    table
        .post(LOAD, "text/csv", Arrays.copyOf(gzip("id,v\n1,a\n".getBytes(UTF_8)), 20))
        .refused(422, "bad-file", "cut off");
    table
        .post(LOAD, "application/x-www-form-urlencoded", "id,v\n1,a\n".getBytes(UTF_8))
        .refused(415, "unsupported-format", "text/csv");
    table
        .post(LOAD, "application/json", "[{\"id\":1e9999999999}]".getBytes(UTF_8))
        .refused(422, "bad-value", "exponent");
    table.post(LOAD).refused(422, "no-source");
    assertThat(table.rows("versions")).isEmpty();
  }

  @Test
  void anUploadIsLimitedAsUnpacked() throws IOException {
    try (Zipper small = Zipper.start("--zipper.max-upload=1MB")) {
      small
          .api()
          .table()
          .post(LOAD, "text/csv", gzip(new byte[2 << 20]))
          .refused(413, "too-large", "zipper.max-upload");
      small
          .api()
          .table()
          .post(LOAD, XLSX, workbookOfText(70))
          .refused(413, "too-large", "max-upload");
    }
  }

  @Test
  void aWorkbookWhoseTextWouldFillTheHeapIsRefused() throws IOException {
    try (ZipperProcess service =
        new ZipperProcess(List.of("-Xmx128m", "-XX:TieredStopAtLevel=1"), List.of())) {
      service
          .api()
          .table()
          .post(LOAD, XLSX, workbookOfText(1_100))
          .refused(413, "too-large", "-Xmx");
    }
  }

  private static byte[] workbookOfText(int rows) throws IOException {
    ByteArrayOutputStream file = new ByteArrayOutputStream();
    try (XSSFWorkbook book = new XSSFWorkbook()) {
      Sheet sheet = book.createSheet();
      for (int row = 0; row < rows; row++) {
        sheet.createRow(row).createCell(0).setCellValue(row + "x".repeat(32_000));
      }
      book.write(file);
    }
    return file.toByteArray();
  }

  @Test
  void csvDefusesFormulasButNotNumbers() {
    TestTable table = api.table();
    List<String> texts = List.of("=1+1", "@x", "+86 138-0013-8000", "-5.5", "-2+cmd");
    table
        .full(D1, texts.stream().map(text -> row("id", texts.indexOf(text), "=v", text)).toList())
        .ok();
    assertThat(
            table
                .get("snapshot?format=csv&columns=%3Dv")
                .text()
                .lines()
                .map(line -> line.split(",", -1)[0]))
        .containsExactly("'=v", "'=1+1", "'@x", "+86 138-0013-8000", "-5.5", "'-2+cmd");
  }
}
