package io.zipper.table;

import com.fasterxml.jackson.annotation.JsonInclude;
import org.jspecify.annotations.Nullable;

/**
 * A column as its database declared it when it was last pulled. Change events often leave this
 * unsaid.
 *
 * @param type as {@code SourceType} reads it
 * @param nullable none if the source does not say, as a query does not
 * @param defaultValue what a column that may be NULL defaults to: a literal, or {@link #COMPUTED}
 * @param since the first date on which every change is known to have had this type
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record SourceColumn(
    String type,
    @Nullable Boolean nullable,
    @Nullable String defaultValue,
    @Nullable BusinessDate since) {
  /** Stands for a default that is an expression. */
  public static final String COMPUTED = "(computed)";

  public static SourceColumn ofType(String type) {
    return new SourceColumn(type, null, null, null);
  }

  public SourceColumn since(@Nullable BusinessDate date) {
    return new SourceColumn(type, nullable, defaultValue, date);
  }
}
