package io.zipper.source.log;

import static java.util.Objects.requireNonNull;

/**
 * The log has changes of a table that cannot be read for certain, so only a new snapshot can go on.
 */
public final class LogGap extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** The reason follows "since" in a warning, and must quote no value. */
  public LogGap(String reason) {
    super(reason);
  }

  public String reason() {
    return requireNonNull(getMessage());
  }
}
