package io.zipper.source.jdbc;

import io.zipper.problem.Code;
import io.zipper.problem.Problem;
import io.zipper.stage.RawColumn;
import io.zipper.stage.RawRows;
import io.zipper.table.BusinessDate;
import io.zipper.table.ColumnType;
import io.zipper.table.Definition;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Several tables, read as one. */
final class ShardedView implements SourceView {
  private final Definition definition;
  private final Map<String, SourceView> shards;

  /** The shards are by their labels. */
  ShardedView(Definition definition, Map<String, SourceView> shards) {
    this.definition = definition;
    this.shards = shards;
  }

  @Override
  public List<RawColumn> columns() {
    Map<String, RawColumn> columns = new LinkedHashMap<>();
    shards
        .values()
        .forEach(shard ->
            shard
                .columns()
                .forEach(
                    column -> columns.putIfAbsent(definition.identity(column.name()), column)));
    return Stream.concat(
            columns.values().stream(),
            definition.shardColumn().map(name -> RawColumn.text(name, "NULL")).stream())
        .toList();
  }

  @Override
  public Optional<String> tableName() {
    return Optional.empty();
  }

  @Override
  public List<String> shards() {
    return List.copyOf(shards.keySet());
  }

  /** A date is empty only if no shard has rows for it. */
  @Override
  public Pulled rows(Pull.@Nullable Window window) {
    List<BusinessDate> empty = new ArrayList<>();
    RawRows rows =
        union(shard -> {
          Pulled pulled = shard.rows(window);
          pulled.emptyDate().ifPresent(empty::add);
          return pulled.rows();
        });
    return new Pulled(
        rows,
        empty.stream()
            .distinct()
            .filter(date -> Collections.frequency(empty, date) == shards.size())
            .findFirst());
  }

  @Override
  public RawRows keys() {
    return union(SourceView::keys);
  }

  @Override
  public Optional<RawRows> rowsOf(List<List<@Nullable String>> keys) {
    return Optional.of(union(shard -> shard.rowsOf(keys).orElseGet(() -> shard.rows(null).rows())));
  }

  @Override
  public long countSince(LocalDateTime wall) {
    return shards.values().stream().mapToLong(shard -> shard.countSince(wall)).sum();
  }

  private RawRows union(Function<SourceView, RawRows> reading) {
    return RawRows.union(
        shards.entrySet().stream()
            .map(shard -> labelled(reading.apply(shard.getValue()), shard.getKey()))
            .toList(),
        definition);
  }

  private RawRows labelled(RawRows rows, String label) {
    List<RawColumn> columns = new ArrayList<>(rows.columns());
    definition
        .shardColumn()
        .ifPresent(name -> {
          if (columns.stream().anyMatch(column -> definition.lists(List.of(name), column.name()))) {
            throw Code.COLUMN_CLASH.because(
                "The source has a column %s of its own. Give 'shardColumn' another name."
                    .formatted(Problem.quote(name)));
          }
          columns.add(
              RawColumn.typed(name, rows.session().dialect().string(label), ColumnType.STRING));
        });
    return rows.with(columns);
  }
}
