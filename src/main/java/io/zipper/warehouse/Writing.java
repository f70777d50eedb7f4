package io.zipper.warehouse;

/** A reading that may end in one commit. Closing it without one leaves no trace. */
public interface Writing extends Reading {

  /**
   * Commits the change. Readers see all of it or none, and once this returns it survives a crash.
   * If it throws, only {@link Warehouse#find} can tell whether the commit took place.
   */
  void publish(Change change);

  /** Whether other tables of this warehouse can be a source, read by {@link #session}. */
  boolean servesAsSource();
}
