package io.zipper.table;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import io.zipper.problem.Code;
import io.zipper.problem.Problem;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * How a column is written, where that is not plain: a date pattern such as {@code dd/MM/yyyy}, a
 * number pattern such as {@code #.##0,00}, or a Unix time.
 */
public sealed interface Format {
  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  static Format parse(String pattern) {
    if (pattern.equals("epoch-millis") || pattern.equals("epoch-seconds")) {
      return new Epoch(pattern);
    }
    return pattern.matches("[^#0]*[#0].*") ? Numeric.parse(pattern) : Dated.parse(pattern);
  }

  @JsonValue
  String pattern();

  /** The type of a column that is written so, unless another is declared. */
  ColumnType type();

  /** Whether this is a way to write values of that type. */
  default boolean writes(ColumnType other) {
    return type().isTemporal() ? other.isTemporal() : other.isNumber();
  }

  /**
   * A time as the column would have it, cut to what it can express, if such values sort as times.
   */
  default Optional<String> sortable(ZonedDateTime time) {
    return Optional.empty();
  }

  private static Problem refusal(String pattern) {
    return Code.BAD_DEFINITION.because(
        Problem.quote(pattern)
            + " is not a format. Use a date pattern with a year, a month and a day, such as"
            + " dd/MM/yyyy HH:mm:ss; a number pattern such as #.##0,00; epoch-millis; or"
            + " epoch-seconds.");
  }

  /** A whole number of seconds or milliseconds since 1970 began in UTC. */
  record Epoch(String pattern) implements Format {
    public boolean inSeconds() {
      return pattern.equals("epoch-seconds");
    }

    @Override
    public ColumnType type() {
      return ColumnType.TIMESTAMP;
    }

    @Override
    public Optional<String> sortable(ZonedDateTime time) {
      return Optional.of(
          Long.toString(inSeconds() ? time.toEpochSecond() : time.toInstant().toEpochMilli()));
    }
  }

  /**
   * A number's separators, and any text around it such as a currency sign.
   *
   * @param point the decimal separator
   */
  record Numeric(String pattern, String prefix, char point, int decimals, String suffix)
      implements Format {
    private static final Pattern PARTS =
        Pattern.compile(
            "([^#0%.,]*)([#0]+(?:([.,'"
                + " \\u00a0])[#0]+(?:\\3[#0]+)*)??)(?:([.,])([#0]{1,18}))?([^#0%]*)");

    private static Numeric parse(String pattern) {
      Matcher parts = PARTS.matcher(pattern);
      if (!parts.matches()) {
        throw refusal(pattern);
      }
      String last = requireNonNullElse(parts.group(4), "");
      String grouping = requireNonNullElse(parts.group(3), "");
      // In #,##0 the one separator groups thousands.
      boolean whole =
          last.isEmpty()
              || last.equals(grouping)
              || (grouping.isEmpty()
                  && parts.group(2).endsWith("#")
                  && parts.group(5).matches("##[#0]"));
      char point = whole ? (last.equals(".") ? ',' : '.') : last.charAt(0);
      return new Numeric(
          pattern, parts.group(1), point, whole ? 0 : parts.group(5).length(), parts.group(6));
    }

    @Override
    public ColumnType type() {
      return decimals == 0
          ? ColumnType.BIGINT
          : ColumnType.decimal(ColumnType.MAX_PRECISION, decimals);
    }
  }

  /**
   * A pattern in the letters of {@link DateTimeFormatter}.
   *
   * @param tokens runs of one letter, and literal texts, each of which starts with an apostrophe
   */
  record Dated(String pattern, List<String> tokens) implements Format {
    private static final Pattern TOKEN = Pattern.compile("([A-Za-z])\\1*|'([^']+)'|([^A-Za-z'])");
    private static final Pattern FIELD =
        Pattern.compile("yy|yyyy|M{1,4}|dd?|HH?|hh?|mm|ss|S{1,9}|a|X{1,3}|E{3,4}");

    private static Dated parse(String pattern) {
      List<String> tokens = new ArrayList<>();
      StringBuilder letters = new StringBuilder();
      Matcher token = TOKEN.matcher(pattern);
      for (int at = 0; at < pattern.length(); at = token.end()) {
        if (!token.region(at, pattern.length()).lookingAt()) {
          throw refusal(pattern);
        }
        if (token.group(1) == null) {
          tokens.add("'" + requireNonNullElse(token.group(2), token.group(3)));
        } else if (FIELD.matcher(token.group()).matches() && letters.indexOf(token.group(1)) < 0) {
          letters.append(token.group(1));
          tokens.add(token.group());
        } else {
          throw refusal(pattern);
        }
      }
      String has = letters.toString();
      boolean halfDays = has.contains("h");
      if (!Stream.of("y", "M", "d").allMatch(has::contains)
          || halfDays != has.contains("a")
          || (halfDays && has.contains("H"))) {
        throw refusal(pattern);
      }
      return new Dated(pattern, List.copyOf(tokens));
    }

    private String fields() {
      return tokens.stream().filter(token -> !token.startsWith("'")).collect(joining());
    }

    @Override
    public ColumnType type() {
      return fields().matches(".*[Hh].*") ? ColumnType.TIMESTAMP : ColumnType.DATE;
    }

    @Override
    public Optional<String> sortable(ZonedDateTime time) {
      // A bound goes into the source's SQL, so its literal parts must be harmless there.
      return fields().matches("yyyyMMdd(HH(mm(ssS*)?)?)?") && pattern.matches("[\\w /:.'-]*")
          ? Optional.of(DateTimeFormatter.ofPattern(pattern, Locale.ROOT).format(time))
          : Optional.empty();
    }
  }
}
