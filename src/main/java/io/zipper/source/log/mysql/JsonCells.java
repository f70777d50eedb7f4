package io.zipper.source.log.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.shyiko.mysql.binlog.event.deserialization.ColumnType;
import com.github.shyiko.mysql.binlog.event.deserialization.json.JsonBinary;
import com.github.shyiko.mysql.binlog.event.deserialization.json.JsonStringFormatter;
import io.zipper.source.event.MySqlText;
import io.zipper.source.log.LogGap;
import java.io.IOException;
import java.util.Arrays;
import java.util.Base64;
import java.util.Locale;

/**
 * MySQL's binary JSON as text. The connector reads it, and spells SQL's own values within it
 * otherwise than the server.
 */
final class JsonCells extends JsonStringFormatter {
  private static final int BASE64_LINE = 76;

  private JsonCells() {}

  static byte[] text(byte[] bytes, int start, int length) {
    JsonCells json = new JsonCells();
    try {
      if (length > 0) {
        JsonBinary.parse(Arrays.copyOfRange(bytes, start, start + length), json);
      }
    } catch (IOException _) {
      throw new LogGap("a JSON value could not be read");
    }
    return MySqlText.ofJson(json.getString()).getBytes(UTF_8);
  }

  @Override
  public void valueDatetime(
      int year, int month, int day, int hour, int minute, int second, int micros) {
    value(
        String.format(
            Locale.ROOT,
            "%04d-%02d-%02d %s",
            year,
            month,
            day,
            time(false, hour, minute, second, micros)));
  }

  @Override
  public void valueTime(boolean negative, int hour, int minute, int second, int micros) {
    value(time(negative, hour, minute, second, micros));
  }

  private static String time(boolean negative, int hour, int minute, int second, int micros) {
    return MySqlText.ofTime(
        (negative ? -1 : 1) * (((hour * 60L + minute) * 60 + second) * 1_000_000 + micros), 6);
  }

  @Override
  public void valueOpaque(ColumnType type, byte[] value) {
    value(
        "base64:type"
            + type.getCode()
            + ":"
            + Base64.getMimeEncoder(BASE64_LINE, new byte[] {'\n'}).encodeToString(value));
  }
}
