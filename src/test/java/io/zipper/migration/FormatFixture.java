package io.zipper.migration;

import static io.zipper.support.Rows.D1;
import static io.zipper.support.Rows.D3;
import static io.zipper.support.Rows.D4;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.zipper.support.Api;
import io.zipper.support.TestTable;
import io.zipper.support.Zipper;
import io.zipper.table.Batches;
import io.zipper.table.BusinessDate;
import io.zipper.table.TableName;
import io.zipper.warehouse.Warehouse;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.stream.Stream;

/**
 * Makes the fixture of the stored format: a backup, and what it answers. Run it once for a new
 * format number, with {@code dev/run migration.FormatFixture}. A released format's fixture is never
 * made again.
 */
public final class FormatFixture {
  public static final String TABLE = "fixture";
  static final String EVENT =
      "{'type':'INSERT','es':1709632800000,'data':[{'id':'4','n':'4','w':'a','o':'x','at':'2024-03-05'}]}";
  static final Path BACKUP = Path.of("src/test/resources/format-1/backup.zip");
  static final Path ANSWERS = BACKUP.resolveSibling("answers.ndjson");

  public static final Path HIVE = BACKUP.resolveSibling("hive.sql");

  private FormatFixture() {}

  /** Checks the fixture's history, and that all its table knew still has its effect. */
  public static void assertWhole(Zipper zipper) throws IOException {
    assertThat(answers(zipper.api()).lines().limit(4))
        .containsExactlyElementsOf(Files.readAllLines(ANSWERS).subList(0, 4));
    Batches batches = zipper.context().getBean(Warehouse.class).get(new TableName(TABLE)).batches();
    assertThat(batches.watermarkFor(BusinessDate.OPEN))
        .contains(LocalDate.parse(D1).atStartOfDay());
    TestTable table = new TestTable(zipper.api(), TABLE);
    table.get("snapshot?date=2024-02-28").refused(410, "purged");
    assertThat(
            table
                .csv(
                    "loads/incremental?replace=true&date=" + D3,
                    "id,n,w,o,at\n3,3,a,x,2024-03-03\n")
                .warnings())
        .contains("erased");
    String anHourEarlier = EVENT.replace("32800000", "29200000").replace("'n':'4'", "'n':'3'");
    table.events("canal", anHourEarlier, EVENT).ok();
    assertThat(table.lines("journal?key=4", "n", "_effective"))
        .containsExactlyInAnyOrder("4.00 true", "3.00 false");
    table.post("verify").ok();
  }

  public static void main(String[] args) throws IOException {
    try (Zipper zipper = Zipper.start()) {
      TestTable table = new TestTable(zipper.api(), TABLE);
      table
          .define(
              "'zone': 'Asia/Shanghai', 'changedAt': ['at'], 'overwrite': ['w'], 'original': ['o'],"
                  + " 'columns': {'n': 'decimal(6,2)', 'at': 'timestamp'}")
          .is(201);
      String header = "id,n,w,o,at\n";
      table
          .csv(
              "loads/full?date=2024-02-28",
              header + "1,1,a,x,2024-02-01\n2,2,a,,2024-02-01\n3,3,a,x,2024-02-01\n")
          .ok();
      table
          .csv(
              "loads/full?date=" + D1,
              header + "1,1.5,b,y,2024-03-01\n2,2,a,y,2024-03-01\n3,3,a,x,2024-02-01\n")
          .ok();
      table.csv("loads/full?date=" + D4, header + "1,1.5,b,y,2024-03-01\n").ok();
      table
          .csv(
              "loads/incremental?date=" + D3,
              header + "1,7,c,z,2024-03-03 09:00\n1,8,c,z,2024-03-03 10:00\n")
          .ok();
      table.events("canal", EVENT).ok();
      table.post("purge?before=" + D1).ok();
      zipper.api().call("DELETE", table.path() + "/history/3").ok();
      Files.createDirectories(BACKUP.getParent());
      Files.write(BACKUP, zipper.api().call("POST", "/backup").ok().response().body());
      Files.writeString(ANSWERS, answers(zipper.api()));
    }
  }

  static String answers(Api api) {
    return Stream.of(
            "/tables/%s",
            "/tables/%s/loads", "/tables/%s/versions", "/tables/%s/journal", "/runs?table=%s")
        .map(path -> api.get(path.replace("%s", TABLE)).ok().text() + "\n")
        .collect(joining());
  }
}
