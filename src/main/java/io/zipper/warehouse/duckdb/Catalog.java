package io.zipper.warehouse.duckdb;

import static io.zipper.sql.SqlText.commas;

import io.zipper.history.Layout;
import io.zipper.local.LocalSession;
import io.zipper.table.Batches;
import io.zipper.table.BusinessDate;
import io.zipper.table.StoredJson;
import io.zipper.table.Table;
import io.zipper.table.TableName;
import io.zipper.warehouse.Migration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Stores each {@link Table} as JSON. Its loaded dates are rows of their own, so that a commit
 * writes only those that changed.
 */
final class Catalog {
  private final Map<TableName, Cached> cache = new ConcurrentHashMap<>();

  /** A table, and the stamp that its catalog row has while it is the current one. */
  private record Cached(String stamp, Table table) {}

  /** Returns the format in which the tables are stored. */
  int prepare(LocalSession local) {
    local.execute("CREATE SCHEMA IF NOT EXISTS zipper");
    local.execute(
        "CREATE TABLE IF NOT EXISTS zipper.format AS SELECT " + Layout.FORMAT + " AS version");
    int format = local.one("SELECT version FROM zipper.format", row -> row.getInt(1));
    Layout.checkFormat(format);
    local.execute(
        """
        CREATE TABLE IF NOT EXISTS zipper.tables (
          name VARCHAR, stamp VARCHAR, description VARCHAR, closed_sorted TIMESTAMP)\
        """);
    local.execute(
        "CREATE TABLE IF NOT EXISTS zipper.batches (name VARCHAR, dt VARCHAR, batch VARCHAR)");
    return format;
  }

  /** Stores every table's description in the present format, and returns the tables. */
  List<Table> migrate(LocalSession local, Migration migration) {
    List<Table> tables =
        names(local).stream().map(name -> migration.describe(load(local, name))).toList();
    local.execute("DELETE FROM zipper.batches");
    tables.forEach(table -> save(local, table.with(Batches.NONE), table));
    local.execute("UPDATE zipper.format SET version = " + Layout.FORMAT);
    return tables;
  }

  List<TableName> names(LocalSession local) {
    return local.list(
        "SELECT name FROM zipper.tables ORDER BY name", row -> new TableName(row.getString(1)));
  }

  /** The table as the session's transaction sees it. */
  Optional<Table> find(LocalSession local, TableName name) {
    return local
        .list("SELECT stamp FROM zipper.tables" + where(name), row -> row.getString(1))
        .stream()
        .findFirst()
        .map(stamp -> {
          Cached known = cache.get(name);
          if (known == null || !known.stamp().equals(stamp)) {
            known =
                new Cached(stamp, StoredJson.MAPPER.treeToValue(load(local, name), Table.class));
            cache.put(name, known);
          }
          return known.table();
        });
  }

  private static JsonNode load(LocalSession local, TableName name) {
    JsonNode table =
        local.one(
            "SELECT description FROM zipper.tables" + where(name),
            row -> StoredJson.MAPPER.readTree(row.getString(1)));
    ObjectNode loaded = table.withObject("/batches/loaded");
    local.list(
        "SELECT dt, batch FROM zipper.batches" + where(name),
        row -> loaded.set(row.getString(1), StoredJson.MAPPER.readTree(row.getString(2))));
    return table;
  }

  void create(LocalSession local, Table table) {
    local.execute("INSERT INTO zipper.tables (name) VALUES ('" + table.name() + "')");
    save(local, table, table);
  }

  void save(LocalSession local, Table before, Table after) {
    Batches batches = after.batches();
    Table undated = after.with(batches.withOnly(new TreeMap<>()));
    String stamp = UUID.randomUUID().toString();
    local.execute(
        "UPDATE zipper.tables SET stamp = '%s', description = %s%s"
            .formatted(stamp, json(local, undated), where(after.name())));
    List<BusinessDate> stale = missingFrom(batches, before.batches());
    if (!stale.isEmpty()) {
      local.execute(
          "DELETE FROM zipper.batches%s AND dt IN (%s)"
              .formatted(where(after.name()), commas(stale, date -> "'" + date.stored() + "'")));
    }
    List<BusinessDate> fresh = missingFrom(before.batches(), batches);
    if (!fresh.isEmpty()) {
      local.execute(
          "INSERT INTO zipper.batches VALUES "
              + commas(
                  fresh,
                  date ->
                      "('%s', '%s', %s)"
                          .formatted(
                              after.name(),
                              date.stored(),
                              json(local, batches.at(date).orElseThrow()))));
    }
    // Safe before the commit: if that fails, no catalog row ever has this stamp.
    cache.put(after.name(), new Cached(stamp, after));
  }

  /** The dates whose batch in {@code these} is not the one in {@code others}. */
  private static List<BusinessDate> missingFrom(Batches others, Batches these) {
    // Events change no date, and then this is known at once.
    if (these.loaded().equals(others.loaded())) {
      return List.of();
    }
    return these.loaded().entrySet().stream()
        .filter(entry -> !entry.getValue().equals(others.loaded().get(entry.getKey())))
        .map(Map.Entry::getKey)
        .toList();
  }

  void drop(LocalSession local, TableName name) {
    local.execute("DELETE FROM zipper.tables" + where(name));
    local.execute("DELETE FROM zipper.batches" + where(name));
    cache.remove(name);
  }

  private static String json(LocalSession local, Object value) {
    return local.dialect().string(StoredJson.MAPPER.writeValueAsString(value));
  }

  static String where(TableName name) {
    return " WHERE name = '" + name + "'";
  }
}
