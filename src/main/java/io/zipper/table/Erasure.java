package io.zipper.table;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A key that must not come back with the load of an old date.
 *
 * @param digest SHA-256 of the key's text, since the key itself may be what had to go
 * @param keyTypes those that the key had then; none while they are still the table's
 */
public record Erasure(
    String digest,
    BusinessDate through,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable List<ColumnType> keyTypes) {

  Erasure asTyped(List<ColumnType> types) {
    return keyTypes == null ? new Erasure(digest, through, types) : this;
  }
}
