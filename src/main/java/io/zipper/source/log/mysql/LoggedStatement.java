package io.zipper.source.log.mysql;

import io.zipper.table.SourceName;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** What a statement in the binlog does to tables, other than through row events. */
public sealed interface LoggedStatement {

  /** It empties the table. */
  record Truncate(SourceName table) implements LoggedStatement {}

  /** It changes the table in place. */
  final class Alter implements LoggedStatement {
    private final SourceName table;
    private final Tokens clauses;

    private Alter(SourceName table, Tokens clauses) {
      this.table = table;
      this.clauses = clauses;
    }

    SourceName table() {
      return table;
    }

    List<Tokens> clauses() {
      return clauses.after().map(Tokens::list).orElse(List.of());
    }
  }

  /** After it, these names may stand for other tables, or for none. */
  record Swap(List<SourceName> tables) implements LoggedStatement {}

  /**
   * It makes the table, unless that is there. If it does, a drop of any earlier one came before it.
   */
  record CreateIfAbsent(SourceName table) implements LoggedStatement {}

  /** It drops every table of a database. */
  record DropDatabase(String database) implements LoggedStatement {}

  /** It may write any table that it names, and was logged without its rows. */
  record Write(Predicate<String> names) implements LoggedStatement {}

  /** Whether the table may have other columns afterwards. */
  default boolean redefines(SourceName table) {
    return switch (this) {
      case Alter alter -> alter.table().equals(table);
      case Swap swap -> swap.tables().contains(table);
      case DropDatabase drop -> drop.database().equals(table.schema());
      case Truncate _, Write _, CreateIfAbsent _ -> false;
    };
  }

  /**
   * What the statement does. Most do nothing.
   *
   * @param fold spells a name as the server compares it
   */
  static List<LoggedStatement> parse(String sql, String database, UnaryOperator<SourceName> fold) {
    Tokens all = Tokens.of(sql);
    Tokens statement = all.take("SET", "STATEMENT") ? all.after("FOR").orElse(all) : all;
    try {
      return parse(statement, tokens -> fold.apply(tokens.table(database)));
    } catch (Tokens.Unexpected _) {
      return List.of(new Write(_ -> true));
    }
  }

  private static List<LoggedStatement> parse(Tokens statement, Function<Tokens, SourceName> name) {
    if (statement.take("TRUNCATE")) {
      statement.take("TABLE");
      return List.of(new Truncate(name.apply(statement)));
    }
    if (statement.take("ALTER")) {
      statement.skip("ONLINE", "IGNORE");
      return statement.take("TABLE") ? alter(statement, name) : List.of();
    }
    if (statement.take("DROP", "DATABASE")
        || statement.take("DROP", "SCHEMA")
        || statement.take("CREATE", "OR", "REPLACE", "DATABASE")) {
      statement.take("IF", "EXISTS");
      return List.of(
          new DropDatabase(
              name.apply(Tokens.of("`%s`.t".formatted(statement.name().replace("`", "``"))))
                  .schema()));
    }
    if (statement.take("DROP") || statement.take("RENAME")) {
      if (!statement.take("TABLE") && !statement.take("TABLES")) {
        return List.of();
      }
      statement.take("IF", "EXISTS");
      return List.of(
          new Swap(
              statement.list().stream()
                  .flatMap(part -> Stream.concat(part.after("TO").stream(), Stream.of(part)))
                  .map(name)
                  .toList()));
    }
    if (statement.take("CREATE", "TABLE") || statement.take("CREATE", "OR", "REPLACE", "TABLE")) {
      return List.of(
          statement.take("IF", "NOT", "EXISTS")
              ? new CreateIfAbsent(name.apply(statement))
              : new Swap(List.of(name.apply(statement))));
    }
    return statement.at("INSERT", "UPDATE", "DELETE", "REPLACE", "LOAD", "WITH")
        ? List.of(new Write(statement::mentions))
        : List.of();
  }

  private static List<LoggedStatement> alter(Tokens statement, Function<Tokens, SourceName> name) {
    statement.take("IF", "EXISTS");
    Alter alter = new Alter(name.apply(statement), statement);
    if (statement.take("WAIT")) {
      statement.name();
    }
    statement.take("NOWAIT");
    List<LoggedStatement> effects = new ArrayList<>(List.of(alter));
    for (Tokens clause : alter.clauses()) {
      if (clause.take("RENAME") && !clause.at("COLUMN", "INDEX", "KEY")) {
        clause.skip("TO", "AS", "=");
        effects.add(new Swap(List.of(alter.table(), name.apply(clause))));
      }
      // A partition that is exchanged with a table, or becomes one.
      clause.after("TABLE").ifPresent(other -> effects.add(new Swap(List.of(name.apply(other)))));
    }
    return effects;
  }
}
