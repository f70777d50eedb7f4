package io.zipper.table;

import io.zipper.problem.Code;
import io.zipper.problem.Problem;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * What a followed source's DDL has added to a definition. It is kept apart too, so that it holds
 * when the definition is sent again without it.
 */
public record SourceDdl(Map<String, String> renamed, List<String> retired) {
  public static final SourceDdl NONE = new SourceDdl(Map.of(), List.of());

  Definition addedTo(Definition given) {
    Map<String, String> names = new LinkedHashMap<>(given.renamed());
    // The source has undone these.
    names.entrySet().removeIf(rename -> rename.getKey().equals(renamed.get(rename.getValue())));
    names.putAll(renamed);
    return given.naming(
        names, Stream.concat(given.retired().stream(), retired.stream()).distinct().toList());
  }

  /**
   * The table once its source's columns have changed. It throws if the history cannot follow.
   *
   * @param renames old name to new name. Any other column that is gone was dropped.
   */
  public static Table follow(
      Table table, List<String> before, List<String> after, Map<String, String> renames) {
    Definition old = table.definition();
    Definition next = old;
    for (Map.Entry<String, String> rename : renames.entrySet()) {
      next = renaming(next, rename.getKey(), rename.getValue(), before, after);
    }
    for (String name : after) {
      next = has(before, name) || renames.containsValue(name) ? next : freeing(next, name, after);
    }
    next = retiring(next, before, after);
    if (next.equals(old)) {
      return table;
    }
    SourceDdl known = table.replication().ddl();
    Map<String, String> renamed = new LinkedHashMap<>(next.renamed());
    renamed
        .entrySet()
        .removeIf(one ->
            old.renamed().entrySet().contains(one) && !known.renamed.containsKey(one.getKey()));
    List<String> retired =
        next.retired().stream()
            .filter(name -> known.retired.contains(name) || !old.retired().contains(name))
            .toList();
    return new Redefined(next, new SourceDdl(renamed, retired)).of(table);
  }

  /** A definition as its source's DDL left it. */
  public record Redefined(Definition definition, SourceDdl ddl) {
    public static Redefined in(Table table) {
      return new Redefined(table.definition(), table.replication().ddl());
    }

    public Table of(Table table) {
      return equals(in(table))
          ? table
          : Redefinition.follow(table.with(table.replication().with(ddl)), definition);
    }
  }

  private static Definition renaming(
      Definition definition, String old, String name, List<String> before, List<String> after) {
    // Two stored columns cannot merge. The one of that name goes on, and the other is retired.
    boolean isTaken = has(before, name) || has(definition.retired(), name);
    if (isTaken || definition.identity(old).equals(Definition.fold(name))) {
      if (definition.ignores(old) && !definition.ignores(name) && !has(definition.retired(), old)) {
        throw mayHoldExcluded(name, old);
      }
      return definition;
    }
    boolean goesBack = definition.identity(name).equals(definition.identity(old));
    Definition free = goesBack ? definition : freeing(definition, name, after);
    Map<String, String> renamed = new LinkedHashMap<>(free.renamed());
    if (has(renamed.keySet(), old)) {
      // The definition shows the column under a name of its own.
      renamed.put(name, free.currentName(old));
    } else {
      renamed.keySet().removeIf(Predicate.isEqual(name));
      renamed.put(old, name);
    }
    return free.naming(renamed, free.retired());
  }

  /** Lets a new column have a name that another one, which is still there, once had. */
  private static Definition freeing(Definition definition, String name, List<String> after) {
    if (after.stream().filter(other -> definition.lists(List.of(name), other)).count() < 2
        || !has(definition.renamed().keySet(), name)) {
      return definition;
    }
    String current = definition.currentName(name);
    if (has(definition.namedColumns(), name)) {
      throw Code.DEFINITION_CONFLICT.because(
          "The source has a new column %s, and the definition still uses that name for %s. Write the newer name there."
              .formatted(Problem.quote(name), Problem.quote(current)));
    }
    Map<String, String> renamed = new LinkedHashMap<>(definition.renamed());
    renamed.keySet().removeIf(old -> has(List.of(name), old));
    renamed.replaceAll((_, next) -> has(List.of(name), next) ? current : next);
    return definition.naming(renamed, definition.retired());
  }

  private static Definition retiring(
      Definition definition, List<String> before, List<String> after) {
    List<String> added = after.stream().filter(name -> !definition.lists(before, name)).toList();
    List<String> retired = new ArrayList<>(definition.retired());
    retired.removeIf(name -> definition.lists(added, name));
    for (String name : before) {
      if (definition.lists(after, name) || definition.lists(retired, name)) {
        continue;
      }
      if (definition.lists(definition.key(), name)) {
        throw Code.MISSING_COLUMN.because(
            "The source has lost the key column %s. If it has a new name, list that under 'renamed'."
                .formatted(Problem.quote(name)));
      }
      Optional<String> heir =
          added.stream().filter(other -> !definition.ignores(other)).findFirst();
      if (definition.ignores(name) && heir.isPresent()) {
        throw mayHoldExcluded(heir.get(), name);
      }
      retired.add(definition.currentName(name));
    }
    return definition.naming(definition.renamed(), retired);
  }

  private static Problem mayHoldExcluded(String name, String excluded) {
    return Code.DEFINITION_CONFLICT.because(
        "The source's column %s may hold what %s held, which is excluded. List it under 'exclude' too; or, if it may be stored, list the old name under 'retired'."
            .formatted(Problem.quote(name), Problem.quote(excluded)));
  }

  private static boolean has(Collection<String> names, String name) {
    return names.stream().anyMatch(one -> Definition.fold(one).equals(Definition.fold(name)));
  }
}
