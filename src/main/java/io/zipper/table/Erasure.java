package io.zipper.table;

import java.util.List;

/**
 * A key that must not come back with the load of an old date.
 *
 * @param digest SHA-256 of the key's text, since the key itself may be what had to go
 * @param keyTypes those that the key had then
 */
public record Erasure(String digest, BusinessDate through, List<ColumnType> keyTypes) {}
