package io.zipper.source.event;

import static java.util.Objects.requireNonNull;

import io.zipper.table.ColumnType;
import io.zipper.table.Shard;
import io.zipper.table.Table;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Tells which of a table's shards a message is about. */
final class EventShards {
  private final Table table;
  private final List<Shard> patterns;
  private final Map<Subject, List<String>> labels = new ConcurrentHashMap<>();

  EventShards(Table table) {
    this.table = table;
    this.patterns = requireNonNull(table.definition().source()).tables();
  }

  boolean include(Subject subject) {
    return !labelsOf(subject).isEmpty();
  }

  /** A message names no connection, so tables of one name on two servers look alike. */
  private List<String> labelsOf(Subject subject) {
    return labels.computeIfAbsent(
        subject,
        _ ->
            patterns.stream()
                .filter(shard -> subject.matches(shard.table()) && isInSchemaOf(shard, subject))
                .map(shard ->
                    shard.connection()
                        + "."
                        + (subject.qualifiers().isEmpty() ? "" : subject.qualifiers().getLast())
                        + "."
                        + subject.name())
                .map(label ->
                    table.replication().shards().stream()
                        .filter(label::equalsIgnoreCase)
                        .findFirst()
                        .orElse(label))
                .distinct()
                .toList());
  }

  /** A pattern that names no database means its connection's own, which a pull has shown. */
  private boolean isInSchemaOf(Shard shard, Subject subject) {
    List<String> known =
        table.replication().shards().stream()
            .filter(label -> label.startsWith(shard.connection() + "."))
            .toList();
    return shard.table().contains(".")
        || known.isEmpty()
        || known.stream()
            .anyMatch(label ->
                subject.matches(
                    label.substring(shard.connection().length() + 1, label.lastIndexOf('.'))
                        + ".*"));
  }

  /** The event with its shard in its stamp, and in the table's column for that. */
  Event placed(Event event, Subject subject) {
    List<String> candidates = labelsOf(subject);
    Map<String, Event.Value> row = new LinkedHashMap<>(event.row());
    table
        .definition()
        .shardColumn()
        .ifPresent(column -> {
          if (candidates.size() > 1 || !subject.isOneTable()) {
            throw new Event.Undecodable(
                "it could be from any of the shards "
                    + candidates
                    + ". Give the databases different names, or follow the logs instead");
          }
          row.put(column, Event.Value.of(candidates.getFirst(), ColumnType.STRING));
        });
    return new Event(
        event
            .stamp()
            .in(
                candidates.size() == 1
                    ? candidates.getFirst()
                    : event.stamp().server() + "." + subject),
        row,
        event.oldKey());
  }
}
