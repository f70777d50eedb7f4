package io.zipper.table;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * A source's table as it was at one position of its log, whose rows cannot be read without this.
 *
 * @param known false after DDL whose outcome only the catalog can tell. The rest is then out of
 *     date.
 * @param charset that of a new column which names none
 * @param uniqueKeys the sets of columns that the source itself keeps unique
 * @param identity changes if the log may have missed a stretch of the table's changes
 * @param storage changes if rows may have come or gone, and the log does not say so
 */
public record LoggedTable(
    SourceName name,
    boolean known,
    List<LoggedColumn> columns,
    String charset,
    List<List<String>> uniqueKeys,
    List<Cascade> cascades,
    String identity,
    String storage) {

  /**
   * A column, in its place among the cells of a logged row.
   *
   * @param type as {@code SourceType} reads it
   * @param charset empty unless it is MySQL's text
   * @param number stays the same through a rename; zero if the source has none, or has forgotten it
   */
  public record LoggedColumn(String name, String type, String charset, int number) {
    public LoggedColumn named(String newName) {
      return new LoggedColumn(newName, type, charset, number);
    }
  }

  /**
   * A table whose changes can reach this one through foreign keys, without a word in the log.
   *
   * @param referenced the places of the columns whose update does so; -1 stands for any
   */
  public record Cascade(SourceName parent, boolean onDelete, List<Integer> referenced) {}

  /** A table of which nothing is known but its name. */
  public static LoggedTable unknown(SourceName name) {
    return new LoggedTable(name, false, List.of(), "", List.of(), List.of(), "", "");
  }

  public List<String> columnNames() {
    return columns.stream().map(LoggedColumn::name).toList();
  }

  public LoggedTable with(List<LoggedColumn> next) {
    return new LoggedTable(name, true, next, charset, uniqueKeys, cascades, identity, storage);
  }

  public LoggedTable outdated() {
    return new LoggedTable(name, false, columns, charset, uniqueKeys, cascades, identity, storage);
  }

  /** Old name to new name, as far as the columns' numbers show it. */
  public Map<String, String> renamesIn(LoggedTable later) {
    Map<String, String> renames = new LinkedHashMap<>();
    for (LoggedColumn old : identity.equals(later.identity) ? columns : List.<LoggedColumn>of()) {
      later.columns.stream()
          .filter(now ->
              old.number() != 0 && now.number() == old.number() && !now.name().equals(old.name()))
          .forEach(now -> renames.put(old.name(), now.name()));
    }
    return renames;
  }

  /** Whether the source itself sees to it that no two rows have one key. */
  public boolean enforcesKeyOf(Definition definition) {
    return uniqueKeys.stream()
        .anyMatch(unique ->
            unique.stream().allMatch(column -> definition.lists(definition.key(), column)));
  }
}
