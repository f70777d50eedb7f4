package io.zipper.progress;

import com.fasterxml.jackson.annotation.JsonValue;
import io.zipper.sql.Cancellation;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CopyOnWriteArrayList;

/** Written by the thread that does a run's work, and read by those that report on it. */
public final class Progress {
  private final Cancellation cancellation = new Cancellation();
  private final List<String> warnings = new CopyOnWriteArrayList<>();
  private volatile Phase phase = Phase.WAITING;
  private volatile long rows;

  /** The steps of a load, in order. */
  public enum Phase {
    WAITING,
    READING,
    CHECKING,
    COMPARING,
    COMMITTING;

    @JsonValue
    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  public Cancellation cancellation() {
    return cancellation;
  }

  public void enter(Phase next) {
    cancellation.check();
    phase = next;
  }

  /** Notes how many rows have been read. It is cheap enough to call for each. */
  public void rowsRead(long count) {
    if ((count & 1023) == 0 || phase != Phase.READING) {
      rows = count;
      cancellation.check();
    }
  }

  public void warn(String warning) {
    if (!warnings.contains(warning)) {
      warnings.add(warning);
    }
  }

  public Phase phase() {
    return phase;
  }

  public long rows() {
    return rows;
  }

  public List<String> warnings() {
    return List.copyOf(warnings);
  }
}
