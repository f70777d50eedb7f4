package io.zipper.table;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import java.time.LocalDate;
import java.time.LocalDateTime;

/**
 * One date of a table, as it is stored. At the grain of a day that is the calendar date's midnight.
 * Below a day it is an instant in UTC, so that an hour which a zone repeats is still two dates.
 * {@link Timeline} turns it into what users see.
 */
public record BusinessDate(@JsonValue LocalDateTime stored) implements Comparable<BusinessDate> {
  /** The end of a version that still holds. */
  public static final BusinessDate OPEN = of(LocalDate.of(9999, 12, 31));

  /** A date before every other. */
  public static final BusinessDate DAWN = of(LocalDate.of(1, 1, 1));

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  public BusinessDate {}

  public static BusinessDate of(LocalDate day) {
    return new BusinessDate(day.atStartOfDay());
  }

  public boolean isBefore(BusinessDate other) {
    return compareTo(other) < 0;
  }

  public boolean isAfter(BusinessDate other) {
    return compareTo(other) > 0;
  }

  public BusinessDate min(BusinessDate other) {
    return isBefore(other) ? this : other;
  }

  public BusinessDate max(BusinessDate other) {
    return isAfter(other) ? this : other;
  }

  /** The day under which a warehouse files this date. */
  public LocalDate day() {
    return stored.toLocalDate();
  }

  @Override
  public int compareTo(BusinessDate other) {
    return stored.compareTo(other.stored);
  }
}
