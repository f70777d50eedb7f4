package io.zipper.query;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.zipper.local.LocalSession;
import io.zipper.problem.Code;
import io.zipper.problem.Problem;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.springframework.core.io.ClassPathResource;
import tools.jackson.databind.JsonNode;

/**
 * A caller's statement, as DuckDB's own parser reads it. Only what is listed here may be in it, so
 * what a later DuckDB adds is refused.
 */
final class UserSelect {
  private static final Set<String> QUERIES =
      Set.of("SELECT_NODE", "SET_OPERATION_NODE", "RECURSIVE_CTE_NODE");
  private static final Set<String> COMBINATIONS =
      Set.of("JOIN", "SUBQUERY", "EXPRESSION_LIST", "EMPTY", "PIVOT");
  private static final Set<String> GENERATORS =
      Set.of("range", "generate_series", "unnest", "json_each", "json_tree");

  /** Those that compute from their arguments or the clock, and reach nothing else. */
  private static final Set<String> FUNCTIONS = words("sql-functions.txt");

  /**
   * A step with the name of one of DuckDB's own views or of a file would let that through outside
   * the step's scope.
   */
  private static final Pattern RESERVED_STEP =
      Pattern.compile("(duckdb|pragma|sqlite|pg)_.*|.*[./\\\\:].*", Pattern.DOTALL);

  private final SqlParser parser;
  private final LocalSession local;
  private final String text;
  private final Set<String> steps = new HashSet<>();
  private final List<JsonNode> tables = new ArrayList<>();
  private final List<JsonNode> tableFunctions = new ArrayList<>();

  /** A name in a FROM clause, with its arguments if it is called. */
  record Reference(String name, List<JsonNode> arguments, String position) {}

  /** A value as text, with DuckDB's name for its type. */
  record Value(String type, String text) {}

  /**
   * Refuses all but one SELECT with known functions. Its {@link #tables} and {@link #calls} are
   * left to check.
   */
  UserSelect(SqlParser parser, LocalSession local, String text) {
    this.parser = parser;
    this.local = local;
    this.text = text;
    JsonNode parsed = parser.parse(text, local.cancellation());
    if (parsed.path("error_type").asString("").equals("parser")) {
      throw refusal(
          "The statement cannot be parsed%s: %s."
              .formatted(
                  position(parsed.path("position")), parsed.path("error_message").asString("")));
    }
    if (parsed.path("statements").size() > 1) {
      String second =
          parsed.at("/statements/1").findValues("query_location").stream()
              .filter(JsonNode::isInt)
              .min(Comparator.comparingInt(JsonNode::asInt))
              .map(this::position)
              .orElse("");
      throw refusal("There is a second statement%s. Send one at a time.".formatted(second));
    }
    if (parsed.path("statements").isEmpty()) {
      throw refusal(
          "From line 1, column 1, the body is not exactly one SELECT. Nothing can be written or set"
              + " here, and a PIVOT needs its IN list.");
    }
    Deque<JsonNode> unvisited = new ArrayDeque<>(List.of(parsed.get("statements")));
    while (!unvisited.isEmpty()) {
      JsonNode node = unvisited.pop();
      visit(node);
      // A table function is no function of values, but its arguments are checked like any others.
      (node.path("type").asString("").equals("TABLE_FUNCTION")
              ? withoutCallee(node)
              : node.values())
          .forEach(unvisited::push);
    }
  }

  private static List<JsonNode> withoutCallee(JsonNode call) {
    return call.valueStream()
        .flatMap(part -> part.has("function_name") ? part.valueStream() : Stream.of(part))
        .toList();
  }

  private static Set<String> words(String resource) {
    try {
      return Set.of(
          new ClassPathResource(resource).getContentAsString(UTF_8).strip().split("\\s+"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void visit(JsonNode node) {
    String type = node.path("type").isString() ? node.get("type").asString() : "";
    for (JsonNode step : node.path("cte_map").path("map")) {
      steps.add(stepName(step.path("key").asString()));
    }
    if (node.has("function_name") && !FUNCTIONS.contains(lowerCase(node.get("function_name")))) {
      throw refusal(
          "The function %s%s does not exist, or reaches beyond the tables. Use one that computes from its arguments."
              .formatted(
                  Problem.quote(node.get("function_name").asString()),
                  position(node.path("query_location"))));
    }
    boolean isSource = node.has("query_location") && !node.has("class");
    if (isSource && type.equals("BASE_TABLE")) {
      tables.add(node);
    } else if (isSource && type.equals("TABLE_FUNCTION")) {
      tableFunctions.add(node);
    } else if (isSource
        ? !COMBINATIONS.contains(type)
        : (type.endsWith("_NODE") && !QUERIES.contains(type))) {
      throw refusal(
          "The statement has a part%s that is no SELECT, such as a write, SHOW, DESCRIBE or SUMMARIZE. GET /tables lists the tables and their columns."
              .formatted(position(node.path("query_location"))));
    }
  }

  private static String stepName(String name) {
    String folded = name.toLowerCase(Locale.ROOT);
    if (RESERVED_STEP.matcher(folded).matches()) {
      throw refusal(
          "The WITH clause has a step %s, which could also name a file or a system view. Give it another name."
              .formatted(Problem.quote(name)));
    }
    return folded;
  }

  private static String lowerCase(JsonNode name) {
    return name.asString("").toLowerCase(Locale.ROOT);
  }

  /** The names that it reads, other than its own steps. */
  List<Reference> tables() {
    return tables.stream()
        .map(table -> reference(table, table))
        .filter(table -> !steps.contains(table.name()))
        .toList();
  }

  /** The table functions that it calls, other than those that only make rows of their arguments. */
  List<Reference> calls() {
    return tableFunctions.stream()
        .map(call -> reference(call, call.get("function")))
        .filter(call -> !GENERATORS.contains(call.name()))
        .toList();
  }

  /** A qualified name keeps its dots, so it is no step's, table's or function's. */
  private Reference reference(JsonNode source, JsonNode named) {
    return new Reference(
        named
            .path("qualified_name")
            .path("path")
            .valueStream()
            .map(UserSelect::lowerCase)
            .collect(joining(".")),
        named.path("arguments").valueStream().map(argument -> argument.path("expression")).toList(),
        position(source.path("query_location")));
  }

  /** The value of an argument that needs nothing of the statement around it, unless it is NULL. */
  Optional<Value> evaluate(JsonNode argument) {
    JsonNode select =
        parser.parse(
            "SELECT typeof(#1), CAST(#1 AS VARCHAR) FROM (SELECT 0)", local.cancellation());
    select.at("/statements/0/node/from_table/subquery/node/select_list").asArray().set(0, argument);
    return local.one(
        parser.unparse(select, local.cancellation()),
        row ->
            row.getString(2) == null
                ? Optional.empty()
                : Optional.of(new Value(row.getString(1), row.getString(2))));
  }

  /** The parser counts bytes, and gives a number past the end where it knows no place. */
  private String position(JsonNode offset) {
    byte[] bytes = text.getBytes(UTF_8);
    String digits = offset.asString("");
    if (!digits.matches("\\d{1,9}") || Integer.parseInt(digits) > bytes.length) {
      return "";
    }
    String before = new String(bytes, 0, Integer.parseInt(digits), UTF_8);
    return " at line %d, column %d"
        .formatted(
            before.chars().filter(c -> c == '\n').count() + 1,
            before.length() - before.lastIndexOf('\n'));
  }

  static Problem refusal(String detail) {
    return Code.BAD_SQL.because(detail);
  }
}
