package io.zipper.source.log.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.shyiko.mysql.binlog.event.EventData;
import com.github.shyiko.mysql.binlog.event.deserialization.EventDataDeserializer;
import com.github.shyiko.mysql.binlog.io.ByteArrayInputStream;
import io.zipper.table.SourceName;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.zip.InflaterInputStream;

/** One event of a binlog, with its header and without its checksum. */
final class BinlogEvent {
  static final int HEADER_BYTES = 19;
  private static final int TABLE_ID_BYTES = 6;

  private final byte[] bytes;
  private final int code;

  /** What Zipper tells apart. The connector's own list lacks MariaDB's compressed events. */
  enum Type {
    STATEMENT,
    ROTATE,
    FORMAT,
    COMMIT,
    TABLE_MAP,
    INSERT,
    UPDATE,
    DELETE,
    INCIDENT,
    HEARTBEAT,
    GTID,
    ANONYMOUS_GTID,
    TAGGED_GTID,
    MARIADB_GTID,
    XA_PREPARE,
    PACKED_TRANSACTION,
    OTHER
  }

  /** A statement, and the database that its names are in by default. */
  record Query(String database, String sql) {}

  BinlogEvent(byte[] bytes) {
    this.bytes = bytes;
    this.code = bytes[4] & 0xFF;
  }

  /**
   * Reads the next event, which ends with a checksum of that length unless it describes the format.
   */
  static BinlogEvent read(ByteArrayInputStream in, int checksumBytes) throws IOException {
    BinlogEvent header = new BinlogEvent(in.read(HEADER_BYTES));
    int unread = header.type() == Type.FORMAT ? 0 : checksumBytes;
    byte[] bytes = Arrays.copyOf(header.bytes, Math.toIntExact(header.number(9, 4)) - unread);
    in.fill(bytes, HEADER_BYTES, bytes.length - HEADER_BYTES);
    in.read(unread);
    return new BinlogEvent(bytes);
  }

  byte[] bytes() {
    return bytes;
  }

  Type type() {
    return switch (code) {
      case 2, 18, 165 -> Type.STATEMENT;
      case 4 -> Type.ROTATE;
      case 15 -> Type.FORMAT;
      case 16 -> Type.COMMIT;
      case 19 -> Type.TABLE_MAP;
      case 23, 30, 166, 169 -> Type.INSERT;
      case 24, 31, 39, 167, 170 -> Type.UPDATE;
      case 25, 32, 168, 171 -> Type.DELETE;
      case 26 -> Type.INCIDENT;
      case 27, 41 -> Type.HEARTBEAT;
      case 33 -> Type.GTID;
      case 34 -> Type.ANONYMOUS_GTID;
      case 38 -> Type.XA_PREPARE;
      case 40 -> Type.PACKED_TRANSACTION;
      case 42 -> Type.TAGGED_GTID;
      case 162 -> Type.MARIADB_GTID;
      default -> Type.OTHER;
    };
  }

  /** When its statement began. */
  long seconds() {
    return number(0, 4);
  }

  long serverId() {
    return number(5, 4);
  }

  /** The low half of the offset at which it ends; zero if it is in no file. */
  long end() {
    return number(13, 4);
  }

  /** Of a description of the format: how long the checksums after it are. */
  int checksumBytes() {
    return bytes[bytes.length - 5] == 1 ? 4 : 0;
  }

  long tableId() {
    return number(HEADER_BYTES, TABLE_ID_BYTES);
  }

  /** Of a table map. */
  SourceName table() {
    int database = HEADER_BYTES + TABLE_ID_BYTES + 2;
    int table = database + (bytes[database] & 0xFF) + 2;
    return new SourceName(
        text(database + 1, bytes[database] & 0xFF), text(table + 1, bytes[table] & 0xFF));
  }

  /** Of rows: they have only the changed parts of JSON values. */
  boolean hasPartialValues() {
    return code == 39;
  }

  /** Of rows: where their number of columns stands. */
  int rowsHeaderEnd() {
    int flagsEnd = HEADER_BYTES + TABLE_ID_BYTES + 2;
    boolean hasExtra = (code >= 30 && code <= 39) || code >= 169;
    return flagsEnd + (hasExtra ? (int) number(flagsEnd, 2) : 0);
  }

  Query query() {
    int databaseLength = bytes[HEADER_BYTES + 8] & 0xFF;
    // That of a LOAD DATA says more of its file.
    int database = HEADER_BYTES + (code == 18 ? 26 : 13) + (int) number(HEADER_BYTES + 11, 2);
    return new Query(
        text(database, databaseLength),
        UTF_8.decode(rest(database + databaseLength + 1)).toString());
  }

  /** The bytes from there on, unpacked if this is one of MariaDB's compressed events. */
  ByteBuffer rest(int start) {
    if (code < 165) {
      return ByteBuffer.wrap(bytes, start, bytes.length - start);
    }
    int packed = start + 1 + (bytes[start] & 0x07);
    try (InputStream in =
        new InflaterInputStream(
            new java.io.ByteArrayInputStream(bytes, packed, bytes.length - packed))) {
      return ByteBuffer.wrap(in.readAllBytes());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  ByteArrayInputStream from(int start) {
    return new ByteArrayInputStream(
        new java.io.ByteArrayInputStream(bytes, start, bytes.length - start));
  }

  /** Its body as the connector reads it. */
  <T extends EventData> T body(EventDataDeserializer<T> reader) {
    try {
      return reader.deserialize(from(HEADER_BYTES));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private String text(int start, int length) {
    return new String(bytes, start, length, UTF_8);
  }

  private long number(int start, int length) {
    return littleEndian(bytes, start, length);
  }

  static long littleEndian(byte[] bytes, int start, int length) {
    long number = 0;
    for (int i = length - 1; i >= 0; i--) {
      number = number << Byte.SIZE | (bytes[start + i] & 0xFF);
    }
    return number;
  }
}
