package io.zipper.local;

import io.zipper.problem.Limits;
import java.util.function.LongPredicate;

/**
 * DuckDB's memory limit, which stands above the configured one while some work needs that.
 *
 * <p>DuckDB counts a whole vector for each column in each operator of a plan, however few the rows,
 * and leaves most of it untouched. So a wide table is given room for that. And a commit that runs
 * out of memory can leave the database unsound, so each has a reserve.
 */
final class MemoryLimit {
  private static final long BYTES_A_COLUMN =
      (3L << 19) * Runtime.getRuntime().availableProcessors();
  private static final long LEAST_RESERVE = 256 << 20;

  private final long configured;
  private final LongPredicate setting;
  private long columns;
  private int widest;
  private int commits;
  private long applied;

  /** The setting says whether it took. A lower one does not while that much is in use. */
  MemoryLimit(long configured, LongPredicate setting) {
    this.configured = configured;
    this.setting = setting;
  }

  /**
   * What the database is opened with, since replaying its log is a commit of tables of any width.
   */
  long forRecovery() {
    return configured + Limits.COLUMNS * BYTES_A_COLUMN;
  }

  /** Notes that a piece of work, which had the first number of columns, now has the second. */
  synchronized void resize(int before, int after) {
    columns += after - before;
    widest = Math.max(widest, after);
    apply();
  }

  /** Adds or takes away a piece of work that needs the reserve. */
  synchronized void reserve(int change) {
    commits += change;
    apply();
  }

  synchronized void reopened() {
    applied = 0;
    apply();
  }

  private void apply() {
    long limit = Math.max(configured, configured / 2 + columns * BYTES_A_COLUMN);
    if (commits > 0) {
      // A commit may bring on a checkpoint, which writes every table.
      limit += Math.max(LEAST_RESERVE, configured / 8) + widest * BYTES_A_COLUMN / 2;
    }
    if (limit != applied && setting.test(limit)) {
      applied = limit;
    }
  }
}
