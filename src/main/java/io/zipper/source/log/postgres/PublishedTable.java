package io.zipper.source.log.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import io.zipper.source.SourceType;
import io.zipper.source.log.LogGap;
import io.zipper.source.log.RowSink;
import io.zipper.source.log.Subscription;
import io.zipper.table.LoggedTable;
import io.zipper.table.LoggedTable.LoggedColumn;
import io.zipper.table.SourceName;
import io.zipper.table.Unlogged;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.postgresql.util.PGbytea;

/** A table as pgoutput describes it before its rows. It reads those rows. */
final class PublishedTable {
  private static final int KIND_AND_TABLE_BYTES = 5;
  private static final Pattern UTC_TIME =
      Pattern.compile("(\\d{4}-\\d\\d-\\d\\d) (\\d\\d:\\d\\d:\\d\\d)(\\.\\d+)?\\+00");

  private final PostgresCatalog catalog;
  private final long oid;
  private final SourceName name;
  private final List<Attribute> attributes = new ArrayList<>();

  /** The subscriptions that have these columns, each with how its cells are respelled. */
  private final Map<Subscription, List<UnaryOperator<byte[]>>> conformed = new HashMap<>();

  private record Attribute(boolean identifies, String name, long type, int modifier) {}

  PublishedTable(ByteBuffer message, PostgresCatalog catalog) {
    this.catalog = catalog;
    this.oid = Integer.toUnsignedLong(message.getInt());
    this.name = new SourceName(text(message), text(message));
    message.get();
    for (int count = message.getShort(); count > 0; count--) {
      attributes.add(
          new Attribute(
              message.get() == 1,
              text(message),
              Integer.toUnsignedLong(message.getInt()),
              message.getInt()));
    }
  }

  private static String text(ByteBuffer message) {
    int start = message.position();
    int length = 0;
    while (message.get() != 0) {
      length++;
    }
    return UTF_8.decode(message.slice(start, length)).toString();
  }

  SourceName name() {
    return name;
  }

  /** Its rows go to those who follow its present name, and it may get its old one back. */
  void noteIfRenamed(Subscription subscription) {
    if (subscription.tables().stream()
        .anyMatch(table -> isSameAs(table) && !table.name().equals(name))) {
      subscription.lacks(Unlogged.Cause.SWAPPED);
    }
  }

  private boolean isSameAs(LoggedTable table) {
    return table.identity().startsWith(oid + "/");
  }

  void deliver(ByteBuffer message, Subscription subscription) {
    List<UnaryOperator<byte[]>> spellings = conformed.computeIfAbsent(subscription, this::conform);
    RowSink sink = subscription.rows(name);
    byte change = message.get();
    message.position(KIND_AND_TABLE_BYTES);
    byte[] @Nullable [] before = null;
    if (message.get() != 'N') {
      before = row(message, spellings, sink);
      if (change == 'D') {
        sink.delete(before);
        return;
      }
      message.get();
    }
    byte[] @Nullable [] row = row(message, spellings, sink);
    if (change == 'I') {
      sink.insert(row);
    } else {
      sink.update(before, row);
    }
  }

  private static byte[] @Nullable [] row(
      ByteBuffer message, List<UnaryOperator<byte[]>> spellings, RowSink sink) {
    byte[] @Nullable [] row = new byte[message.getShort()][];
    for (int i = 0; i < row.length; i++) {
      byte kind = message.get();
      if (kind == 'u') {
        row[i] = RowSink.UNCHANGED;
      } else if (kind == 't') {
        byte[] text = new byte[message.getInt()];
        message.get(text);
        row[i] = sink.needs(i) ? spellings.get(i).apply(text) : null;
      }
    }
    return row;
  }

  /** This is where DDL first shows in the log. */
  private List<UnaryOperator<byte[]>> conform(Subscription subscription) {
    LoggedTable known = subscription.table(name).orElseThrow();
    if (!isSameAs(known)) {
      throw new LogGap("another table has taken its name");
    }
    if (!columnsOf(
            known.columns().stream().collect(toMap(LoggedColumn::name, LoggedColumn::number)))
        .equals(known.columns())) {
      Map<String, Integer> numbers = new HashMap<>(catalog.columnNumbers(oid));
      known.columns().forEach(column -> numbers.put(column.name(), column.number()));
      LoggedTable next = known.with(columnsOf(numbers));
      subscription.alter(next, known.renamesIn(next));
    }
    RowSink sink = subscription.rows(name);
    if (IntStream.range(0, attributes.size())
        .anyMatch(i -> sink.isKey(i) && !attributes.get(i).identifies())) {
      throw new LogGap("its replica identity no longer holds its key");
    }
    return columnsOf(Map.of()).stream()
        .map(column -> spelling(SourceType.parse(column.type()), sink.offset()))
        .toList();
  }

  private List<LoggedColumn> columnsOf(Map<String, Integer> numbers) {
    return attributes.stream()
        .map(one ->
            catalog.column(
                one.name(), one.type(), one.modifier(), numbers.getOrDefault(one.name(), 0)))
        .toList();
  }

  private static UnaryOperator<byte[]> spelling(SourceType type, ZoneOffset offset) {
    if (type.is("bytea")) {
      return PublishedTable::bytes;
    }
    return type.is("tstzrange", "tstzmultirange", "_timestamptz", "_tstzrange")
        ? text -> atOffset(text, offset)
        : UnaryOperator.identity();
  }

  private static byte[] bytes(byte[] text) {
    try {
      return PGbytea.toBytes(text);
    } catch (SQLException _) {
      throw new LogGap("a bytea value could not be read");
    }
  }

  /**
   * These stay text, which a pull has at the table's offset. One stream serves tables of all zones.
   */
  private static byte[] atOffset(byte[] text, ZoneOffset offset) {
    String shown = offset.getId().replace("Z", "+00").replaceFirst(":00$", "");
    return UTC_TIME
        .matcher(new String(text, UTF_8))
        .replaceAll(time ->
            DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss")
                    .format(
                        LocalDateTime.parse(time.group(1) + "T" + time.group(2))
                            .plusSeconds(offset.getTotalSeconds()))
                + requireNonNullElse(time.group(3), "")
                + shown)
        .getBytes(UTF_8);
  }
}
