package io.zipper.query;

import static io.zipper.sql.Sql.all;
import static io.zipper.sql.Sql.constant;
import static io.zipper.sql.Sql.string;
import static java.util.stream.Collectors.joining;

import io.zipper.problem.Code;
import io.zipper.problem.Problem;
import io.zipper.sql.Assignment;
import io.zipper.sql.Expr;
import io.zipper.sql.Field;
import io.zipper.sql.Relation;
import io.zipper.table.ColumnType;
import io.zipper.warehouse.Reading;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** Callers' keys, filters and cursors as literals of their columns' types. */
public final class Literals {

  private Literals() {}

  /** Nothing, if the text is no value of the type. */
  static Optional<Expr> of(Reading reading, String text, ColumnType type) {
    if (type.equals(ColumnType.STRING)) {
      return Optional.of(string(text));
    }
    if (type.isInteger() && text.matches("-?\\d{1,9}")) {
      return Optional.of(constant(type, sql -> sql.cast(text, type)));
    }
    // Read by the same rules as a file's cell.
    ZoneId zone = reading.table().definition().zone();
    Field given = new Field("given", ColumnType.STRING);
    Expr value = given.convert(type, zone);
    return Relation.ofRow(reading.local(), List.of(string(text).as(given)))
        .totals(value)
        .text(value)
        .map(canonical ->
            type.equals(ColumnType.BINARY)
                ? string(canonical).convert(type, zone)
                : string(type.isTemporal() ? canonical.replace('T', ' ') : canonical).cast(type));
  }

  /** A literal for each key column. It refuses a key that the table cannot have. */
  public static List<Assignment> ofKey(Reading reading, List<String> key) {
    List<String> names = reading.table().definition().key();
    if (key.size() != names.size()) {
      throw Code.BAD_REQUEST.because(
          "The key is %s, so it takes %d values and got %d. Send history?key= once for each, in that order."
              .formatted(names, names.size(), key.size()));
    }
    List<Field> fields = reading.table().keys().stream().map(Field::of).toList();
    if (fields.isEmpty()) {
      throw noSuchKey(key);
    }
    return IntStream.range(0, key.size())
        .mapToObj(i ->
            of(reading, key.get(i), fields.get(i).type())
                .orElseThrow(() -> noSuchKey(key))
                .as(fields.get(i)))
        .toList();
  }

  /** The condition that a row has this key. */
  public static Expr isKey(Reading reading, List<String> key) {
    return all(ofKey(reading, key), part -> part.field().eq(part.value()));
  }

  static Problem noSuchKey(List<String> key) {
    return Code.NO_SUCH_KEY.because(
        "The table has never had the key %s. Letter case and spaces matter."
            .formatted(key.stream().map(Problem::quote).collect(joining(", "))));
  }
}
