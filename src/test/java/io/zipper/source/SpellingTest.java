package io.zipper.source;

import static io.zipper.support.Rows.D1;
import static io.zipper.support.Rows.D2;
import static io.zipper.support.Rows.row;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.zipper.source.file.FileFormat;
import io.zipper.support.Api;
import io.zipper.support.Reply;
import io.zipper.support.TestTable;
import io.zipper.support.Zipper;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.function.Function;
import org.apache.poi.ss.usermodel.Row;
import org.apache.poi.xssf.usermodel.XSSFWorkbook;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A column of dates or numbers is read one way throughout, and never by a guess. */
class SpellingTest {
  private final Api api = Zipper.shared().api();

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          date          |                      | 31 Jan 2024; 1-FEB-2024; March 3rd, 2024 | 2024-01-31; 2024-02-01; 2024-03-03
          date          |                      | 01.02.2024; 31.01.2024                   | 2024-02-01; 2024-01-31
          date          |                      | 1/2/2024; 1/31/2024 0:00                 | 2024-01-02; 2024-01-31
          date          |                      | ２０２４／１／３１; 01/01/2024           | 2024-01-31; 2024-01-01
          date          |                      | 2024-01-31; 01/02/2024                   | row 2
          date          |                      | 31/01/2024; 01/31/2024                   | row 2
          date          |                      | 31 Feb 2024                              | row 1
          date          |                      | 31-Jan-24                                | row 1
          date          | dd-MMM-yy            | 31-Jan-24                                | 2024-01-31
          date          | MM/dd/yyyy           | 01/02/2024; 2024-03-01                   | 2024-01-02; 2024-03-01
          date          | MM/dd/yyyy           | 31/01/2024                               | row 1
          date          | ddMMyyyy             | 01022024                                 | 2024-02-01
          timestamp     |                      | 1/31/2024 12:05 AM; 1/2/2024 1:05:09 pm  | 2024-01-31T00:05:00; 2024-01-02T13:05:09
          timestamp     |                      | Wed, 31 Jan 2024 10:00:00.5 +0800        | 2024-01-31T02:00:00.5
          timestamp     | yyyyMMddHHmmss       | 20240131130509                           | 2024-01-31T13:05:09
          timestamp     | epoch-millis         | 1709287200123; -1                        | 2024-03-01T10:00:00.123; 1969-12-31T23:59:59.999
          timestamp     | epoch-seconds        | 1709287200123                            | row 1
          decimal(9,2)  |                      | 1,200.50; 1,200; 7                       | 1200.50; 1200.00; 7.00
          decimal(9,2)  |                      | 1200,50; 1.200; -1 200,5                 | 1200.50; 1200.00; -1200.50
          decimal(9,2)  |                      | 1'200.50; 12,34,567; −７．５             | 1200.50; 1234567.00; -7.50
          decimal(9,3)  |                      | 1.200                                    | 1.200
          decimal(9,3)  |                      | 7; 1,200                                 | row 2
          decimal(9,2)  |                      | 1,200.50; 1200,50                        | row 2
          decimal(9,2)  | #.##0,00             | 1.200; 0,5                               | 1200.00; 0.50
          decimal(9,2)  | #.##0,00             | 1.5                                      | row 1
          decimal(9,2)  | $#,##0.00            | -$1,200; 3                               | -1200.00; 3.00
          decimal(9,2)  | $#,##0.00            | 1$2                                      | row 1
          timestamp     |                      | 31 Jan 2024 10:00 UTC                    | 2024-01-31T10:00:00
          double        |                      | 0,125; 1,5e3                             | 0.125; 1500.0
          int           |                      | 1,234,567; 1,200                         | 1234567; 1200
          int           |                      | 1.000                                    | row 1
          int           |                      | 1.000.000; 1.000                         | 1000000; 1000
          int           | #,##0                | 1,200                                    | 1200
          """)
  void aColumnIsReadAsItIsWrittenOrRefused(
      String type, String format, String written, String expected) {
    List<String> values = List.of(written.split("; "));
    String definition =
        "'zone': 'UTC', 'columns': {'id': 'int', 'v': '"
            + type
            + "'}"
            + (format == null ? "" : ", 'formats': {'v': '" + format + "'}");
    List<Function<TestTable, Reply>> readers =
        List.of(
            table ->
                table.csv(
                    "loads/full?date=" + D1,
                    values.stream()
                        .map(value -> values.indexOf(value) + ",\"" + value + '"')
                        .collect(joining("\n", "id,v\n", "\n"))),
            table ->
                table.full(
                    D1,
                    values.stream()
                        .map(value -> row("id", values.indexOf(value), "v", value))
                        .toList()),
            table ->
                table.post("loads/full?date=" + D1, FileFormat.XLSX.mediaType(), sheet(values)));
    for (Function<TestTable, Reply> reader : readers) {
      TestTable table = api.table(definition);
      Reply reply = reader.apply(table);
      if (expected.startsWith("row")) {
        reply.refused(422, "bad-value", expected, "'v'", "'formats'");
      } else {
        reply.ok();
        assertThat(table.lines("snapshot", "v")).containsExactly(expected.split("; "));
      }
    }
  }

  private static byte[] sheet(List<?> values) {
    try (XSSFWorkbook book = new XSSFWorkbook();
        ByteArrayOutputStream bytes = new ByteArrayOutputStream()) {
      Row header = book.createSheet().createRow(0);
      header.createCell(0).setCellValue("id");
      header.createCell(1).setCellValue("v");
      for (int i = 0; i < values.size(); i++) {
        Row row = header.getSheet().createRow(i + 1);
        row.createCell(0).setCellValue(i);
        if (values.get(i) instanceof Double number) {
          row.createCell(1).setCellValue(number);
        } else {
          row.createCell(1).setCellValue(values.get(i).toString());
        }
      }
      book.write(bytes);
      return bytes.toByteArray();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Test
  void aFormatGivesAColumnItsTypeAndLeavesRealNumbersAlone() {
    TestTable table = api.table("'formats': {'v': '#.##0,000'}");
    table
        .post("loads/full?date=" + D1, FileFormat.XLSX.mediaType(), sheet(List.of(1.234, "1.234")))
        .ok();
    assertThat(table.lines("snapshot", "v")).containsExactly("1.234", "1234.000");
    assertThat(
            table.full(D2, List.of(row("id", "0", "v", 1.234), row("id", "1", "v", 1234))).counts())
        .isEqualTo("0 0 0 2");
  }

  @Test
  void aFilesOwnNumberIsNeverTakenForThousands() {
    TestTable table = api.table("'columns': {'v': 'decimal(9,3)'}");
    table
        .post("loads/full?date=" + D1, FileFormat.XLSX.mediaType(), sheet(List.of(1.234, "1200,5")))
        .refused(422, "bad-value");
    table
        .full(D1, List.of(row("id", 0, "v", 1.234), row("id", 1, "v", "1200,5")))
        .refused(422, "bad-value");
  }

  @Test
  void aFormatHoldsForEvents() {
    TestTable table =
        api.table("'zone': 'UTC', 'formats': {'at': 'epoch-seconds', 'born': 'dd/MM/yyyy'}");
    for (int id = 1; id <= 2; id++) {
      table
          .events(
              "debezium",
              "{'op':'c','after':{'id':"
                  + id
                  + ",'at':1709287200,'born':'01/02/2024'},'source':{'ts_ms':1709287200000}}")
          .ok();
    }
    assertThat(table.lines("snapshot", "at", "born"))
        .hasSize(2)
        .containsOnly("2024-03-01T10:00:00 2024-02-01");
  }

  @Test
  void someTextsMeanNull() {
    TestTable table = api.table("'nullText': ['N/A', 'NULL']");
    table
        .full(D1, List.of(row("id", 1, "n", "N/A", "v", "n/a"), row("id", 2, "n", 5, "v", "NULL")))
        .ok();
    assertThat(table.lines("snapshot?filter=n:", "v")).containsExactly("n/a");
    assertThat(table.csv("loads/full?date=" + D2, "id,n,v\n1,NULL,n/a\n2,5.0,N/A\n").counts())
        .isEqualTo("0 0 0 2");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "'formats': {'v': 'dd/MM'}",
        "'formats': {'v': 'yyyy-mm-dd'}",
        "'formats': {'v': '0%'}",
        "'deletedWhen': {'column': 'v'}",
        "'hardDeletes': 'keep'",
        "'untracked': ['id']"
      })
  void aDefinitionThatMakesNoSenseIsRefused(String fields) {
    api.table().define(fields).refused(400, "bad-definition");
  }
}
