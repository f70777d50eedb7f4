package io.zipper.source.log.mysql;

import static java.util.Objects.requireNonNull;

import com.github.shyiko.mysql.binlog.event.deserialization.ColumnType;
import io.zipper.source.log.LogGap;

/**
 * How a column's cells lie in a row event, as the table map says.
 *
 * @param meta what more the map says of the type, such as its number of decimals
 * @param size the bytes of each cell, or the most that a CHAR can have
 * @param lengthBytes the bytes before each cell that give its size; zero if all have the same
 */
record CellLayout(ColumnType type, int meta, int size, int lengthBytes) {
  private static final int[] BYTES_FOR_DIGITS = {0, 1, 1, 2, 2, 3, 3, 4, 4};

  static CellLayout of(byte code, int meta) {
    ColumnType type = ColumnType.byCode(code & 0xFF);
    int fraction = (meta + 1) / 2;
    return switch (type) {
      case TINY, YEAR -> fixed(type, meta, 1);
      case SHORT -> fixed(type, meta, 2);
      case INT24, DATE, TIME -> fixed(type, meta, 3);
      case LONG, FLOAT, TIMESTAMP -> fixed(type, meta, 4);
      case LONGLONG, DOUBLE, DATETIME -> fixed(type, meta, 8);
      case TIME_V2 -> fixed(type, meta, 3 + fraction);
      case TIMESTAMP_V2 -> fixed(type, meta, 4 + fraction);
      case DATETIME_V2 -> fixed(type, meta, 5 + fraction);
      case BIT -> fixed(type, meta, (meta >> 8) + ((meta & 0xFF) == 0 ? 0 : 1));
      case NEWDECIMAL ->
          fixed(type, meta, bytesFor((meta & 0xFF) - (meta >> 8)) + bytesFor(meta >> 8));
      case VARCHAR -> new CellLayout(type, meta, meta, meta > 255 ? 2 : 1);
      case BLOB, JSON, GEOMETRY, VECTOR -> new CellLayout(type, meta, 0, meta);
      case STRING -> ofString(meta);
      case null, default ->
          throw new LogGap("it has a column of the unknown type " + (code & 0xFF));
    };
  }

  private static CellLayout fixed(ColumnType type, int meta, int size) {
    return new CellLayout(type, meta, size, 0);
  }

  private static int bytesFor(int digits) {
    return digits / 9 * 4 + BYTES_FOR_DIGITS[digits % 9];
  }

  /** The high byte is the real type, two of whose bits extend the length. */
  private static CellLayout ofString(int meta) {
    ColumnType real = requireNonNull(ColumnType.byCode(meta >> 8 | 0x30));
    int size = (meta & 0xFF) | (~meta >> 4 & 0x300);
    return new CellLayout(real, meta, size, real != ColumnType.STRING ? 0 : size > 255 ? 2 : 1);
  }
}
