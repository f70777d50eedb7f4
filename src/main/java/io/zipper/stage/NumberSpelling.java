package io.zipper.stage;

import io.zipper.sql.Dialect;
import java.util.List;

/**
 * Numbers with that decimal separator. The other of point and comma, a space or an apostrophe may
 * group their digits.
 *
 * @param prefix text that may stand before the digits, such as a currency sign
 */
record NumberSpelling(String prefix, char point, String suffix) implements Spelling {
  static final Spelling POINT = new NumberSpelling("", '.', "");
  static final Spelling COMMA = new NumberSpelling("", ',', "");
  static final List<Spelling> USUAL = List.of(POINT, COMMA);

  /** What is a whole number in one usual way, and has three decimals in the other. */
  static final String THOUSANDS_OR_DECIMALS = " *[-+]?[1-9]\\d{0,2}\\.\\d{3}";

  @Override
  public String plain(Dialect sql, String text) {
    String grouping = (point == '.' ? "," : ".") + "' ";
    String group = "[" + grouping + "]";
    String fraction = "[" + point + "]";
    // India groups by two digits, ahead of the last three.
    String whole =
        "(?:[1-9]\\d{0,2}(?:G\\d{3})+|[1-9]\\d?(?:G\\d\\d)+G\\d{3}|\\d+)".replace("G", group);
    String bare = text;
    for (String affix : List.of(prefix.strip(), suffix.strip())) {
      bare = affix.isEmpty() ? bare : "replace(" + bare + ", " + sql.string(affix) + ", '')";
    }
    String number =
        "(?:W(?:F\\d*)?|F\\d+)(?:[eE][-+]?\\d+)?".replace("W", whole).replace("F", fraction);
    String shape =
        "[-+]? *(?:%s)? *[-+]?%s *(?:%s)?"
            .formatted(Spelling.quoted(prefix.strip()), number, Spelling.quoted(suffix.strip()));
    return "CASE WHEN %s THEN translate(%s, %s, '.') WHEN NOT %s THEN %s END"
        .formatted(
            sql.matches(text, shape),
            bare,
            sql.string(point + grouping),
            sql.matches(text, ".*[.,].*"),
            text);
  }
}
