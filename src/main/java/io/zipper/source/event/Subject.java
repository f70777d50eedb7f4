package io.zipper.source.event;

import static java.util.stream.Collectors.joining;

import io.zipper.table.Shard;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/**
 * The table that a message is about, in lower case.
 *
 * @param qualifiers its database and its schema, as far as the message has them
 * @param name empty if the message does not say; with commas if it is about several
 */
record Subject(List<String> qualifiers, String name) {

  static Subject of(String database, String schema, String table) {
    List<String> qualifiers = new ArrayList<>(2);
    for (String part : List.of(database, schema)) {
      if (!part.isEmpty()) {
        qualifiers.add(part.toLowerCase(Locale.ROOT));
      }
    }
    return new Subject(qualifiers, table.toLowerCase(Locale.ROOT));
  }

  /** Whether it may be the table that is written so, with or without a database or schema. */
  boolean matches(String table) {
    List<String> parts = List.of(table.toLowerCase(Locale.ROOT).split("\\.", -1));
    return (name.isEmpty()
            || Stream.of(name.split(",", -1)).anyMatch(one -> Shard.matches(parts.getLast(), one)))
        && (qualifiers.isEmpty()
            || parts.subList(0, parts.size() - 1).stream()
                .allMatch(part -> qualifiers.stream().anyMatch(one -> Shard.matches(part, one))));
  }

  boolean isOneTable() {
    return !name.isEmpty() && !name.contains(",");
  }

  @Override
  public String toString() {
    return Stream.concat(qualifiers.stream(), Stream.of(name)).collect(joining("."));
  }
}
