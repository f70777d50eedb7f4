package io.zipper.stage;

import static io.zipper.sql.Sql.countIf;

import io.zipper.sql.Dialect;
import io.zipper.sql.Expr;
import io.zipper.sql.Field;
import io.zipper.sql.Relation;
import io.zipper.sql.Row;
import io.zipper.table.ColumnType;
import io.zipper.table.Format;
import java.time.ZoneId;
import java.util.List;

/**
 * One way to write dates or numbers, as SQL that respells such text plainly. Every engine runs it.
 */
public interface Spelling {
  /**
   * The text as {@link Dialect#convert} reads it, or NULL if it is not written this way.
   *
   * @param text a name for the {@link #narrowed} text, since it is used many times
   */
  String plain(Dialect sql, String text);

  /** For a column that two ways read differently. It reads only the values on which they agree. */
  record Undecided(Spelling one, Spelling other) implements Spelling {
    @Override
    public String plain(Dialect sql, String text) {
      return "CASE WHEN %s = %s THEN %s END"
          .formatted(one.plain(sql, text), other.plain(sql, text), one.plain(sql, text));
    }
  }

  static Spelling of(Format format, ZoneId zone) {
    return switch (format) {
      case Format.Dated dated -> DateSpelling.of(dated);
      case Format.Numeric numeric ->
          new NumberSpelling(numeric.prefix(), numeric.point(), numeric.suffix());
      case Format.Epoch epoch -> sinceEpoch(epoch.inSeconds(), zone);
    };
  }

  private static Spelling sinceEpoch(boolean seconds, ZoneId zone) {
    return (sql, text) -> {
      String millis = sql.cast(text, ColumnType.BIGINT) + (seconds ? " * 1000" : "");
      return "CASE WHEN %s THEN %s END"
          .formatted(
              sql.matches(text, seconds ? "-?\\d{1,11}" : "-?\\d{1,14}"),
              sql.text(
                  sql.toWall(sql.ofEpochMillis("(" + millis + ")"), zone), ColumnType.TIMESTAMP));
    };
  }

  /**
   * The text without surrounding spaces, and with full-width and typographic characters as ASCII.
   */
  static String narrowed(Dialect sql, String text) {
    return "trim(CASE WHEN %s THEN %s ELSE translate(%s, %s, %s) END)"
        .formatted(
            sql.matches(text, "[ -~]*"),
            text,
            text,
            sql.string("０１２３４５６７８９．，－＋／：−–’\t\u00a0\u202f\u2009\u3000"),
            sql.string("0123456789.,-+/:--'     "));
  }

  /**
   * The one way in which a column of text is written. If none reads all its values, it is the one
   * that reads most, so that the refusal names a value that is really wrong.
   *
   * @param texts a relation of that one column
   */
  static Spelling find(Relation texts, ColumnType type, ZoneId zone) {
    List<Spelling> ways = type.isTemporal() ? DateSpelling.USUAL : NumberSpelling.USUAL;
    Field written = texts.fields().getFirst();
    // A number is judged by its form alone, or 1.234 would become 1234 wherever it needed rounding.
    ColumnType judged = type.isTemporal() ? ColumnType.TIMESTAMP : ColumnType.STRING;
    Field oneWay = new Field("one_way", ColumnType.STRING);
    Field otherWay = new Field("other_way", ColumnType.STRING);
    Field one = new Field("one_value", judged);
    Field other = new Field("other_value", judged);
    Expr readByOne = countIf(one.isNotNull());
    Expr readByOther = countIf(other.isNotNull());
    Expr disputed = countIf(one.ne(other));
    Row row =
        texts
            .distinct()
            .with(written.map(written.type(), Spelling::narrowed).as(written))
            .with(
                written.map(oneWay.type(), ways.getFirst()::plain).as(oneWay),
                written.map(otherWay.type(), ways.get(1)::plain).as(otherWay))
            .with(oneWay.convert(judged, zone).as(one), otherWay.convert(judged, zone).as(other))
            .totals(readByOne, readByOther, disputed);
    if (row.number(readByOne) == row.number(readByOther) && row.number(disputed) > 0) {
      return new Undecided(ways.getFirst(), ways.get(1));
    }
    return ways.get(row.number(readByOne) >= row.number(readByOther) ? 0 : 1);
  }

  /** The text as a regular expression that every engine reads alike. */
  static String quoted(String literal) {
    return literal.replaceAll("[\\\\.^$|?*+()\\[\\]{}]", "\\\\$0");
  }
}
