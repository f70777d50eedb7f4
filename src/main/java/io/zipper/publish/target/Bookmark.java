package io.zipper.publish.target;

/**
 * What a copy holds. It is kept in the target, and committed together with the rows.
 *
 * @param changeSet the id of the last one that it has applied
 */
public record Bookmark(long changeSet, CopyShape shape) {
  /** That of a copy with no rows, or of none at all. */
  public static final Bookmark EMPTY = new Bookmark(0, CopyShape.NONE);
}
