package io.zipper.support;

import static io.zipper.support.Rows.row;

import io.zipper.source.file.JsonFile;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;

/** A source's log of changes, from which a sender delivers events late, twice and out of order. */
public final class SourceLog {

  private final List<Event> events = new ArrayList<>();

  /** A null row is a key that is not there. */
  public record Event(
      int position,
      LocalDateTime time,
      int key,
      Map<String, Object> before,
      Map<String, Object> after) {

    String date() {
      return time.toLocalDate().toString();
    }

    /** As Debezium sends it, for a table of the database {@code shop}. */
    String message(String table, UnaryOperator<Map<String, Object>> asSent) {
      return JsonFile.MAPPER.writeValueAsString(
          row(
              "op", after == null ? "d" : before == null ? "c" : "u",
              "before", before == null ? null : asSent.apply(before),
              "after", after == null ? null : asSent.apply(after),
              "source",
                  row(
                      "db",
                      "shop",
                      "table",
                      table,
                      "ts_ms",
                      time.toInstant(ZoneOffset.UTC).toEpochMilli(),
                      "server_id",
                      1,
                      "file",
                      "bin.000001",
                      "pos",
                      100 * position,
                      "row",
                      0)));
    }
  }

  /** Six changes on each of that many dates from the first of March 2024. */
  SourceLog(Random random, int dates, int keys, IntFunction<Map<String, Object>> anyRow) {
    Map<Integer, Map<String, Object>> state = new HashMap<>();
    for (int position = 1; position <= 6 * dates; position++) {
      int key = random.nextInt(keys);
      Map<String, Object> after =
          state.get(key) != null && random.nextInt(4) == 0 ? null : anyRow.apply(key);
      LocalDateTime time = LocalDate.parse(Rows.D1).atStartOfDay().plusHours(4L * position - 1);
      events.add(new Event(position, time, key, state.put(key, after), after));
    }
  }

  /** A few events of a date and the next, in any order and perhaps more than once. */
  List<Event> someOf(String date, Random random) {
    List<Event> near =
        events.stream()
            .filter(event -> event.date().compareTo(date) >= 0)
            .limit(random.nextBoolean() ? 6 : 12)
            .toList();
    return near.isEmpty()
        ? near
        : random.ints(1 + random.nextInt(6), 0, near.size()).mapToObj(near::get).toList();
  }
}
