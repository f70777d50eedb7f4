package io.zipper.local;

import static io.zipper.sql.Sql.nullOf;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.zipper.sql.Dialect;
import io.zipper.table.ColumnType;
import io.zipper.table.Grain;
import java.time.Instant;
import java.time.Period;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.time.zone.ZoneRules;
import java.util.HexFormat;
import java.util.Locale;

/** SQL as DuckDB spells it. */
public final class DuckDbDialect implements Dialect {
  public static final DuckDbDialect INSTANCE = new DuckDbDialect();

  /** The options of a COPY that writes one column of text as it is, a line for each row. */
  public static final String PLAIN_LINES =
      "FORMAT csv, HEADER false, QUOTE '', ESCAPE '', DELIMITER '\u0001'";

  private DuckDbDialect() {}

  @Override
  public String type(ColumnType type) {
    return switch (type.kind()) {
      case STRING -> "VARCHAR";
      case BINARY -> "BLOB";
      default -> type.toString().toUpperCase(Locale.ROOT);
    };
  }

  @Override
  public String quote(String name) {
    return '"' + name.replace("\"", "\"\"").replace('\0', ' ') + '"';
  }

  @Override
  public String string(String value) {
    // A NUL would end the statement's text.
    return value.indexOf('\0') < 0
        ? "'" + value.replace("'", "''") + "'"
        : "decode(unhex('" + HexFormat.of().formatHex(value.getBytes(UTF_8)) + "'))";
  }

  @Override
  public String same(String left, String right) {
    return "(" + left + " IS NOT DISTINCT FROM " + right + ")";
  }

  @Override
  public String semiJoin() {
    return "SEMI JOIN";
  }

  @Override
  public String firstNonNull(String value) {
    return "first_value(" + value + " IGNORE NULLS)";
  }

  @Override
  public String text(String value, ColumnType type) {
    String plain = "CAST(" + value + " AS VARCHAR)";
    return switch (type.kind()) {
      case STRING -> value;
      case TIMESTAMP -> "replace(" + plain + ", ' ', 'T')";
      case BINARY -> "to_base64(" + value + ")";
      // DuckDB leaves out the zero before the point when a decimal has no whole digits.
      case DECIMAL ->
          type.precision() == type.scale() ? "replace(" + plain + ", '.', '0.')" : plain;
      default -> plain;
    };
  }

  @Override
  public String convert(String value, ColumnType from, ColumnType to, ZoneId zone) {
    if (to.holds(from) || to.equals(ColumnType.STRING)) {
      return widen(value, from, to);
    }
    if (from.equals(ColumnType.STRING)) {
      return TextConversions.parse(value, to, zone);
    }
    if (from.equals(ColumnType.DOUBLE) && to.is(ColumnType.Kind.DECIMAL)) {
      // Through text, because a double means its shortest spelling and not its binary expansion.
      return TextConversions.parse(text(value, from), to, zone);
    }
    boolean comparable =
        (isQuantity(from) && isQuantity(to)) || (from.isTemporal() && to.isTemporal());
    if (!comparable) {
      return from.equals(ColumnType.BINARY) || to.equals(ColumnType.BINARY)
          ? nullOf(to)
          : TextConversions.parse(text(value, from), to, zone);
    }
    String cast = "TRY_CAST(" + value + " AS " + type(to) + ")";
    String back = to.equals(ColumnType.DOUBLE) ? "CAST(" + cast + " AS VARCHAR)" : cast;
    return "CASE WHEN TRY_CAST(%s AS %s) = %s THEN %s END".formatted(back, type(from), value, cast);
  }

  /** Left to itself, DuckDB would store a step that is read twice, and push no filter into it. */
  @Override
  public String step(String name, String query) {
    return name + " AS NOT MATERIALIZED (" + query + ")";
  }

  @Override
  public String parseCommon(String text, ColumnType type, ZoneId zone) {
    return TextConversions.parseCommon(text, type, zone);
  }

  private static boolean isQuantity(ColumnType type) {
    return type.isNumber() || type.equals(ColumnType.BOOLEAN);
  }

  @Override
  public String rowNumber() {
    return "row_number() OVER ()";
  }

  @Override
  public String matches(String text, String regex) {
    return "regexp_full_match(" + text + ", " + string(regex) + ")";
  }

  @Override
  public String sha256(String text) {
    return "sha256(" + text + ")";
  }

  @Override
  public String shift(String date, Grain grain, int dates) {
    return grain == Grain.DAY
        ? "(" + date + " + " + dates + ")"
        : "(" + date + " + INTERVAL '" + dates + " " + grain + "')";
  }

  @Override
  public String truncate(String timestamp, Grain grain) {
    return "date_trunc('" + grain + "', " + timestamp + ")";
  }

  @Override
  public String daysAgo(Period period) {
    return "CAST(current_date - INTERVAL '%d months %d days' AS DATE)"
        .formatted(period.toTotalMonths(), period.get(ChronoUnit.DAYS));
  }

  @Override
  public String ofEpochMillis(String millis) {
    return "epoch_ms(" + millis + ")";
  }

  @Override
  public String toWall(String utc, ZoneId zone) {
    return zone.getRules().isFixedOffset()
        ? plusOffset(utc, zone.getRules(), 1)
        : "timezone(" + string(zone.getId()) + ", timezone('UTC', " + utc + "))";
  }

  @Override
  public String toUtc(String wall, ZoneId zone) {
    return zone.getRules().isFixedOffset()
        ? plusOffset(wall, zone.getRules(), -1)
        : "timezone('UTC', timezone(" + string(zone.getId()) + ", " + wall + "))";
  }

  private String plusOffset(String time, ZoneRules rules, int sign) {
    int seconds = sign * rules.getOffset(Instant.EPOCH).getTotalSeconds();
    return seconds == 0 ? time : shift(time, Grain.SECOND, seconds);
  }
}
