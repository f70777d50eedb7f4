package io.zipper.publish.target;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What a target has of a copy.
 *
 * @param bookmark none if the copy is missing, or not as Zipper left it
 */
public record CopyState(
    boolean hasTable, boolean hasView, boolean hasBookmarks, @Nullable Bookmark bookmark) {
  /** Whether nothing needs to be written for it to hold that. */
  public boolean holds(Bookmark wanted) {
    return hasTable ? hasView && wanted.equals(bookmark) : wanted.equals(Bookmark.EMPTY);
  }

  /** Whether a shipment that was made for the other state suits this one. */
  boolean isLike(CopyState other) {
    return hasTable == other.hasTable && Objects.equals(bookmark, other.bookmark);
  }
}
