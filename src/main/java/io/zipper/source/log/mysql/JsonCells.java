package io.zipper.source.log.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.shyiko.mysql.binlog.event.deserialization.ColumnType;
import com.github.shyiko.mysql.binlog.event.deserialization.json.JsonBinary;
import com.github.shyiko.mysql.binlog.event.deserialization.json.JsonFormatter;
import io.zipper.source.event.MySqlText;
import io.zipper.source.log.LogGap;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.Base64;
import java.util.Locale;

/**
 * MySQL's binary JSON as the server prints it. The connector reads it, and its own text no longer
 * tells a double from a decimal.
 */
final class JsonCells implements JsonFormatter {
  private static final Base64.Encoder OPAQUE = Base64.getMimeEncoder(76, new byte[] {'\n'});

  private final StringBuilder text = new StringBuilder();

  private final boolean isMySql5;

  private JsonCells(boolean isMySql5) {
    this.isMySql5 = isMySql5;
  }

  static byte[] text(byte[] bytes, int start, int length, boolean isMySql5) {
    JsonCells json = new JsonCells(isMySql5);
    try {
      // No bytes are the JSON null that fills a new NOT NULL column.
      if (length == 0) {
        json.valueNull();
      } else {
        JsonBinary.parse(Arrays.copyOfRange(bytes, start, start + length), json);
      }
    } catch (IOException _) {
      throw new LogGap("a JSON value could not be read");
    }
    return json.text.toString().getBytes(UTF_8);
  }

  @Override
  public void beginObject(int members) {
    text.append('{');
  }

  @Override
  public void beginArray(int elements) {
    text.append('[');
  }

  @Override
  public void endObject() {
    text.append('}');
  }

  @Override
  public void endArray() {
    text.append(']');
  }

  @Override
  public void nextEntry() {
    text.append(", ");
  }

  @Override
  public void name(String name) {
    text.append(MySqlText.ofJsonText(name)).append(": ");
  }

  @Override
  public void value(String value) {
    text.append(MySqlText.ofJsonText(value));
  }

  @Override
  public void value(int value) {
    text.append(value);
  }

  @Override
  public void value(long value) {
    text.append(value);
  }

  @Override
  public void value(double value) {
    String number = MySqlText.ofJsonDouble(value);
    text.append(isMySql5 ? number.replaceFirst("\\.0$", "") : number);
  }

  @Override
  public void value(BigInteger value) {
    text.append(value);
  }

  @Override
  public void value(BigDecimal value) {
    text.append(value.toPlainString());
  }

  @Override
  public void value(boolean value) {
    text.append(value);
  }

  @Override
  public void valueNull() {
    text.append("null");
  }

  @Override
  public void valueYear(int year) {
    text.append(year);
  }

  @Override
  public void valueDate(int year, int month, int day) {
    value(date(year, month, day));
  }

  @Override
  public void valueDatetime(
      int year, int month, int day, int hour, int minute, int second, int micros) {
    value(date(year, month, day) + " " + time(false, hour, minute, second, micros));
  }

  @Override
  public void valueTime(int hour, int minute, int second, int micros) {
    valueTime(hour < 0, Math.abs(hour), minute, second, micros);
  }

  @Override
  public void valueTime(boolean negative, int hour, int minute, int second, int micros) {
    value(time(negative, hour, minute, second, micros));
  }

  @Override
  public void valueTimestamp(long seconds, int micros) {
    throw new LogGap("a JSON value has a time in a form that MySQL is not known to write");
  }

  @Override
  public void valueOpaque(ColumnType type, byte[] value) {
    value("base64:type" + type.getCode() + ":" + OPAQUE.encodeToString(value));
  }

  private static String date(int year, int month, int day) {
    return String.format(Locale.ROOT, "%04d-%02d-%02d", year, month, day);
  }

  private static String time(boolean negative, int hour, int minute, int second, int micros) {
    return MySqlText.ofTime(
        (negative ? -1 : 1) * (((hour * 60L + minute) * 60 + second) * 1_000_000 + micros), 6);
  }
}
