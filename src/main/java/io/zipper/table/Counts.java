package io.zipper.table;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import io.swagger.v3.oas.annotations.media.Schema;

/**
 * How a batch compares with the state before its date.
 *
 * @param superseded rows that lost to a later row of their key in the same batch
 */
@Schema(description = "Rows read, and how their keys compare with the state before the date.")
public record Counts(
    long read,
    long inserted,
    long updated,
    long deleted,
    long unchanged,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) @JsonSetter(nulls = Nulls.AS_EMPTY)
        long superseded) {
  public static final Counts NONE = new Counts(0, 0, 0, 0, 0);

  public Counts(long read, long inserted, long updated, long deleted, long unchanged) {
    this(read, inserted, updated, deleted, unchanged, 0);
  }

  public Counts superseding(long rows) {
    return new Counts(read, inserted, updated, deleted, unchanged, rows);
  }

  /** The counts of that many keys, of which the rest are unchanged. */
  public static Counts of(long read, long keys, Effect effect) {
    return new Counts(
        read, effect.inserted(), effect.updated(), effect.deleted(), keys - effect.changedKeys());
  }
}
