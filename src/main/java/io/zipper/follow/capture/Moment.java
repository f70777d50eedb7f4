package io.zipper.follow.capture;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.zipper.local.Spool;
import io.zipper.sql.Dialect;
import io.zipper.table.BusinessDate;
import io.zipper.table.Timeline;
import java.time.Instant;
import java.time.LocalDateTime;
import org.jspecify.annotations.Nullable;

/** When a transaction was committed, in each of the forms that its rows have. */
final class Moment {
  private final long millis;
  private final BusinessDate date;
  private final LocalDateTime wall;
  private final byte[] dateText;
  private final byte[] wallText;

  /**
   * The one before it mostly has its date, and spelling that is a part of each transaction's cost.
   */
  Moment(long millis, Timeline timeline, @Nullable Moment before) {
    Instant time = Instant.ofEpochMilli(millis);
    this.millis = millis;
    this.date = timeline.dateOf(time);
    this.wall = LocalDateTime.ofInstant(time, timeline.zone());
    this.dateText =
        before != null && before.date.equals(date) ? before.dateText : spell(date.stored());
    this.wallText = spell(wall);
  }

  private static byte[] spell(LocalDateTime time) {
    return Dialect.WALL_TIME.format(time).getBytes(UTF_8);
  }

  long millis() {
    return millis;
  }

  BusinessDate date() {
    return date;
  }

  LocalDateTime wall() {
    return wall;
  }

  void addTo(Spool spool) {
    spool.add(dateText);
    spool.add(wallText);
  }
}
