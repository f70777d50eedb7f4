package io.zipper.publish;

import static io.zipper.support.Rows.D1;
import static io.zipper.support.Rows.D2;
import static io.zipper.support.Rows.D3;
import static io.zipper.support.Rows.row;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.zipper.source.file.JsonFile;
import io.zipper.support.Database;
import io.zipper.support.Processes;
import io.zipper.support.Servers;
import io.zipper.support.TestTable;
import io.zipper.support.Zipper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.dataformat.yaml.YAMLMapper;

/** The examples in docs/analysts.md and the grants in docs/publishing.md do what they say. */
class ManualTest {
  private static final String PASSWORD = "of-the-manual";

  private static List<String> blocks(String page, String language) throws IOException {
    return Pattern.compile("(?s)```" + language + "\n(.*?)```")
        .matcher(Files.readString(Path.of("docs", page + ".md")))
        .results()
        .map(block -> block.group(1))
        .toList();
  }

  @Test
  void inPostgres() throws IOException {
    Database admin = Servers.postgres();
    admin.run(
        "CREATE USER publisher;\nCREATE USER analyst;\n" + blocks("publishing", "sql").get(0));
    follow(admin, admin.url() + "?currentSchema=history");
  }

  @Test
  void inMySql() throws IOException {
    Database admin = Servers.mySql();
    admin.run(
        "CREATE USER publisher IDENTIFIED BY '%s', analyst IDENTIFIED BY '%s';\n"
                .replace("%s", PASSWORD)
            + blocks("publishing", "sql").get(1));
    follow(admin, admin.url().replace("/shop", "/history"));
  }

  private static void follow(Database admin, String url) throws IOException {
    List<String> queries = blocks("analysts", "sql");
    try (Zipper zipper =
        Zipper.start(
            Processes.folder("data"),
            new Database(url, "publisher", PASSWORD).settings("zipper.connections.bi"))) {
      TestTable users = new TestTable(zipper.api(), "users");
      String definition = blocks("publishing", "json").getFirst();
      users.api().call("PUT", users.path(), definition.getBytes(UTF_8)).is(201);
      users.full(D1, List.of(row("id", 1, "tier", "new"))).ok();
      // A new column and a rebuild, which need the remaining grants.
      users.full(D2, List.of(row("id", 1, "tier", "gold", "city", "Oslo"))).ok();
      users
          .api()
          .call(
              "PUT",
              users.path(),
              definition.replaceFirst("\\{", "{\"overwrite\": [\"city\"], ").getBytes(UTF_8))
          .ok();
      TestTable orders = new TestTable(zipper.api(), "orders");
      orders.define("'columns': {'day': 'date'}").is(201);
      orders
          .full(
              D3,
              List.of(
                  row("id", 1, "user_id", 1, "day", D1, "amount", 10),
                  row("id", 2, "user_id", 1, "day", D2, "amount", 50)))
          .ok();
      assertThat(zipper.api().sql(queries.get(0)).ok().json())
          .isEqualTo(JsonFile.MAPPER.readTree(blocks("analysts", "json").getFirst()));
    }
    admin.run(
        "CREATE TABLE history.orders (id int, user_id int, day date, amount int);\nINSERT INTO history.orders VALUES (1, 1, '%s', 10), (2, 1, '%s', 50);\nGRANT SELECT ON history.orders TO analyst"
            .formatted(D1, D2));
    Database analyst = new Database(url, "analyst", PASSWORD);
    assertThat(analyst.lines(queries.get(1))).containsExactly("gold 50", "new 10");
    JsonNode source =
        new YAMLMapper().readTree(blocks("analysts", "yaml").getFirst()).at("/sources/0");
    String schema = source.get("schema").asString();
    assertThat(
            source
                .get("tables")
                .valueStream()
                .map(table ->
                    analyst
                        .lines(
                            "SELECT count(DISTINCT version_id) FROM "
                                + schema
                                + "."
                                + table.get("name").asString())
                        .getFirst()))
        .containsExactly("2", "1");
    assertThat(
            analyst.lines(
                queries
                    .get(2)
                    .replaceAll(
                        "\\{\\{ source\\('" + source.get("name").asString() + "', '(\\w+)'\\) }}",
                        schema + ".$1")))
        .hasSize(2);
  }
}
