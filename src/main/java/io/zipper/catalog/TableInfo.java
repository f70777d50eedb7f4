package io.zipper.catalog;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.swagger.v3.oas.annotations.media.Schema;
import io.zipper.follow.FollowStatus;
import io.zipper.publish.CopyStatus;
import io.zipper.table.Batches;
import io.zipper.table.Column;
import io.zipper.table.Definition;
import io.zipper.table.Policy;
import io.zipper.table.Table;
import io.zipper.table.TableName;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A table as the API describes it. */
@Schema(description = "A table's definition, with its columns, loaded range and sizes.")
public record TableInfo(
    @Schema(type = "string") TableName name,
    Definition definition,
    List<ColumnInfo> columns,
    @Nullable String firstDate,
    @Nullable String lastDate,
    @Nullable String purgedThrough,
    long loadedDates,
    @Schema(description = "Keys with an open version.") long keys,
    long versions,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable CopyStatus published,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable FollowStatus following) {

  /** A stored column. */
  public record ColumnInfo(
      String name,
      String type,
      Policy policy,
      boolean retired,
      @Schema(description = "The date with which it joined the table.") String since) {}

  /** With no word of its copy or its log. */
  public static TableInfo of(Table table) {
    return of(table, null, null);
  }

  static TableInfo of(
      Table table, @Nullable CopyStatus published, @Nullable FollowStatus following) {
    Batches batches = table.batches();
    return new TableInfo(
        table.name(),
        table.definition(),
        table.columns().stream().map(column -> describe(table, column)).toList(),
        batches.oldest().map(table::show).orElse(null),
        batches.newest().map(table::show).orElse(null),
        Optional.ofNullable(batches.purgedThrough()).map(table::show).orElse(null),
        batches.count(table.definition().grain()),
        table.size().keys(),
        table.size().versions(),
        published,
        following);
  }

  private static ColumnInfo describe(Table table, Column column) {
    Definition definition = table.definition();

    return new ColumnInfo(
        column.name(),
        column.type().toString(),
        Policy.of(definition, column.name()),
        definition.lists(definition.retired(), column.name()),
        table.show(column.joined()));
  }
}
