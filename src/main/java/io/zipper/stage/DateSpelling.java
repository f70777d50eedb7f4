package io.zipper.stage;

import static java.util.stream.Collectors.joining;

import io.zipper.sql.Dialect;
import io.zipper.table.Format;
import java.time.Month;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Dates, with or without a time, in any of some shapes. Text in none of them is left as it is,
 * since a plain date means the same in every way.
 */
record DateSpelling(List<Shape> shapes) implements Spelling {
  private static final List<String> MONTHS =
      Arrays.stream(Month.values())
          .map(month -> month.name().substring(0, 3).toLowerCase(Locale.ROOT))
          .toList();
  private static final String MONTH_NAME =
      Arrays.stream(Month.values())
          .map(Month::name)
          .collect(joining("|", "((?i:" + String.join("|", MONTHS) + "|sept|", "))"));
  private static final String WEEKDAY = "(?i:mon|tue|wed|thu|fri|sat|sun)[A-Za-z]*";
  private static final String HALF_DAY = "([AaPp][Mm])";
  private static final String OFFSET = "(Z|UTC|[-+]\\d\\d(?::?\\d\\d)?)";
  private static final String TIME =
      "[T, ]+(\\d\\d?):(\\d\\d)(?::(\\d\\d)(?:[.,](\\d+))?)? ?" + HALF_DAY + "? ?" + OFFSET + "?";

  /** With the day before the month, and with the month before the day. */
  static final List<Spelling> USUAL = List.of(usual("dMy"), usual("Mdy"));

  /**
   * A regular expression for a whole text.
   *
   * @param fields what each group holds, in the letters of a pattern; N is a month's name
   */
  record Shape(String regex, String fields) {}

  private static Spelling usual(String numeric) {
    String weekday = "(?:" + WEEKDAY + ",? )?";
    return new DateSpelling(
        Stream.of(
                new Shape("(\\d\\d?)[-/.] ?(\\d\\d?)[-/.] ?(\\d{4})", numeric),
                new Shape("(\\d{4})[-/.年] ?(\\d\\d?)[-/.月] ?(\\d\\d?)日?", "yMd"),
                new Shape(
                    weekday
                        + "(\\d\\d?)(?:st|nd|rd|th|\\.)?[-/ ]?"
                        + MONTH_NAME
                        + "\\.?,?[-/ ]?(\\d{4})",
                    "dNy"),
                new Shape(
                    weekday + MONTH_NAME + "\\.?[-/ ](\\d\\d?)(?:st|nd|rd|th)?,?[-/ ](\\d{4})",
                    "Ndy"))
            .flatMap(day -> Stream.of(day, new Shape(day.regex() + TIME, day.fields() + "HmsSaX")))
            .toList());
  }

  static Spelling of(Format.Dated format) {
    StringBuilder regex = new StringBuilder();
    StringBuilder fields = new StringBuilder();
    for (String token : format.tokens()) {
      char letter = token.charAt(0);
      boolean named = letter == 'M' && token.length() > 2;
      // Where no separator says where a field ends, its width does.
      String digits =
          format.tokens().stream().anyMatch(other -> other.startsWith("'"))
                  && !format.pattern().matches(".*(?:[yMd]{5}|[Hhms]{3}).*")
              ? "(\\d\\d?)"
              : "(\\d{" + token.length() + ",2})";
      regex.append(
          switch (letter) {
            case '\'' -> Spelling.quoted(token.substring(1));
            case 'E' -> WEEKDAY;
            case 'y' -> "(\\d{" + token.length() + "})";
            case 'S' -> "(\\d+)";
            case 'a' -> HALF_DAY;
            case 'X' -> OFFSET;
            default -> named ? MONTH_NAME : digits;
          });
      if (letter != '\'' && letter != 'E') {
        fields.append(named ? 'N' : letter == 'h' ? 'H' : letter);
      }
    }
    return new DateSpelling(List.of(new Shape(regex.toString(), fields.toString())));
  }

  @Override
  public String plain(Dialect sql, String text) {
    return shapes.stream()
        .map(shape ->
            " WHEN " + sql.matches(text, shape.regex()) + " THEN " + plain(sql, text, shape))
        .collect(joining("", "CASE", " ELSE " + text + " END"));
  }

  private static String plain(Dialect sql, String text, Shape shape) {
    String fields = shape.fields();
    // Hive extracts NULL from a group that took no part in the match.
    Function<Character, String> part =
        field ->
            fields.indexOf(field) < 0
                ? "''"
                : "coalesce(regexp_extract(%s, %s, %d), '')"
                    .formatted(
                        text, sql.string("^" + shape.regex() + "$"), fields.indexOf(field) + 1);
    Function<Character, String> padded = field -> "lpad(" + part.apply(field) + ", 2, '0')";
    String month =
        fields.contains("N")
            ? "lpad(CAST(CAST((instr('%s', lower(substr(%s, 1, 3))) + 3) / 4 AS INT) AS STRING), 2, '0')"
                .formatted(String.join(" ", MONTHS), part.apply('N'))
            : padded.apply('M');
    // A year of two digits is in this century, as it is to java.time.
    String day =
        "lpad(%s, 4, '20'), '-', %s, '-', %s".formatted(part.apply('y'), month, padded.apply('d'));
    if (!fields.contains("H")) {
      return "concat(" + day + ")";
    }
    String hour = "CAST(" + part.apply('H') + " AS INT)";
    String half = "lower(" + part.apply('a') + ")";
    String ofDay =
        "CASE WHEN %2$s = '' THEN %1$s WHEN %1$s > 12 THEN 99 WHEN %2$s = 'am' THEN %1$s %% 12 ELSE %1$s %% 12 + 12 END"
            .formatted(hour, half);
    return "concat(%s, ' ', lpad(CAST(%s AS STRING), 2, '0'), ':', %s, ':', %s, '.', %s, '0', replace(%s, 'UTC', 'Z'))"
        .formatted(
            day, ofDay, padded.apply('m'), padded.apply('s'), part.apply('S'), part.apply('X'));
  }
}
