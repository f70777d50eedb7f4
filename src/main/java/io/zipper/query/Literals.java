package io.zipper.query;

import static io.zipper.sql.Sql.allOf;
import static java.util.stream.Collectors.joining;

import io.zipper.problem.Code;
import io.zipper.problem.Problem;
import io.zipper.sql.Dialect;
import io.zipper.sql.Field;
import io.zipper.table.Column;
import io.zipper.table.ColumnType;
import io.zipper.warehouse.Layout;
import io.zipper.warehouse.Reading;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** Callers' keys, filters and cursors as literals of their columns' types. */
public final class Literals {
  private Literals() {}

  /** The literal for the given engine, or nothing if the text is no value of the type. */
  static Optional<String> of(Reading reading, Dialect sql, String text, ColumnType type) {
    if (type.equals(ColumnType.STRING)) {
      return Optional.of(sql.string(text));
    }
    if (type.isInteger() && text.matches("-?\\d{1,9}")) {
      return Optional.of(sql.cast(text, type));
    }
    // Read by the same rules as a file's cell.
    Dialect local = reading.local().dialect();
    ZoneId zone = reading.table().definition().zone();
    String value = local.text(local.convert("given", ColumnType.STRING, type, zone), type);
    return reading
        .local()
        .one(
            "SELECT " + value + " FROM (SELECT " + local.string(text) + " AS given)",
            row -> Optional.ofNullable(row.getString(1)))
        .map(
            canonical ->
                type.equals(ColumnType.BINARY)
                    ? sql.convert(sql.string(canonical), ColumnType.STRING, type, zone)
                    : sql.cast(
                        sql.string(type.isTemporal() ? canonical.replace('T', ' ') : canonical),
                        type));
  }

  /** A literal for each key column. It refuses a key that the table cannot have. */
  public static List<String> ofKey(Reading reading, Dialect sql, List<String> key) {
    List<String> names = reading.table().definition().key();
    if (key.size() != names.size()) {
      throw Code.BAD_REQUEST.because(
          "The key is %s, so it takes %d values and got %d. Send history?key= once for each, in that order."
              .formatted(names, names.size(), key.size()));
    }
    List<Column> columns = reading.table().keys();
    if (columns.isEmpty()) {
      throw noSuchKey(key);
    }
    return IntStream.range(0, key.size())
        .mapToObj(
            i ->
                of(reading, sql, key.get(i), columns.get(i).type())
                    .orElseThrow(() -> noSuchKey(key)))
        .toList();
  }

  /** The condition, in the warehouse, that a row has this key. */
  public static String isKey(Reading reading, List<String> key) {
    List<String> literals = ofKey(reading, reading.session().dialect(), key);
    List<Field> fields = new Layout(reading.table()).keys();
    return allOf(fields, field -> field + " = " + literals.get(fields.indexOf(field)));
  }

  static Problem noSuchKey(List<String> key) {
    return Code.NO_SUCH_KEY.because(
        "The table has never had the key %s. Letter case and spaces matter."
            .formatted(key.stream().map(Problem::quote).collect(joining(", "))));
  }
}
