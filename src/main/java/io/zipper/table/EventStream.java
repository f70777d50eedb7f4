package io.zipper.table;

import com.fasterxml.jackson.annotation.JsonInclude;
import org.jspecify.annotations.Nullable;

/**
 * What a table knows of the change events that feed it.
 *
 * @param table the source's table, after its database or schema, as a pull or the first events
 *     named it
 * @param firstDate the first date with events
 * @param furthest the sequence of the change that is furthest on in the source's present log
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record EventStream(
    @Nullable String table, @Nullable BusinessDate firstDate, @Nullable String furthest) {
  public static final EventStream NONE = new EventStream(null, null, null);

  public EventStream about(@Nullable String sourceTable) {
    return new EventStream(sourceTable, firstDate, furthest);
  }
}
