package io.zipper.source.log.mysql;

import static java.util.stream.Collectors.joining;

import io.zipper.source.SourceType;
import io.zipper.table.LoggedTable.LoggedColumn;
import java.util.Map;
import java.util.Optional;

/**
 * Reads a column as CREATE TABLE and ALTER TABLE define it, as far as its logged values depend on
 * that.
 */
final class ColumnDefinition {
  private static final Map<String, String> SYNONYMS =
      Map.of(
          "integer", "int", "bool", "tinyint", "boolean", "tinyint", "numeric", "decimal", "dec",
          "decimal", "fixed", "decimal", "real", "double");

  private ColumnDefinition() {}

  /** Whether a part of a table's definition is a column, and no index or constraint. */
  static boolean isNext(Tokens part) {
    return !part.at(
            "INDEX",
            "KEY",
            "PRIMARY",
            "UNIQUE",
            "FULLTEXT",
            "SPATIAL",
            "VECTOR",
            "FOREIGN",
            "CONSTRAINT",
            "CHECK",
            "PARTITION")
        && !part.has("PERIOD", "FOR");
  }

  /** The attributes that follow the type stay in the tokens. */
  static LoggedColumn read(Tokens definition, String tableCharset) {
    String name = definition.name();
    String written = definition.option();
    definition.take("PRECISION");
    String base = SYNONYMS.getOrDefault(written, written);
    boolean hasLabels = base.equals("enum") || base.equals("set");
    String arguments =
        definition.group().stream()
            .map(argument -> hasLabels ? label(argument) : argument.name())
            .collect(joining(","));
    SourceType type =
        new SourceType(base, arguments, definition.has("UNSIGNED") || definition.has("ZEROFILL"));
    boolean isText = base.endsWith("char") || base.endsWith("text");
    return new LoggedColumn(
        name, type.declaration(), isText ? charset(definition).orElse(tableCharset) : "", 0);
  }

  private static String label(Tokens argument) {
    String label = argument.name().replaceFirst(" +$", "");
    if (argument.hasNext()) {
      throw new Tokens.Unexpected();
    }
    return "'" + label.replace("'", "''") + "'";
  }

  /** The character set that a column's attributes or a table's options name. */
  static Optional<String> charset(Tokens attributes) {
    return attributes
        .after("CHARACTER", "SET")
        .or(() -> attributes.after("CHARSET"))
        .or(() -> attributes.after("COLLATE"))
        .map(value -> value.option().replaceFirst("_.*", ""))
        .or(() -> Optional.of("latin1").filter(_ -> attributes.has("ASCII")))
        .or(() -> Optional.of("ucs2").filter(_ -> attributes.has("UNICODE")));
  }
}
