package io.zipper.support;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * A source's type and one value of it, from a file under {@code types/}, with a table that has that
 * value in the row 1.
 */
public record TypeCase(String table, String type, String value, boolean refusedFromDebezium) {

  /** Those that the server has, which are nearly all. Their tables' names start with the prefix. */
  public static List<TypeCase> createdIn(Database source, String prefix) throws IOException {
    if (source.isPostgres()) {
      source.run("CREATE TYPE mood AS ENUM ('a', 'b,c');\nCREATE EXTENSION hstore");
    }
    List<TypeCase> cases = new ArrayList<>();
    for (String line :
        Files.readAllLines(
            Path.of(
                "src/test/resources/types", source.isPostgres() ? "postgres.txt" : "mysql.txt"))) {
      String[] cells = line.split(" +\\| ", -1);
      if (!line.startsWith("#")) {
        cases.add(
            new TypeCase(prefix + cases.size(), cells[0], cells[1], cells[2].equals("refused")));
      }
    }
    List<TypeCase> supported = cases.stream().filter(one -> one.isCreatedIn(source)).toList();
    assertThat(supported).hasSizeGreaterThan(cases.size() - 3);
    return supported;
  }

  /** What lets a session write every value. */
  public static String lax(Database source) {
    return source.isPostgres() ? "" : "SET sql_mode = '';\n";
  }

  private boolean isCreatedIn(Database source) {
    try {
      source.run(
          "%sCREATE TABLE %s (id int PRIMARY KEY, v %s);\nINSERT INTO %s VALUES (1, %s)"
              .formatted(lax(source), table, type, table, value));
      return true;
    } catch (IllegalStateException e) {
      return false;
    }
  }
}
