package io.zipper.table;

import com.fasterxml.jackson.annotation.JsonIgnore;

/** The dates from one through another, both included. */
public record DateRange(BusinessDate from, BusinessDate to) {
  public static final DateRange ALL = new DateRange(BusinessDate.DAWN, BusinessDate.OPEN);

  public static DateRange of(BusinessDate date) {
    return new DateRange(date, date);
  }

  public static DateRange onwards(BusinessDate from) {
    return new DateRange(from, BusinessDate.OPEN);
  }

  @JsonIgnore
  public boolean isOneDate() {
    return from.equals(to);
  }

  public boolean contains(BusinessDate date) {
    return !date.isBefore(from) && !date.isAfter(to);
  }

  /** The range that spans both. */
  public DateRange and(DateRange other) {
    return new DateRange(from.min(other.from), to.max(other.to));
  }
}
