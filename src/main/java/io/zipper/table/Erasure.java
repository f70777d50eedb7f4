package io.zipper.table;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import java.util.List;

/**
 * A key, or some of its columns, that must not come back with the load of an old date.
 *
 * @param digest SHA-256 of the key's text, since the key itself may be what had to go
 * @param keyTypes those that the key had then
 * @param redacted the ids of the columns that were made NULL; none if the whole key went
 */
public record Erasure(
    String digest,
    BusinessDate through,
    List<ColumnType> keyTypes,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) @JsonSetter(nulls = Nulls.AS_EMPTY)
        List<Integer> redacted) {}
