package io.zipper.table;

import java.util.concurrent.ThreadLocalRandom;

/**
 * The change sets that a table keeps, by their ids. Ids rise by random steps. So a copy that was
 * made from another table of that name, or from commits that a restore has undone, has an id that
 * this table does not know.
 *
 * @param after those up to this one are dropped
 * @param lastErasure the last one that names an erased key
 */
public record Backlog(long after, long last, long lastErasure) {
  private static final long LONGEST_STEP = 1L << 30;

  /** A backlog from which no copy so far can go on. */
  public static Backlog fresh() {
    long id = ThreadLocalRandom.current().nextLong(1, LONGEST_STEP * LONGEST_STEP);
    return new Backlog(id, id, 0);
  }

  /** With one more change set. */
  public Backlog extended(boolean erases) {
    long id = last + ThreadLocalRandom.current().nextLong(1, LONGEST_STEP);
    return new Backlog(after, id, erases ? id : lastErasure);
  }

  public Backlog droppingThrough(long id) {
    return new Backlog(id, last, lastErasure);
  }

  /** Whether a change set that is kept could have that id. */
  public boolean spans(long id) {
    return after < id && id <= last;
  }

  public boolean namesErasedKey() {
    return spans(lastErasure);
  }
}
