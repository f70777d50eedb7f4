package io.zipper.migration;

import static io.zipper.support.Rows.D1;
import static io.zipper.support.Rows.D3;
import static io.zipper.support.Rows.D4;
import static java.util.stream.Collectors.joining;

import io.zipper.support.Api;
import io.zipper.support.TestTable;
import io.zipper.support.Zipper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/**
 * Makes the fixture of the stored format: a backup, and what it answers. Run it once for a new
 * format number, with {@code dev/run upkeep.FormatFixture}. A released format's fixture is never
 * made again.
 */
public final class FormatFixture {
  static final String TABLE = "fixture";
  static final String EVENT =
      "{'type':'INSERT','es':1709632800000,'data':[{'id':'4','n':'4','w':'a','o':'x','at':'2024-03-05'}]}";
  static final Path BACKUP = Path.of("src/test/resources/format-1/backup.zip");
  static final Path ANSWERS = BACKUP.resolveSibling("answers.ndjson");

  private FormatFixture() {}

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
