package io.zipper.source.log.mysql;

import io.zipper.problem.Problem;
import io.zipper.source.log.SourceQueries;
import io.zipper.source.log.SourceQueries.Answer;
import io.zipper.table.LoggedTable;
import io.zipper.table.LoggedTable.Cascade;
import io.zipper.table.LoggedTable.LoggedColumn;
import io.zipper.table.SourceName;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Tables as SHOW CREATE TABLE has them, which alone shows foreign keys to an account that can only
 * read.
 */
final class MySqlCatalog {
  private final SourceQueries queries;
  private volatile @Nullable Answer naming;

  private record ForeignKey(
      SourceName parent, List<String> referenced, boolean onDelete, boolean onUpdate) {}

  private record Created(
      List<LoggedColumn> columns,
      List<List<String>> uniqueKeys,
      List<ForeignKey> foreignKeys,
      Tokens options,
      boolean packsColumns) {}

  MySqlCatalog(SourceQueries queries) {
    this.queries = queries;
  }

  private Answer naming() {
    Answer known = naming;
    if (known == null) {
      known = queries.one("SELECT database() AS db, @@lower_case_table_names AS folds");
      naming = known;
    }
    return known;
  }

  /** A name as the server compares it. */
  SourceName fold(SourceName name) {
    return naming().number("folds") == 0
        ? name
        : new SourceName(
            name.schema().toLowerCase(Locale.ROOT), name.table().toLowerCase(Locale.ROOT));
  }

  SourceName resolve(String table) {
    String[] parts = table.split("\\.", 2);
    return fold(
        parts.length == 2
            ? new SourceName(parts[0], parts[1])
            : new SourceName(naming().text("db"), table));
  }

  /** Showing a view takes a grant of its own, whose lack must not be taken for the cause. */
  void checkIsNoView(SourceName name) {
    String view =
        "SELECT 1 FROM information_schema.tables WHERE table_schema = ? AND table_name = ? AND"
            + " table_type = 'VIEW'";
    if (!queries.rows(view, name.schema(), name.table()).isEmpty()) {
      throw isView(name);
    }
  }

  private Problem isView(SourceName name) {
    return queries.cannotFollow(
        name + " is a view, which has no log", "Follow its tables, or pull it instead.");
  }

  /** The table as it is now. It refuses one whose changes the binlog does not tell. */
  LoggedTable describe(SourceName name) {
    Created table = read(name);
    String alter = "ALTER TABLE " + queries.quote(name);
    String engine = table.options().after("ENGINE").map(Tokens::option).orElse("innodb");
    if (!Set.of("innodb", "rocksdb").contains(engine)) {
      throw queries.cannotFollow(
          "a snapshot of %s would stop its writers".formatted(name),
          "Run: " + alter + " ENGINE = InnoDB;");
    }
    if (table.options().has("SYSTEM", "VERSIONING")) {
      throw queries.cannotFollow(
          "the log mixes old versions of %s with its rows".formatted(name),
          "Pull the table instead.");
    }
    for (LoggedColumn column : table.columns()) {
      if (table.packsColumns() || !CellText.knows(column)) {
        throw queries.cannotFollow(
            table.packsColumns()
                ? name + " has a COMPRESSED column"
                : "Zipper cannot read the column %s, of type %s, from the log"
                    .formatted(
                        Problem.quote(column.name()),
                        (column.type() + " " + column.charset()).strip()),
            "Change it with " + alter + " MODIFY, or pull the table instead.");
      }
    }
    return new LoggedTable(
        name,
        true,
        table.columns(),
        charsetOf(table.options()),
        table.uniqueKeys(),
        cascadesTo(table),
        "",
        "");
  }

  private static String charsetOf(Tokens options) {
    return ColumnDefinition.charset(options).orElse("");
  }

  private Created read(SourceName name) {
    String sql =
        queries
            .ask(connection -> {
              // Some modes leave a table's options out.
              SourceQueries.rows(connection, "SET sql_mode = '', sql_quote_show_create = 1");
              return SourceQueries.rows(connection, "SHOW CREATE TABLE " + queries.quote(name));
            })
            .getFirst()
            .text("Create Table");
    Tokens statement = Tokens.of(sql);
    if (!statement.take("CREATE", "TABLE")) {
      throw isView(name);
    }
    try {
      return parse(statement, statement.table(name.schema()).schema());
    } catch (Tokens.Unexpected _) {
      throw queries.cannotFollow(
          "Zipper cannot read the definition of " + name, "Pull the table instead.");
    }
  }

  private Created parse(Tokens statement, String database) {
    List<LoggedColumn> columns = new ArrayList<>();
    List<List<String>> uniqueKeys = new ArrayList<>();
    List<ForeignKey> foreignKeys = new ArrayList<>();
    boolean packsColumns = false;
    for (Tokens part : statement.group()) {
      if (ColumnDefinition.isNext(part)) {
        columns.add(ColumnDefinition.read(part, charsetOf(statement)));
        packsColumns |= part.at("COMPRESSED");
      } else if (part.take("PRIMARY", "KEY")
          || (part.take("UNIQUE", "KEY") && !part.name().isEmpty())) {
        List<Tokens> parts = part.group();
        // An expression stands in brackets.
        if (parts.stream().allMatch(column -> column.group().isEmpty())) {
          uniqueKeys.add(parts.stream().map(Tokens::name).toList());
        }
      } else {
        part.after("REFERENCES").ifPresent(target -> foreignKeys.add(foreignKey(target, database)));
      }
    }
    return new Created(columns, uniqueKeys, foreignKeys, statement, packsColumns);
  }

  private ForeignKey foreignKey(Tokens target, String database) {
    Predicate<String> acts =
        event ->
            target.after("ON", event).filter(action -> action.at("CASCADE", "SET")).isPresent();
    return new ForeignKey(
        fold(target.table(database)),
        target.group().stream().map(Tokens::name).toList(),
        acts.test("DELETE"),
        acts.test("UPDATE"));
  }

  /** The table's parents, and theirs, as far as foreign keys pass changes on. */
  private List<Cascade> cascadesTo(Created table) {
    List<Cascade> cascades = new ArrayList<>();
    Map<SourceName, Optional<Created>> parents = new HashMap<>();
    Deque<ForeignKey> keys = new ArrayDeque<>(table.foreignKeys());
    while (!keys.isEmpty()) {
      ForeignKey key = keys.pop();
      if (key.onDelete() || key.onUpdate()) {
        Optional<Created> parent =
            parents.computeIfAbsent(
                key.parent(),
                name -> {
                  Optional<Created> found = readIfShown(name);
                  found.ifPresent(created -> keys.addAll(created.foreignKeys()));
                  return found;
                });
        List<LoggedColumn> columns = parent.map(Created::columns).orElse(List.of());
        cascades.add(
            new Cascade(
                key.parent(),
                key.onDelete(),
                key.onUpdate()
                    ? key.referenced().stream()
                        .map(column -> AlterTable.placeOf(columns, column))
                        .toList()
                    : List.of()));
      }
    }
    return cascades.stream().distinct().toList();
  }

  private Optional<Created> readIfShown(SourceName name) {
    try {
      return Optional.of(read(name));
    } catch (Problem e) {
      if (e.code().isPassing()) {
        throw e;
      }
      return Optional.empty();
    }
  }
}
