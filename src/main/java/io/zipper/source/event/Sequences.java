package io.zipper.source.event;

/** The lowest and the highest sequence of some events: their commit time, then their position. */
public record Sequences(String first, String last) {

  /** Those of both sets of events together. */
  public Sequences and(Sequences other) {
    return new Sequences(
        first.compareTo(other.first) <= 0 ? first : other.first,
        last.compareTo(other.last) >= 0 ? last : other.last);
  }
}
