package io.zipper.publish.target;

import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Files that take a copy to a bookmark. Once they are written, a slow target holds up nothing in
 * the warehouse.
 *
 * @param rows those to insert, or to put in place of the row with their id
 * @param gone the ids of the rows to delete, one on a line; none if that is all which are not among
 *     the rows
 * @param sample the ids of a few rows that come, change or go
 * @param versions how many the copy will have
 */
public record Shipment(
    Bookmark bookmark, Path rows, @Nullable Path gone, List<String> sample, long versions) {}
