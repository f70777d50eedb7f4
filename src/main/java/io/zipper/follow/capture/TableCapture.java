package io.zipper.follow.capture;

import io.zipper.local.Scratch;
import io.zipper.problem.Problem;
import io.zipper.source.log.LogGap;
import io.zipper.table.FollowState;
import io.zipper.table.LoggedTable;
import io.zipper.table.SourceDdl;
import io.zipper.table.Table;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One table's part in a {@link Capture}. It is used only under that capture's lock. */
final class TableCapture {
  private final Supplier<Scratch> scratches;
  private final ZoneOffset offset;
  private final AtomicLong count;
  private final Map<String, LogSubscription> subscriptions = new HashMap<>();

  /** Under the definition that the DDL read so far has left. */
  private Table table;

  private @Nullable Changes changes;
  private @Nullable Moment moment;
  private @Nullable Instant transaction;
  private @Nullable Problem refusal;
  private boolean hasEnded;

  /** It adds its rows to a count. */
  TableCapture(Table table, Instant now, Supplier<Scratch> scratches, AtomicLong count) {
    this.count = count;
    this.table = table;
    this.offset = table.definition().zone().getRules().getOffset(now);
    this.scratches = scratches;
  }

  Table table() {
    return table;
  }

  void add(String connection, LogSubscription subscription) {
    subscriptions.put(connection, subscription);
  }

  /**
   * Where the changes of a transaction go. Each has a time of its own, which tells it by identity.
   */
  @SuppressWarnings("ReferenceEquality")
  Changes changesOf(Instant committed) {
    if (changes != null && committed == transaction) {
      return changes;
    }
    transaction = committed;
    if (moment == null || committed.toEpochMilli() > moment.millis()) {
      moment = new Moment(committed.toEpochMilli(), table.timeline(), moment);
    }
    if (changes == null) {
      changes = new Changes(SourceDdl.Redefined.in(table), offset, moment, scratches.get(), count);
    }
    changes.begin(moment);
    return changes;
  }

  void alter(
      Instant committed, LoggedTable before, LoggedTable after, Map<String, String> renames) {
    table = SourceDdl.follow(table, before.columnNames(), after.columnNames(), renames);
    changesOf(committed).redefine(SourceDdl.Redefined.in(table));
  }

  void breakOff(Instant committed, LogGap gap) {
    changesOf(committed).breakOff(gap.reason());
    hasEnded = true;
  }

  /** What has gathered is given up, and read again once the cause is mended. */
  void refuse(Problem problem) {
    discard();
    refusal = problem;
    hasEnded = true;
  }

  boolean hasEnded() {
    return hasEnded;
  }

  /** Whether the logs have been read as far as the table's snapshot may reach. */
  boolean canCommit() {
    return hasEnded || subscriptions.values().stream().allMatch(LogSubscription::isPastSnapshot);
  }

  boolean isIdle() {
    return changes == null && canCommit();
  }

  Capture.Gathered take() {
    Map<String, FollowState.Log> logs = new HashMap<>();
    subscriptions.forEach(
        (connection, subscription) -> logs.put(connection, subscription.reached()));
    Capture.Gathered gathered = new Capture.Gathered(table.name(), changes, logs, refusal);
    changes = null;
    return gathered;
  }

  void discard() {
    if (changes != null) {
      changes.close();
      changes = null;
    }
  }
}
