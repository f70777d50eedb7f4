package io.zipper.source.log.postgres;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import io.zipper.problem.Problem;
import io.zipper.source.SourceType;
import io.zipper.source.log.SourceQueries;
import io.zipper.source.log.SourceQueries.Answer;
import io.zipper.table.Definition;
import io.zipper.table.LoggedTable;
import io.zipper.table.LoggedTable.LoggedColumn;
import io.zipper.table.SourceName;
import io.zipper.table.StoredJson;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.apache.commons.codec.digest.DigestUtils;

/** Tables as PostgreSQL's catalog has them. Its log holds no DDL, so this is where DDL shows. */
final class PostgresCatalog {
  private static final String TABLE =
      """
      SELECT c.oid, n.nspname, c.relname, c.relkind, c.relispartition, c.relhassubclass,
        has_table_privilege(c.oid, 'SELECT') AS readable, row_security_active(c.oid) AS hides_rows,
        current_user AS account,
        (SELECT coalesce(r.oid, p.oid) FROM pg_publication p
         LEFT JOIN pg_publication_rel r ON r.prpubid = p.oid AND r.prrelid = c.oid
         WHERE p.pubname = ? AND (r.oid IS NOT NULL OR p.puballtables)) AS published
      FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace WHERE c.oid = CAST(? AS regclass)\
      """;

  /** The table with its partitions, each with the index that its log tells its rows by. */
  private static final String PARTS =
      """
      WITH RECURSIVE tree(oid) AS (SELECT CAST(? AS oid) UNION SELECT inhrelid FROM pg_inherits JOIN tree ON inhparent = oid)
      SELECT CAST(CAST(c.oid AS regclass) AS text) AS name, c.relkind, c.relfilenode, c.relpersistence, c.relreplident, c.relispartition,
        (SELECT json_agg(a.attname) FROM pg_index i
         JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum = ANY (i.indkey[0:i.indnkeyatts - 1])
         WHERE i.indrelid = c.oid AND i.indimmediate AND i.indisvalid
           AND CASE c.relreplident WHEN 'd' THEN i.indisprimary WHEN 'i' THEN i.indisreplident END) AS identity
      FROM tree JOIN pg_class c USING (oid) ORDER BY c.oid\
      """;

  private static final String COLUMNS =
      """
      SELECT attname, attnum, atttypid, atttypmod, attgenerated,
        (SELECT md5(string_agg(enumlabel, ',' ORDER BY oid)) FROM pg_enum WHERE enumtypid = atttypid) AS labels
      FROM pg_attribute WHERE attrelid = CAST(? AS oid) AND attnum > 0 AND NOT attisdropped ORDER BY attnum\
      """;
  private static final String UNIQUE_KEYS =
      """
      SELECT json_agg(a.attname ORDER BY a.attnum) AS columns FROM pg_index i
      JOIN pg_attribute a ON a.attrelid = i.indrelid AND a.attnum = ANY (i.indkey[0:i.indnkeyatts - 1])
      WHERE i.indrelid = CAST(? AS oid) AND i.indisunique AND i.indimmediate AND i.indisvalid
        AND i.indpred IS NULL AND i.indexprs IS NULL
      GROUP BY i.indexrelid ORDER BY i.indexrelid\
      """;

  /** DDL writes a new version of a row in the catalog. It takes no lock, and so never waits. */
  private static final String VERSION =
      """
      WITH RECURSIVE tree(oid) AS (
        SELECT prrelid FROM pg_publication_rel r JOIN pg_publication p ON p.oid = r.prpubid WHERE pubname = ?
        UNION SELECT inhrelid FROM pg_inherits JOIN tree ON inhparent = oid)
      SELECT sum(CAST(CAST(version AS text) AS bigint)) AS version FROM (
        SELECT c.xmin FROM pg_class c JOIN tree USING (oid)
        UNION ALL SELECT a.xmin FROM pg_attribute a JOIN tree ON attrelid = oid AND attnum > 0
        UNION ALL SELECT i.xmin FROM pg_index i JOIN tree ON indrelid = oid
        UNION ALL SELECT xmin FROM pg_class WHERE relkind IN ('r', 'p') AND relpersistence = 'p' AND ?) versions(version)\
      """;

  private final SourceQueries queries;
  private final String publication;
  private final Map<List<Long>, String> types = new ConcurrentHashMap<>();

  PostgresCatalog(SourceQueries queries, String publication) {
    this.queries = queries;
    this.publication = publication;
  }

  static String version(SourceQueries queries, String publication, boolean withNewTables) {
    return queries.one(VERSION, publication, withNewTables).text("version");
  }

  /** The definition's tables as a statement names them. */
  List<String> quotedTables(Definition definition) {
    return definition.hasShards()
        ? queries.shardsOf(definition).stream().map(queries::quote).toList()
        : List.of(
            Stream.of(queries.patternsOf(definition).getFirst().table().split("\\.", -1))
                .map(queries::quote)
                .collect(joining(".")));
  }

  boolean isPublished(String quotedTable) {
    return !queries.one(TABLE, publication, quotedTable).text("published").isEmpty();
  }

  /**
   * The table as it is now. It refuses one whose changes the log would not tell, or that publishing
   * would harm.
   */
  LoggedTable describe(String quotedTable, Definition definition) {
    Answer table = queries.one(TABLE, publication, quotedTable);
    SourceName name = new SourceName(table.text("nspname"), table.text("relname"));
    checkKind(table, name);
    List<Answer> parts = queries.rows(PARTS, table.text("oid"));
    List<Answer> attributes = queries.rows(COLUMNS, table.text("oid"));
    parts.forEach(part ->
        checkPart(
            part, parts.size() > 1 && !table.text("relkind").equals("p"), definition, attributes));
    List<LoggedColumn> columns = new ArrayList<>();
    for (Answer column : attributes) {
      if (column.text("attgenerated").isEmpty()) {
        columns.add(
            column(
                column.text("attname"),
                column.number("atttypid"),
                column.number("atttypmod"),
                (int) column.number("attnum")));
      } else if (!definition.ignores(column.text("attname"))) {
        throw queries.cannotFollow(
            "its log does not hold the generated column " + Problem.quote(column.text("attname")),
            "List that column under 'exclude'.");
      }
    }
    return new LoggedTable(
        name,
        true,
        columns,
        "",
        queries.rows(UNIQUE_KEYS, table.text("oid")).stream()
            .map(key -> names(key.text("columns")))
            .toList(),
        List.of(),
        table.text("oid") + "/" + table.text("published"),
        DigestUtils.md5Hex(
            Stream.concat(
                    parts.stream().map(part -> part.text("relfilenode")),
                    attributes.stream()
                        .map(column -> column.text("labels"))
                        .filter(labels -> !labels.isEmpty()))
                .collect(joining(","))));
  }

  private void checkKind(Answer table, SourceName name) {
    if (!Set.of("r", "p").contains(table.text("relkind"))) {
      throw queries.cannotFollow(
          name + " is a view or a foreign table, which has no log",
          "Follow its tables, or pull it instead.");
    }
    if (table.is("relispartition")) {
      throw queries.cannotFollow(
          name + " is a partition", "Follow the table that it is a part of.");
    }
    String account = queries.quote(table.text("account"));
    if (!table.is("readable")) {
      throw queries.cannotFollow(
          "the account cannot read " + name,
          "Run: GRANT SELECT ON %s TO %s;".formatted(queries.quote(name), account));
    }
    if (table.is("hides_rows")) {
      throw queries.cannotFollow(
          "row-level security hides rows of " + name,
          "Run: ALTER ROLE %s BYPASSRLS;".formatted(account));
    }
  }

  private void checkPart(
      Answer part, boolean isInherited, Definition definition, List<Answer> attributes) {
    String name = part.text("name");
    if (isInherited || part.text("relkind").equals("f")) {
      throw queries.cannotFollow(
          "some rows of the table lie in heirs or foreign tables",
          "Follow each table on its own, or pull instead.");
    }
    if (!part.text("relpersistence").equals("p")) {
      throw queries.cannotFollow(
          name + " is not logged", "Run: ALTER TABLE %s SET LOGGED;".formatted(name));
    }
    if (part.text("relreplident").equals("f") || part.text("relkind").equals("p")) {
      return;
    }
    String remedy = "Run: ALTER TABLE %s REPLICA IDENTITY FULL;".formatted(name);
    if (part.text("identity").isEmpty()) {
      throw queries.cannotFollow(
          name + " has no replica identity, so its own updates would begin to fail", remedy);
    }
    // A key that the table lacks may only have been renamed.
    Stream<String> key =
        attributes.stream()
            .map(column -> column.text("attname"))
            .filter(column -> definition.lists(definition.key(), column));
    if (!key.allMatch(names(part.text("identity"))::contains)) {
      throw queries.cannotFollow(
          "the log of %s would not have the key of a deleted row".formatted(name), remedy);
    }
  }

  private static List<String> names(String json) {
    return List.of(StoredJson.MAPPER.readValue(json, String[].class));
  }

  /** Each column's number by its present name. */
  Map<String, Integer> columnNumbers(long table) {
    return queries.rows(COLUMNS, Long.toString(table)).stream()
        .collect(toMap(column -> column.text("attname"), column -> (int) column.number("attnum")));
  }

  LoggedColumn column(String name, long type, long modifier, int number) {
    return new LoggedColumn(
        name,
        types.computeIfAbsent(List.of(type, modifier), _ -> typeOf(type, modifier).declaration()),
        "",
        number);
  }

  /** A domain is its base type, as it is to a pull. A type that was dropped since is text. */
  private SourceType typeOf(long oid, long modifier) {
    List<Answer> found =
        queries.rows(
            "SELECT typname, typbasetype, typtypmod FROM pg_type WHERE oid = CAST(? AS oid)",
            Long.toString(oid));
    if (!found.isEmpty() && found.getFirst().number("typbasetype") != 0) {
      return typeOf(found.getFirst().number("typbasetype"), found.getFirst().number("typtypmod"));
    }
    int sizes = (int) Math.max(0, modifier - 4);
    return SourceType.ofPostgres(
        found.isEmpty() ? "text" : found.getFirst().text("typname"), sizes >> 16, sizes & 0xFFFF);
  }
}
