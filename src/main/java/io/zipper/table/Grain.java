package io.zipper.table;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.time.temporal.ChronoUnit;
import java.util.Locale;

/** How long one date of a table lasts. */
public enum Grain {
  @JsonProperty("day")
  DAY(ChronoUnit.DAYS),
  @JsonProperty("hour")
  HOUR(ChronoUnit.HOURS),
  @JsonProperty("minute")
  MINUTE(ChronoUnit.MINUTES),
  @JsonProperty("second")
  SECOND(ChronoUnit.SECONDS);

  private final ChronoUnit unit;

  Grain(ChronoUnit unit) {
    this.unit = unit;
  }

  public ChronoUnit unit() {
    return unit;
  }

  /** The type in which dates of this grain are stored. */
  public ColumnType type() {
    return this == DAY ? ColumnType.DATE : ColumnType.TIMESTAMP;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
