package io.zipper.source.event;

import static java.util.Objects.requireNonNullElse;

import io.zipper.progress.Progress;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What a MySQL statement in the log does to a table's rows. */
final class Ddl {
  private static final Pattern COMMENT_OR_TEXT =
      Pattern.compile(
          "(?s)/\\*!\\d*|/\\*.*?\\*/|\\*/|(?:--\\s|#)[^\\n]*+|'(?:[^'\\\\]++|\\\\.)*+'");
  private static final String NAME = "(?:`[^`]++`|[\\w$\\P{ASCII}]++)";
  private static final String TABLE = NAME + "(?:\\s*\\.\\s*" + NAME + ")?";
  private static final Pattern REMOVAL =
      Pattern.compile(
          ("(?is)\\s*(?:(?:TRUNCATE(?:\\s+TABLE\\b)?|DROP\\s+TABLES?\\b(?:\\s+IF\\s+EXISTS)?|CREATE\\s+OR\\s+REPLACE\\s+TABLE)\\s*(@(?:\\s*,\\s*@)*)"
               + "|ALTER\\s+(?:ONLINE\\s+|IGNORE\\s+)*TABLE\\s*(@).*\\b(?:(?:DROP|TRUNCATE|EXCHANGE|CONVERT)\\s+PARTITION\\b|DISCARD\\b.*\\bTABLESPACE)"
               + "|DROP\\s+(?:DATABASE|SCHEMA)\\b).*")
              .replace("@", TABLE));
  private static final Pattern RENAME =
      Pattern.compile(
          "(?is)\\s*(?:RENAME\\s+TABLE|ALTER\\s+TABLE.*\\bRENAME\\s+(?!COLUMN|INDEX|KEY)).*");

  private Ddl() {}

  /**
   * The tables from which it removes rows without naming them, with commas between; none for a
   * whole database.
   */
  static Optional<String> emptiedTables(String statement) {
    Matcher removal = REMOVAL.matcher(bare(statement));
    if (!removal.matches()) {
      return Optional.empty();
    }
    String tables = requireNonNullElse(removal.group(1), requireNonNullElse(removal.group(2), ""));
    return Optional.of(tables.replaceAll(NAME + "\\s*\\.", "").replaceAll("[`\\s]", ""));
  }

  /** Whether it may have put another table, with other rows, under a name. */
  static boolean renames(String statement) {
    return RENAME.matcher(bare(statement)).matches();
  }

  /**
   * Refuses a statement about the table that removes rows, and warns of one that may have swapped
   * them.
   */
  static void check(String statement, Progress progress) {
    if (emptiedTables(statement).isPresent()) {
      throw Event.Undecodable.removesRows();
    }
    if (renames(statement)) {
      progress.warn(
          "The source's table was renamed or swapped. If its rows changed with that, run a full"
              + " load.");
    }
  }

  private static String bare(String statement) {
    return COMMENT_OR_TEXT.matcher(statement).replaceAll(" ");
  }
}
