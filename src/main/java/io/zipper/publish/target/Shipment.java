package io.zipper.publish.target;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * Files that take a copy to a bookmark. Once they are written, a slow target holds up nothing in
 * the warehouse.
 *
 * @param rows those to insert
 * @param stale the ids of the rows to delete first, one on a line; none if all rows go
 * @param versions how many the copy will have
 */
public record Shipment(Bookmark bookmark, Path rows, @Nullable Path stale, long versions) {}
