package io.zipper.source.log.mysql;

import static io.zipper.source.log.mysql.BinlogEvent.littleEndian;
import static io.zipper.source.log.mysql.CellText.ascii;

import io.zipper.source.SourceType;
import io.zipper.source.event.MySqlText;
import io.zipper.source.log.LogGap;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.Locale;

/**
 * Dates and times from the binlog. They go by their fields, so that no calendar can move or refuse
 * one.
 */
final class TimeCells {
  private static final int[] MICROS_PER_UNIT = {0, 10_000, 100, 1};
  private static final byte[] DATE = ascii("0000-00-00");
  private static final byte[] DATE_AND_TIME = ascii("0000-00-00 00:00:00");
  private static final byte[] WITH_MICROS = ascii("0000-00-00 00:00:00.000000");

  private TimeCells() {}

  static CellText of(SourceType type, CellLayout layout, ZoneOffset offset) {
    if (type.size(0) > layout.meta() && !type.is("year")) {
      throw new LogGap(
          "it has times in the format of MariaDB 5.3, which ALTER TABLE … FORCE replaces");
    }
    return switch (layout.type()) {
      case YEAR ->
          (bytes, start, _) ->
              ascii(bytes[start] == 0 ? "0000" : Integer.toString(1900 + (bytes[start] & 0xFF)));
      case DATE ->
          (bytes, start, length) -> {
            int packed = (int) littleEndian(bytes, start, length);
            return date(DATE, packed >> 9, packed >> 5 & 15, packed & 31);
          };
      case DATETIME_V2 -> TimeCells::datetime;
      case TIMESTAMP_V2 ->
          (bytes, start, length) ->
              instant(bigEndian(bytes, start, 4), micros(bytes, start + 4, length - 4), offset);
      case TIME_V2 -> (bytes, start, length) -> time(bytes, start, length, layout.meta());
      // The rest are in tables from before MySQL 5.6.
      case TIMESTAMP ->
          (bytes, start, length) -> instant(littleEndian(bytes, start, length), 0, offset);
      case DATETIME ->
          (bytes, start, length) ->
              ascii(
                  String.format(Locale.ROOT, "%014d", littleEndian(bytes, start, length))
                      .replaceFirst("(....)(..)(..)(..)(..)(..)", "$1-$2-$3 $4:$5:$6"));
      default ->
          (bytes, start, length) -> {
            long digits = littleEndian(bytes, start, length) << 40 >> 40;
            return ascii(
                MySqlText.ofTime(
                    (digits / 10_000 * 3600 + digits / 100 % 100 * 60 + digits % 100) * 1_000_000,
                    0));
          };
    };
  }

  private static byte[] datetime(byte[] bytes, int start, int length) {
    long packed = bigEndian(bytes, start, 5);
    int months = (int) (packed >> 22 & 0x1FFFF);
    int clock = (int) packed;
    return moment(
        months / 13,
        months % 13,
        clock >> 17 & 31,
        (clock >> 12 & 31) * 3600 + (clock >> 6 & 63) * 60 + (clock & 63),
        micros(bytes, start + 5, length - 5));
  }

  private static byte[] instant(long seconds, int micros, ZoneOffset offset) {
    if (seconds == 0 && micros == 0) {
      return DATE_AND_TIME;
    }
    LocalDateTime wall = LocalDateTime.ofEpochSecond(seconds, 0, offset);
    return moment(
        wall.getYear(),
        wall.getMonthValue(),
        wall.getDayOfMonth(),
        wall.toLocalTime().toSecondOfDay(),
        micros);
  }

  /** All its bytes are one number with a bias, so a negative time's fraction is negative too. */
  private static byte[] time(byte[] bytes, int start, int length, int decimals) {
    long signed = bigEndian(bytes, start, length) - (1L << (Byte.SIZE * length - 1));
    int fractionBits = Byte.SIZE * (length - 3);
    long clock = Math.abs(signed) >> fractionBits;
    long fraction = Math.abs(signed) - (clock << fractionBits);
    long micros =
        ((clock >> 12) * 3600 + (clock >> 6 & 63) * 60 + (clock & 63)) * 1_000_000
            + fraction * MICROS_PER_UNIT[length - 3];
    return ascii(MySqlText.ofTime(signed < 0 ? -micros : micros, decimals));
  }

  private static int micros(byte[] bytes, int start, int length) {
    return (int) bigEndian(bytes, start, length) * MICROS_PER_UNIT[length];
  }

  private static byte[] moment(int year, int month, int day, int seconds, int micros) {
    byte[] text = date(micros == 0 ? DATE_AND_TIME : WITH_MICROS, year, month, day);
    put(text, 13, seconds / 3600);
    put(text, 16, seconds / 60 % 60);
    put(text, 19, seconds % 60);
    put(text, WITH_MICROS.length, micros);
    return text;
  }

  private static byte[] date(byte[] zeros, int year, int month, int day) {
    byte[] text = zeros.clone();
    put(text, 4, year);
    put(text, 7, month);
    put(text, 10, day);
    return text;
  }

  /** Writes a number over the zeros that end at that place. */
  private static void put(byte[] text, int end, int number) {
    for (int rest = number, at = end - 1; rest > 0; rest /= 10, at--) {
      text[at] = (byte) ('0' + rest % 10);
    }
  }

  private static long bigEndian(byte[] bytes, int start, int length) {
    return length == 0
        ? 0
        : Long.reverseBytes(littleEndian(bytes, start, length))
            >>> (Long.SIZE - Byte.SIZE * length);
  }
}
