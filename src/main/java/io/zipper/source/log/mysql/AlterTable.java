package io.zipper.source.log.mysql;

import io.zipper.table.LoggedTable;
import io.zipper.table.LoggedTable.LoggedColumn;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Works out a table's columns after an ALTER TABLE, which the catalog cannot tell once another has
 * followed. As in the server, clauses name the columns as they were, and AFTER as they become.
 */
final class AlterTable {
  private final LoggedTable table;
  private final List<LoggedColumn> columns;
  private final Map<String, String> renames = new LinkedHashMap<>();
  private final Map<LoggedColumn, LoggedColumn> changed = new HashMap<>();
  private final List<Runnable> placings = new ArrayList<>();
  private boolean keepsRows = true;

  /** The table that it leaves, which is unknown if a clause was not understood. */
  record Outcome(LoggedTable table, Map<String, String> renames) {}

  private AlterTable(LoggedTable table) {
    this.table = table;
    this.columns = new ArrayList<>(table.columns());
  }

  /** Nothing, if the clauses change neither columns nor rows. */
  static Optional<Outcome> apply(LoggedTable table, List<Tokens> clauses) {
    AlterTable alter = new AlterTable(table);
    try {
      clauses.forEach(alter::read);
      alter.columns.replaceAll(column -> alter.changed.getOrDefault(column, column));
      alter.placings.forEach(Runnable::run);
    } catch (Tokens.Unexpected _) {
      return Optional.of(new Outcome(table.outdated(), Map.of()));
    }
    return alter.keepsRows
        ? Optional.empty()
        : Optional.of(
            table.known()
                ? new Outcome(table.with(List.copyOf(alter.columns)), alter.renames)
                : new Outcome(table, Map.of()));
  }

  private void read(Tokens clause) {
    if (isHarmless(clause)) {
      return;
    }
    keepsRows = false;
    if (clause.take("ADD")) {
      add(clause);
    } else if (clause.take("DROP")) {
      if (clause.take("COLUMN") || ColumnDefinition.isNext(clause)) {
        named(clause).ifPresent(columns::remove);
      }
    } else if (clause.take("RENAME", "COLUMN")) {
      named(clause)
          .ifPresent(old ->
              replace(
                  old, old.named(clause.after("TO").orElseThrow(Tokens.Unexpected::new).name())));
    } else if (clause.take("CHANGE")) {
      clause.take("COLUMN");
      named(clause)
          .ifPresent(old -> redefine(old, ColumnDefinition.read(clause, table.charset()), clause));
    } else if (clause.take("MODIFY")) {
      clause.take("COLUMN");
      boolean mayLack = clause.take("IF", "EXISTS");
      LoggedColumn column = ColumnDefinition.read(clause, table.charset());
      find(column.name(), mayLack).ifPresent(old -> redefine(old, column, clause));
    } else if (ColumnDefinition.charset(clause).isPresent()) {
      throw new Tokens.Unexpected();
    }
  }

  private static boolean isHarmless(Tokens clause) {
    return (clause.at(
                "ALGORITHM",
                "LOCK",
                "COMMENT",
                "AUTO_INCREMENT",
                "ALTER",
                "DISABLE",
                "ENABLE",
                "FORCE")
            && ColumnDefinition.charset(clause).isEmpty())
        || clause.take("ADD", "PARTITION")
        || Stream.of("ADD", "RENAME")
            .anyMatch(verb -> clause.take(verb, "INDEX") || clause.take(verb, "KEY"));
  }

  private void add(Tokens clause) {
    if (!clause.take("COLUMN") && !ColumnDefinition.isNext(clause)) {
      return;
    }
    boolean mayExist = clause.take("IF", "NOT", "EXISTS");
    List<Tokens> several = clause.group();
    for (Tokens definition : several.isEmpty() ? List.of(clause) : several) {
      if (ColumnDefinition.isNext(definition)) {
        LoggedColumn column = ColumnDefinition.read(definition, table.charset());
        if (!mayExist || find(column.name(), true).isEmpty()) {
          placings.add(() -> place(column, definition));
        }
      }
    }
  }

  private void redefine(LoggedColumn old, LoggedColumn column, Tokens attributes) {
    replace(old, column);
    if (attributes.has("FIRST") || attributes.has("AFTER")) {
      placings.add(() -> {
        columns.remove(column);
        place(column, attributes);
      });
    }
  }

  private void replace(LoggedColumn old, LoggedColumn column) {
    changed.put(old, column);
    if (!old.name().equalsIgnoreCase(column.name())) {
      renames.put(old.name(), column.name());
    }
  }

  private void place(LoggedColumn column, Tokens attributes) {
    if (placeOf(columns, column.name()) >= 0) {
      throw new Tokens.Unexpected();
    }
    Optional<Integer> previous =
        attributes.after("AFTER").map(name -> placeOf(columns, name.name()));
    if (previous.filter(place -> place < 0).isPresent()) {
      throw new Tokens.Unexpected();
    }
    columns.add(
        previous.map(place -> place + 1).orElse(attributes.has("FIRST") ? 0 : columns.size()),
        column);
  }

  private Optional<LoggedColumn> named(Tokens clause) {
    boolean mayLack = clause.take("IF", "EXISTS");
    return find(clause.name(), mayLack);
  }

  private Optional<LoggedColumn> find(String name, boolean mayLack) {
    int place = placeOf(table.columns(), name);
    if (place < 0 && !mayLack) {
      throw new Tokens.Unexpected();
    }
    return place < 0 ? Optional.empty() : Optional.of(table.columns().get(place));
  }

  static int placeOf(List<LoggedColumn> columns, String name) {
    return IntStream.range(0, columns.size())
        .filter(i -> columns.get(i).name().equalsIgnoreCase(name))
        .findFirst()
        .orElse(-1);
  }
}
