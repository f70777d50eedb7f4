package io.zipper.source.event;

import io.zipper.source.SourceType;
import io.zipper.stage.RawColumn;
import io.zipper.table.BusinessDate;
import io.zipper.table.Column;
import io.zipper.table.ColumnType;
import io.zipper.table.Definition;
import io.zipper.table.SourceColumn;
import io.zipper.table.Table;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongPredicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.util.function.SingletonSupplier;
import tools.jackson.databind.JsonNode;

/** Looks up what the table and its source know of the columns in Debezium's messages. */
final class DebeziumCells {
  private final Table table;
  private final Definition definition;
  private final SingletonSupplier<List<RawColumn>> sourceColumns;
  private final Map<String, DebeziumCell.Known> stored = new ConcurrentHashMap<>();
  private final Map<String, DebeziumCell.Known> described = new ConcurrentHashMap<>();
  private final Map<String, Optional<SourceColumn>> present = new ConcurrentHashMap<>();

  DebeziumCells(Table table, Supplier<List<RawColumn>> sourceColumns) {
    this.table = table;
    this.definition = table.definition();
    this.sourceColumns = SingletonSupplier.of(sourceColumns);
  }

  DebeziumCell of(String name, JsonNode value, JsonNode schema, DebeziumCell.Origin origin) {
    DebeziumCell.Known known =
        stored.computeIfAbsent(
            name, _ -> lookUp(name, table.column(name).map(Column::source).orElse(null)));
    ColumnType type = known.type();
    // No pull has seen the column, and its own type does not say what this value means.
    if (known.source() == null && (type == null || (value.isNumber() && !type.isNumber()))) {
      known = described.computeIfAbsent(name, _ -> lookUp(name, present(name).orElse(null)));
    }
    return new DebeziumCell(name, value, schema, known, origin);
  }

  private Optional<SourceColumn> present(String name) {
    return present.computeIfAbsent(
        name,
        _ ->
            sourceColumns.obtain().stream()
                .filter(column -> definition.lists(List.of(name), column.name()))
                .findFirst()
                .map(RawColumn::source));
  }

  private DebeziumCell.Known lookUp(String name, @Nullable SourceColumn source) {
    SourceType sourceType = SourceType.parse(source == null ? "" : source.type());
    Optional<ColumnType> own =
        table
            .column(name)
            .filter(column -> !column.provisional())
            .map(Column::type)
            .or(() -> definition.declaredType(name));
    ColumnType type = own.orElse(source == null ? null : sourceType.columnType());
    boolean isOnlyKey = definition.key().size() == 1 && definition.lists(definition.key(), name);
    boolean isFormatted = definition.format(name).isPresent();
    int scale = source != null ? sourceType.size(1) : type == null ? -1 : type.scale();
    BusinessDate since = source == null ? null : source.since();
    // The source may have altered the column at any time since it was last seen, so it is asked
    // again.
    LongPredicate scaleHolds =
        millis ->
            (since == null
                    || !table.timeline().dateOf(Instant.ofEpochMilli(millis)).isBefore(since))
                && present(name)
                    .map(now -> SourceType.parse(now.type()))
                    .filter(now -> now.is("decimal", "numeric") && now.size(1) == scale)
                    .isPresent();
    return new DebeziumCell.Known(
        type,
        source,
        sourceType,
        own.isPresent(),
        isFormatted || (isOnlyKey && (type == null || !type.isTemporal())),
        scaleHolds);
  }
}
