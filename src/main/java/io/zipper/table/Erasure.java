package io.zipper.table;

/**
 * A key that must not come back with the load of an old date.
 *
 * @param digest SHA-256 of the key's text, since the key itself may be what had to go
 */
public record Erasure(String digest, BusinessDate through) {}
