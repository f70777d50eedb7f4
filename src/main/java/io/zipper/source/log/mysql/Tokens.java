package io.zipper.source.log.mysql;

import static java.util.Objects.requireNonNullElse;

import io.zipper.table.SourceName;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A MySQL statement, or a part of one, read from left to right. What stands in brackets is one
 * token.
 */
final class Tokens {
  // A comment with a version is code, so only its marks are skipped.
  private static final Pattern TOKEN =
      Pattern.compile(
          """
          (?sx) \\s++ | /\\*M?!\\d*+ | \\*/ | /\\*.*?\\*/ | (?:--\\s|\\#)[^\\n]*+
          | `(?<name>(?:[^`]++|``)*+)`
          | '(?<text>(?:[^'\\\\]++|\\\\.|'')*+)'
          | "(?<either>(?:[^"\\\\]++|\\\\.|"")*+)"
          | (?<word>[\\w$\\P{ASCII}]++|.)
          """);
  private static final Pattern ESCAPE = Pattern.compile("(?s)\\\\(.)|''");

  private final List<Token> tokens;
  private int next;

  /** The statement is not what its reader knows. */
  static final class Unexpected extends RuntimeException {
    private static final long serialVersionUID = 1L;
  }

  /**
   * A word is bare, and may be a keyword or a sign. A group has the tokens between its brackets.
   */
  private record Token(String text, boolean isWord, @Nullable List<Token> group) {}

  private Tokens(List<Token> tokens) {
    this.tokens = tokens;
  }

  static Tokens of(String statement) {
    Deque<List<Token>> groups = new ArrayDeque<>();
    List<Token> tokens = new ArrayList<>();
    for (Matcher found = TOKEN.matcher(statement); found.find(); ) {
      String word = found.group("word");
      if ("(".equals(word)) {
        List<Token> group = new ArrayList<>();
        tokens.add(new Token("", false, group));
        groups.push(tokens);
        tokens = group;
      } else if (")".equals(word) && !groups.isEmpty()) {
        tokens = groups.pop();
      } else if (word != null) {
        tokens.add(new Token(word, true, null));
      } else if (found.group("name") != null) {
        tokens.add(new Token(found.group("name").replace("``", "`"), false, null));
      } else if (found.group("text") != null) {
        tokens.add(new Token(unescape(found.group("text")), false, null));
      } else if (found.group("either") != null) {
        tokens.add(
            new Token(
                unescape(found.group("either").replace("''", "''''")).replace("\"\"", "\""),
                false,
                null));
      }
    }
    return new Tokens(groups.isEmpty() ? tokens : groups.getLast());
  }

  private static String unescape(String text) {
    return ESCAPE
        .matcher(text)
        .replaceAll(escape ->
            Matcher.quoteReplacement(
                switch (requireNonNullElse(escape.group(1), "'")) {
                  case "0" -> "\0";
                  case "b" -> "\b";
                  case "n" -> "\n";
                  case "r" -> "\r";
                  case "t" -> "\t";
                  case "Z" -> "\u001a";
                  case "%", "_" -> escape.group();
                  case String other -> other;
                }));
  }

  boolean hasNext() {
    return next < tokens.size();
  }

  /** Whether one of these keywords is next. */
  boolean at(String... keywords) {
    return hasNext()
        && tokens.get(next).isWord()
        && Stream.of(keywords).anyMatch(tokens.get(next).text()::equalsIgnoreCase);
  }

  /** Takes these keywords, if all are next in this order. */
  boolean take(String... keywords) {
    int start = next;
    for (String keyword : keywords) {
      if (!at(keyword)) {
        next = start;
        return false;
      }
      next++;
    }
    return true;
  }

  /** Takes as many of these keywords as are next, in any order. */
  void skip(String... keywords) {
    while (at(keywords)) {
      next++;
    }
  }

  /** What follows these keywords, wherever in the rest they stand. */
  Optional<Tokens> after(String... keywords) {
    for (Tokens rest = new Tokens(tokens.subList(next, tokens.size()));
        rest.hasNext();
        rest.next++) {
      if (rest.take(keywords)) {
        return Optional.of(rest);
      }
    }
    return Optional.empty();
  }

  boolean has(String... keywords) {
    return after(keywords).isPresent();
  }

  /** Takes a name, a word or a text. One in a character set other than UTF-8 cannot be told. */
  String name() {
    if (!hasNext()
        || tokens.get(next).group() != null
        || tokens.get(next).text().contains("\ufffd")) {
      throw new Unexpected();
    }
    return tokens.get(next++).text();
  }

  /** Takes the value of an option, in lower case. */
  String option() {
    take("=");
    return name().toLowerCase(Locale.ROOT);
  }

  SourceName table(String database) {
    String first = name();
    return take(".") ? new SourceName(first, name()) : new SourceName(database, first);
  }

  /** Takes a list in brackets, if one is next. */
  List<Tokens> group() {
    List<Token> group = hasNext() ? tokens.get(next).group() : null;
    if (group == null) {
      return List.of();
    }
    next++;
    return new Tokens(group).list();
  }

  /** The rest, as the parts between its commas. */
  List<Tokens> list() {
    List<Tokens> parts = new ArrayList<>();
    for (int start = next; hasNext(); start = ++next) {
      while (hasNext() && !at(",")) {
        next++;
      }
      parts.add(new Tokens(tokens.subList(start, next)));
    }
    return parts;
  }

  /** Whether any token, at any depth, is this name. */
  boolean mentions(String name) {
    return tokens.stream()
        .anyMatch(token ->
            token.group() == null
                ? token.text().equalsIgnoreCase(name)
                : new Tokens(token.group()).mentions(name));
  }
}
