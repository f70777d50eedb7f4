package io.zipper.source.log.mysql;

import static io.zipper.source.log.mysql.BinlogEvent.littleEndian;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.github.shyiko.mysql.binlog.event.deserialization.AbstractRowsEventDataDeserializer;
import com.github.shyiko.mysql.binlog.event.deserialization.ColumnType;
import io.zipper.source.SourceType;
import io.zipper.source.log.LogGap;
import io.zipper.table.LoggedTable.LoggedColumn;
import java.nio.ByteBuffer;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns a cell of the binlog into what the server would send for it to a pull. */
interface CellText {
  CellText AS_IS = (bytes, start, length) -> Arrays.copyOfRange(bytes, start, start + length);

  byte @Nullable [] of(byte[] bytes, int start, int length);

  static boolean knows(LoggedColumn column) {
    return !loggedAs(SourceType.parse(column.type())).isEmpty()
        && (column.charset().isEmpty() || Charsets.knows(column.charset()));
  }

  /** Whether the table map agrees with what is known of the column. */
  static boolean fits(LoggedColumn column, CellLayout layout) {
    SourceType type = SourceType.parse(column.type());
    return knows(column)
        && loggedAs(type).contains(layout.type())
        && (layout.type() != ColumnType.NEWDECIMAL || layout.meta() >> 8 == type.size(1));
  }

  private static Set<ColumnType> loggedAs(SourceType type) {
    return switch (type.base()) {
      case "tinyint" -> Set.of(ColumnType.TINY);
      case "smallint" -> Set.of(ColumnType.SHORT);
      case "mediumint" -> Set.of(ColumnType.INT24);
      case "int" -> Set.of(ColumnType.LONG);
      case "bigint" -> Set.of(ColumnType.LONGLONG);
      case "decimal" -> Set.of(ColumnType.NEWDECIMAL);
      case "float" -> Set.of(ColumnType.FLOAT);
      case "double" -> Set.of(ColumnType.DOUBLE);
      case "bit" -> Set.of(ColumnType.BIT);
      case "year" -> Set.of(ColumnType.YEAR);
      case "date" -> Set.of(ColumnType.DATE);
      case "time" -> Set.of(ColumnType.TIME_V2, ColumnType.TIME);
      case "datetime" -> Set.of(ColumnType.DATETIME_V2, ColumnType.DATETIME);
      case "timestamp" -> Set.of(ColumnType.TIMESTAMP_V2, ColumnType.TIMESTAMP);
      case "enum" -> Set.of(ColumnType.ENUM);
      case "set" -> Set.of(ColumnType.SET);
      case "char", "binary", "uuid", "inet4", "inet6" -> Set.of(ColumnType.STRING);
      case "varchar", "varbinary" -> Set.of(ColumnType.VARCHAR);
      case "json" -> Set.of(ColumnType.JSON, ColumnType.BLOB);
      case "vector" -> Set.of(ColumnType.VECTOR, ColumnType.VARCHAR);
      case String other when other.matches("(tiny|medium|long)?(text|blob)") ->
          Set.of(ColumnType.BLOB);
      default ->
          type.columnType().equals(io.zipper.table.ColumnType.BINARY)
              ? Set.of(ColumnType.GEOMETRY)
              : Set.of();
    };
  }

  /** For a column that {@link #fits}. A TIMESTAMP is spelled at the offset. */
  static CellText of(LoggedColumn column, CellLayout layout, ZoneOffset offset, boolean isMySql5) {
    SourceType type = SourceType.parse(column.type());
    return switch (layout.type()) {
      case TINY, SHORT, INT24, LONG, LONGLONG ->
          type.unsigned() ? CellText::unsigned : CellText::signed;
      case NEWDECIMAL ->
          (bytes, start, length) ->
              ascii(
                  AbstractRowsEventDataDeserializer.asBigDecimal(
                          layout.meta() & 0xFF,
                          layout.meta() >> 8,
                          Arrays.copyOfRange(bytes, start, start + length))
                      .toPlainString());
      case FLOAT ->
          (bytes, start, length) ->
              ascii(Float.toString(Float.intBitsToFloat((int) littleEndian(bytes, start, length))));
      case DOUBLE ->
          (bytes, start, length) ->
              ascii(Double.toString(Double.longBitsToDouble(littleEndian(bytes, start, length))));
      case YEAR, DATE, TIME, TIME_V2, DATETIME, DATETIME_V2, TIMESTAMP, TIMESTAMP_V2 ->
          TimeCells.of(type, layout, offset);
      case ENUM -> ofEnum(type.labels());
      case SET -> ofSet(type.labels());
      case JSON -> (bytes, start, length) -> JsonCells.text(bytes, start, length, isMySql5);
      case STRING ->
          column.charset().isEmpty()
              ? ofFixedBytes(type, layout.size())
              : Charsets.toUtf8(column.charset());
      default -> column.charset().isEmpty() ? AS_IS : Charsets.toUtf8(column.charset());
    };
  }

  static byte[] ascii(String text) {
    return text.getBytes(US_ASCII);
  }

  private static byte[] unsigned(byte[] bytes, int start, int length) {
    return ascii(Long.toUnsignedString(littleEndian(bytes, start, length)));
  }

  private static byte[] signed(byte[] bytes, int start, int length) {
    int unused = Long.SIZE - Byte.SIZE * length;
    return ascii(Long.toString(littleEndian(bytes, start, length) << unused >> unused));
  }

  private static CellText ofEnum(List<String> labels) {
    // Zero stands for a value that was not among the labels.
    byte[][] texts =
        Stream.concat(Stream.of(""), labels.stream())
            .map(label -> label.getBytes(UTF_8))
            .toArray(byte[][]::new);
    return (bytes, start, length) -> texts[known((int) littleEndian(bytes, start, length), labels)];
  }

  private static CellText ofSet(List<String> labels) {
    return (bytes, start, length) -> {
      long members = littleEndian(bytes, start, length);
      return IntStream.range(0, known(Long.SIZE - Long.numberOfLeadingZeros(members), labels))
          .filter(i -> (members >>> i & 1) != 0)
          .mapToObj(labels::get)
          .collect(joining(","))
          .getBytes(UTF_8);
    };
  }

  private static int known(int number, List<String> labels) {
    if (number > labels.size()) {
      throw new LogGap("an ENUM or SET gained a member by DDL that was not logged");
    }
    return number;
  }

  /** The log leaves out the zeros at the end. */
  private static CellText ofFixedBytes(SourceType type, int size) {
    return (bytes, start, length) -> {
      byte[] value = new byte[size];
      System.arraycopy(bytes, start, value, 0, length);
      return switch (type.base()) {
        case "uuid" ->
            ascii(
                new UUID(
                        ByteBuffer.wrap(value).getLong(0),
                        ByteBuffer.wrap(value).getLong(Long.BYTES))
                    .toString());
        case "inet4" -> ascii(dotted(value, 0));
        case "inet6" -> ascii(inet6(value));
        default -> value;
      };
    };
  }

  private static String dotted(byte[] address, int start) {
    return IntStream.range(start, start + 4)
        .mapToObj(i -> Integer.toString(address[i] & 0xFF))
        .collect(joining("."));
  }

  /** MariaDB shortens the first longest run of zeros, even of one. */
  private static String inet6(byte[] address) {
    String groups =
        IntStream.range(0, 8)
            .mapToObj(i -> Integer.toHexString(ByteBuffer.wrap(address).getChar(2 * i)))
            .collect(joining(":", ":", ":"));
    if (groups.matches(":(0:){5}(ffff:.*|0:[^0].*)")) {
      return (address[10] == 0 ? "::" : "::ffff:") + dotted(address, 12);
    }
    String zeros =
        Pattern.compile(":(0:)+")
            .matcher(groups)
            .results()
            .map(run -> run.group())
            .reduce("::", (longest, run) -> run.length() > longest.length() ? run : longest);
    return groups.replaceFirst(zeros, "::").replaceAll("^:(?!:)|(?<!:):$", "");
  }
}
