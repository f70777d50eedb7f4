package io.zipper.table;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * How far a table has followed its source. It is committed with the rows that it covers.
 *
 * @param serial new with each position, so that two readers can never both go on from one
 * @param logs by connection
 * @param unread the first date whose end has not been read
 * @param latest no further change takes effect before this date
 * @param gap why the log cannot be read on from here, so that a new snapshot must be taken
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record FollowState(
    long serial,
    Map<String, Log> logs,
    BusinessDate unread,
    BusinessDate latest,
    @Nullable Unlogged unlogged,
    @Nullable String gap) {

  /**
   * The table's place in one log.
   *
   * @param reader the name by which the source knows Zipper, and so that of a slot
   * @param position the rows hold every change up to here
   * @param snapshotEnd they may hold some up to here too, so no commit may end before it
   */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  public record Log(
      String reader,
      LogPosition position,
      @Nullable LogPosition snapshotEnd,
      List<LoggedTable> tables) {
    /** Whether the source now has other tables than those whose changes were read. */
    public boolean misses(List<LoggedTable> now) {
      Function<List<LoggedTable>, Map<SourceName, String>> identities =
          some -> some.stream().collect(toMap(LoggedTable::name, LoggedTable::identity));
      return !identities.apply(now).equals(identities.apply(tables));
    }

    /**
     * With the shards that are new, and without those that are gone. The columns of a new one may
     * have changed since this position.
     */
    public Log withShards(List<LoggedTable> now) {
      return new Log(
          reader,
          position,
          snapshotEnd,
          now.stream()
              .map(shard ->
                  tables.stream()
                      .filter(known -> known.name().equals(shard.name()))
                      .findFirst()
                      .orElseGet(shard::outdated))
              .toList());
    }

    public Log at(LogPosition next, List<LoggedTable> nowTables) {
      return new Log(reader, next, null, nowTables);
    }
  }

  /** The state after a snapshot on that date. */
  public static FollowState starting(Map<String, Log> logs, BusinessDate date) {
    return new FollowState(newSerial(), logs, date, date, null, null);
  }

  private static long newSerial() {
    return ThreadLocalRandom.current().nextLong();
  }

  public Log log(String connection) {
    return requireNonNull(logs.get(connection));
  }

  public FollowState at(Map<String, Log> next) {
    return new FollowState(newSerial(), next, unread, latest, unlogged, gap);
  }

  /** The same state, with each log changed by its connection's name. */
  public FollowState with(BiFunction<String, Log, Log> change) {
    Map<String, Log> next = new HashMap<>(logs);
    next.replaceAll(change);
    return new FollowState(serial, next, unread, latest, unlogged, gap);
  }

  public FollowState reaching(BusinessDate date) {
    return new FollowState(serial, logs, unread, latest.max(date), unlogged, gap);
  }

  /** Once every date before this one has been read to its end. */
  FollowState readUpTo(BusinessDate date) {
    return new FollowState(serial, logs, date, latest.max(date), unlogged, gap);
  }

  public FollowState lacking(Unlogged.Cause cause, BusinessDate date) {
    return lacking(Unlogged.of(cause, date.max(latest)).and(unlogged));
  }

  public FollowState lacking(@Nullable Unlogged next) {
    return new FollowState(serial, logs, unread, latest, next, gap);
  }

  public FollowState broken(String why) {
    return new FollowState(serial, logs, unread, latest, unlogged, why);
  }

  /**
   * A revert of the present takes the snapshot or its changes away, and one of the past only some
   * keys' rows.
   */
  public FollowState afterRevert(BusinessDate date, BusinessDate today) {
    return date.isBefore(latest)
        ? lacking(Unlogged.Cause.REWRITTEN, today)
        : broken("its newest date was reverted");
  }
}
